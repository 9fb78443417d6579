"""What the programs that price their columns share.

With delta > 0, cut each column down to a times its least entry. What is left lies in the cone of
eps-LDP. The part cut from row x sums to at most (inputs - 1) delta, one delta for each other row,
and its term is no more than if it revealed x.
"""

from collections.abc import Callable
from typing import Protocol

from flint import fmpq

from verify.arithmetic import INF, Number, above, below, total
from verify.model.divergences import Vector
from verify.privacy.cones.cone import Cone
from verify.privacy.cones.pairwise import PairwiseDp
from verify.reductions.design.privacy import Privacy
from verify.reductions.design.task import BUDGET
from verify.reductions.program import Constraint, Linear, Multipliers
from verify.reductions.rays import row_name

LEMMAS = {
    "leak": "An (eps, delta)-LDP mechanism is one with eps-LDP columns, plus a rest of at most "
    "(inputs - 1) delta in each row."
}


class ColumnSum(Protocol):
    """A sum over the columns of a convex function that is homogeneous of degree 1."""

    def column_term(self, column: Vector) -> Number: ...

    def revealed(self) -> list[Number]:
        """The term of each column of the identity."""


def has_cone(privacy: Privacy) -> bool:
    return isinstance(privacy, Cone) or (isinstance(privacy, PairwiseDp) and privacy.edges is None)


def cone_of(privacy: Privacy) -> Cone:
    if isinstance(privacy, Cone):
        return privacy
    assert isinstance(privacy, PairwiseDp)
    assert privacy.edges is None
    return privacy.pure


def leaked(privacy: Privacy) -> fmpq:
    """The most that is cut from one row."""
    return min(
        fmpq(1), (privacy.inputs - 1) * privacy.delta if isinstance(privacy, PairwiseDp) else 0
    )


def with_leak(objective: ColumnSum, privacy: Privacy, pure: Number) -> Number:
    """A bound for the class, from one for its cone with one more output.

    Let d_x <= leak be what is cut from row x. The column d + pad, with pad = leak b/(1 - b), is
    in the cone and makes what is left 1 + pad times an eps-LDP mechanism. Adding leak - d to that
    column makes it constant, so its term is at least that constant's less what leak - d reveals.
    With b = 1, what is left is constant already.
    """
    leak, b = leaked(privacy), cone_of(privacy).b
    if not leak or pure == INF:
        return pure
    pad = leak * b / (1 - b) if b < 1 else 0
    constant = objective.column_term([fmpq(1)] * privacy.inputs)
    return (1 + pad) * pure - (leak + pad) * constant + leak * total(objective.revealed())


def row_sums(inputs: int) -> list[Constraint]:
    return [Constraint(row_name(x), Linear({f"row {x + 1}": 1}, -1), True) for x in range(inputs)]


def row_prices(multipliers: Multipliers, inputs: int) -> list[fmpq]:
    """Any prices give a bound, so irrational ones may be rounded."""
    return [below(multipliers.get(row_name(x), 0)) for x in range(inputs)]


def budget_name(x: int, z: int) -> str:
    return BUDGET.format(x + 1, z + 1)


def budgets(ldp: PairwiseDp) -> list[Constraint]:
    return [
        Constraint(budget_name(x, z), Linear({f"excess of {x + 1} over {z + 1}": 1}, -ldp.delta))
        for x, z in ldp.ordered()
    ]


def price_every_ray(
    term: Callable[[Vector], Number], ldp: PairwiseDp, multipliers: Multipliers
) -> Number:
    """The dual bound of the ray program, without writing that program down."""
    prices = row_prices(multipliers, ldp.inputs)
    rates = {pair: above(multipliers.get(budget_name(*pair), 0)) for pair in ldp.ordered()}
    slopes = (above(term(entries)) - price for entries, price in ldp.priced(prices, rates))
    return total(prices) + ldp.delta * total(rates.values()) + total(s for s in slopes if s > 0)
