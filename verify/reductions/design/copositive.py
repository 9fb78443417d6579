"""Show that |U^T s|^2 <= (prices . s)(P . s) on a whole cone, without listing its rays.

Deciding that is as hard as a maximum cut, so this is its semidefinite relaxation. Write m for the
least entry of the column s. Some linear forms in (s, m) are at least 0 on the cone, and so are
their products. If the difference of the two sides, less a nonnegative combination of those
products, is a positive definite quadratic form, then the inequality holds on the cone.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flint import arb, arb_mat, ctx, fmpq

from verify.arithmetic import below
from verify.model.divergences import Matrix, Vector
from verify.privacy.cones.cone import Cone
from verify.reductions.program import Constraint, Linear, Multipliers

LEMMAS = {
    "copositive": "A quadratic form is nonnegative on a cone if it is a positive definite form "
    "plus products of linear forms that are nonnegative there."
}
_BITS = 640


class FormProduct(NamedTuple):
    """Two linear forms, by their coefficients of s and then of m."""

    name: str
    left: Vector
    right: Vector


def products(p: Sequence[fmpq], cone: Cone) -> Iterator[FormProduct]:
    """Each entry is at least m, and b times it is at most the floor. And m is at least 0."""
    k = cone.inputs
    least = [0] * k + [1]
    for x in range(k):
        unit = [int(z == x) for z in range(k)]
        others = [(1 - e) * (cone.b + mass) for e, mass in zip(unit, p, strict=True)]
        rise, others = [*unit, -1], [*others, -sum(others)]
        room = [w - cone.b * e for w, e in zip(cone.weights, unit, strict=True)]
        room.append(1 - sum(cone.weights))
        yield FormProduct(f"entry {x + 1} is between its limits", rise, room)
        yield FormProduct(f"entry {x + 1} and the others are above the least", rise, others)
        if any(cone.weights):
            yield FormProduct(f"entry {x + 1} is above the least, which is above 0", rise, least)
            yield FormProduct(
                f"entry {x + 1} is below its limit, and the least above 0", room, least
            )


def constraints(p: Sequence[fmpq], cone: Cone) -> list[Constraint]:
    names = (product.name for product in products(p, cone))
    return [Constraint(name, Linear({f"the margin by which {name}": -1})) for name in names]


def covers(
    p: Sequence[fmpq], u: Matrix, cone: Cone, prices: Sequence[fmpq], multipliers: Multipliers
) -> bool:
    """Whether the multipliers, which must be at least 0, show the inequality."""
    terms: list[tuple[fmpq, Vector, Vector]] = [(fmpq(1), [*prices, 0], [*p, 0])]
    terms += [(fmpq(-1), [*column, 0], [*column, 0]) for column in zip(*u, strict=True)]
    for name, left, right in products(p, cone):
        terms.append((-max(below(multipliers.get(name, 0)), 0), left, right))
    with ctx.workprec(_BITS):
        lefts = arb_mat([[weight * x for x in left] for weight, left, _ in terms])
        form = lefts.transpose() * arb_mat([list(right) for _, _, right in terms])
        return _is_positive_definite((form + form.transpose()).tolist())


def _is_positive_definite(rows: list[list[arb]]) -> bool:
    """Whether every pivot of Gaussian elimination is certainly positive. It reads one triangle."""
    rows = [row[x:] for x, row in enumerate(rows)]
    while rows:
        top, *rest = rows
        if not top[0] > 0:
            return False
        rows = []
        for x, row in enumerate(rest, start=1):
            factor = top[x] / top[0]
            rows.append([entry - factor * y for entry, y in zip(row, top[x:], strict=True)])
    return True
