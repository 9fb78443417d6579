"""A lower bound on the variance of every unbiased estimate, over a class of mechanisms.

Take any matrix U, with a row for each input and a column for each query. A square is at least 0,
so q_y |v_y|^2 >= 2 v_y . U^T k_y - |U^T k_y|^2 / q_y for the column k_y and its estimate v_y. Add
these up and use K V = W^T:

    -variance <= sum_x P_x |W e_x|^2 - 2 tr(W U) + sum_y |U^T k_y|^2 / (P . k_y).

The last sum is of a convex, homogeneous function of the columns, so prices bound it as they bound
a divergence. The entries of U are the multipliers of the equations K V = W^T. Where q_y = 0, the
term is infinite unless U^T k_y = 0, and the inequality holds too.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from flint import arb_mat, ctx, fmpq

from verify.arithmetic import INF, Number, below, total
from verify.errors import Undecidable
from verify.model.channels import columns, dot
from verify.model.divergences import Matrix, Vector
from verify.model.variance import second_moment
from verify.privacy.cones.cone import Cone, LdpCone, PriorPmlCone
from verify.privacy.cones.pairwise import PairwiseDp
from verify.reductions.design import copositive
from verify.reductions.design.letters import resized
from verify.reductions.design.objectives import Variance
from verify.reductions.design.prices import (
    budgets,
    cone_of,
    has_cone,
    price_every_ray,
    row_prices,
    row_sums,
    with_leak,
)
from verify.reductions.design.privacy import Privacy
from verify.reductions.design.task import DesignProgram, Task
from verify.reductions.program import Constraint, Linear, Multipliers

LEMMAS = {
    "unbiased": "For any multipliers of the equations that make an estimate unbiased, its variance "
    "is at least a constant less a sum of a convex, homogeneous function of the columns.",
    **copositive.LEMMAS,
}
MAX_INPUTS = 128
_LISTED = {PairwiseDp: 6, LdpCone: 14, PriorPmlCone: 10}  # the most inputs whose rays are listed
_LISTED_OTHERWISE = 12
_BITS = 192


@dataclass(frozen=True)
class _Quadratic:
    """The function |U^T k|^2 / (P . k) of a column k."""

    p: Sequence[fmpq]
    u: Matrix

    def column_term(self, column: Vector) -> Number:
        return _ratio(
            dot(image := [dot(u, column) for u in columns(self.u)], image), dot(self.p, column)
        )

    def revealed(self) -> list[Number]:
        return [_ratio(dot(row, row), mass) for row, mass in zip(self.u, self.p, strict=True)]

    def largest_excess(self, cone: Cone, prices: Sequence[fmpq]) -> Number:
        """At least 0, and at least each ray's term less its price."""
        rows = [[mass, price, *u] for mass, price, u in zip(self.p, prices, self.u, strict=True)]
        rays, excesses = [list(ray.entries) for ray in cone.rays()], [fmpq(0)]
        with ctx.workprec(_BITS):
            products = (arb_mat(rays) * arb_mat(rows)).tolist()
            for ray, (mass, price, *image) in zip(rays, products, strict=True):
                if not (excess := sum(x * x for x in image) / mass - price).is_finite():
                    excesses.append(self.column_term(ray) - dot(prices, ray))
                elif not excess < 0:
                    excesses.append(excess.upper().fmpq())
        return max(excesses)


def _ratio(square: fmpq, mass: fmpq) -> Number:
    return square / mass if mass else INF if square else square


def unbiased_name(x: int, query: int) -> str:
    return f"estimate {query + 1} is unbiased at input {x + 1}"


def lists_rays(privacy: Privacy) -> bool:
    return privacy.inputs <= _LISTED.get(type(privacy), _LISTED_OTHERWISE)


def variance_programs(whole: Task) -> Iterator[DesignProgram]:
    """One for each class. Leaving out the others, and any cap on the outputs, only lowers it."""
    if whole.inputs > MAX_INPUTS:
        raise Undecidable(f"it has {whole.inputs} inputs, and a variance takes up to {MAX_INPUTS}")
    if not all(map(has_cone, whole.classes)):
        raise Undecidable("a variance takes only the classes ldp, pml and prior_pml")
    for whole_class in whole.classes:
        variance, privacy, letters = _merged(whole, whole_class)
        rows = [*row_sums(privacy.inputs), *_unbiased(variance)]
        if isinstance(privacy, PairwiseDp) and lists_rays(privacy):
            rows += budgets(privacy)
        elif not lists_rays(cone := cone_of(privacy)):
            rows += copositive.constraints(variance.p, cone)
        part = Task(variance, (privacy,), privacy.inputs, whole.outputs)
        yield DesignProgram.unlisted(rows, whole, part, letters, partial(_price, variance, privacy))


def _merged(whole: Task, privacy: Privacy) -> tuple[Variance, Privacy, Sequence[int]]:
    """Under LDP, one letter for the inputs with the same answers, and the letter of each input.

    Replacing their rows by the mean under P keeps the class, the outputs' masses and every
    unbiased estimator. If they have no mass, any one of their rows will do.
    """
    variance = whole.objective
    assert isinstance(variance, Variance)
    if not isinstance(privacy, LdpCone | PairwiseDp):
        return variance, privacy, range(whole.inputs)
    places: dict[Sequence[fmpq], int] = {}
    letters = [places.setdefault(tuple(row), len(places)) for row in variance.answers]
    masses = [fmpq(0)] * len(places)
    for letter, mass in zip(letters, variance.p, strict=True):
        masses[letter] += mass
    return Variance(masses, list(places)), resized(privacy, len(places)), letters


def _unbiased(variance: Variance) -> Iterator[Constraint]:
    for x, row in enumerate(variance.answers):
        for query, answer in enumerate(row):
            mean = Linear({f"mean of estimate {query + 1} at input {x + 1}": -2}, 2 * answer)
            yield Constraint(unbiased_name(x, query), mean, True)


def _price(variance: Variance, privacy: Privacy, multipliers: Multipliers) -> Number:
    u = [
        [below(multipliers.get(unbiased_name(x, query), 0)) for query in range(len(row))]
        for x, row in enumerate(variance.answers)
    ]
    constant = second_moment(variance.p, variance.answers) - 2 * total(
        map(dot, u, variance.answers)
    )
    return constant + _largest_sum(_Quadratic(variance.p, u), privacy, multipliers)


def _largest_sum(term: _Quadratic, privacy: Privacy, multipliers: Multipliers) -> Number:
    if isinstance(privacy, PairwiseDp) and lists_rays(privacy):
        return price_every_ray(term.column_term, privacy, multipliers)
    cone, prices = cone_of(privacy), row_prices(multipliers, privacy.inputs)
    if lists_rays(cone):
        excess = term.largest_excess(cone, prices)
    else:
        excess = 0 if copositive.covers(term.p, term.u, cone, prices, multipliers) else INF
    return with_leak(term, privacy, total(prices) + excess * cone.weight_limit())
