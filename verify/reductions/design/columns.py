"""Programs over column shapes, for an f-divergence or the mutual information.

A small program lists its rays. A large one maximises sum w_r term(r) over w >= 0 with
sum w_r r = 1 too, but prices them: if no ray's term exceeds its price alpha . r by more than e,
the optimum is at most sum alpha + e W, where W bounds the total weight.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from flint import fmpq

from verify.arithmetic import INF, Number, above, maximum, total
from verify.privacy.cones.cone import Cone, LdpCone, PmlCone, PriorPmlCone
from verify.privacy.cones.pairwise import PairwiseDp
from verify.privacy.cones.ray import Ray
from verify.reductions.design import letters
from verify.reductions.design.chords import Chords, Intervals
from verify.reductions.design.knapsack import largest_excess
from verify.reductions.design.objectives import Divergence, Information, Separable
from verify.reductions.design.prices import (
    budgets,
    cone_of,
    has_cone,
    leaked,
    price_every_ray,
    row_prices,
    row_sums,
    with_leak,
)
from verify.reductions.design.privacy import Privacy
from verify.reductions.design.profiles import profile_excess
from verify.reductions.design.task import BUDGET, WEIGHT, DesignProgram, Task
from verify.reductions.program import Constraint, Linear, Multipliers
from verify.reductions.rays import ray_program

# The most inputs for which the rays are listed.
_LISTED = 4  # where pricing them is quicker, but not exact
_LISTED_WITH_DELTA = 6  # beyond _LISTED, as the multipliers are read
_LISTED_UNPRICED = 12
_SMALL_LEAK = fmpq(1, 1000)


def column_programs(whole: Task) -> Iterator[DesignProgram]:
    """At least one for each class. Leaving the other classes out can only raise the optimum."""
    for privacy in whole.classes:
        if not has_cone(privacy):  # it bounds nothing, but it asks a solver for a mechanism
            part = replace(whole, classes=(privacy,))
            yield DesignProgram.unlisted([], whole, part, range(whole.inputs), lambda _: INF)
            continue
        part, names = _part(whole, privacy)
        yield _listed(whole, part, names) if is_listed(part) else _priced(whole, part, names)
        needs_spread = not is_listed(part) and leaked(part.classes[0]) > _SMALL_LEAK
        if needs_spread and isinstance(part.objective, Divergence):
            coarse = _on(letters.spread(part.objective, _LISTED_WITH_DELTA), part)
            yield _listed(whole, replace(coarse, outputs=None), None)


def _part(whole: Task, privacy: Privacy) -> tuple[Task, Sequence[int]]:
    part = replace(whole, classes=(privacy,))
    if not isinstance(whole.objective, Divergence) or not isinstance(privacy, LdpCone | PairwiseDp):
        return part, range(whole.inputs)
    merged, names = letters.merged(whole.objective)
    return _on(merged, part), names


def _on(divergence: Divergence, task: Task) -> Task:
    inputs = len(divergence.p)
    return Task(divergence, (letters.resized(task.classes[0], inputs),), inputs, task.outputs)


def is_listed(part: Task) -> bool:
    privacy = part.classes[0]
    if isinstance(privacy, PairwiseDp):
        return part.inputs <= _LISTED_WITH_DELTA
    if cone_of(privacy).b == 1 or part.inputs == 1:
        return True
    if isinstance(part.objective, Information) and not isinstance(privacy, LdpCone):
        return part.inputs <= _LISTED_UNPRICED - 2 * isinstance(privacy, PriorPmlCone)
    return part.inputs <= _LISTED and (part.outputs is None or not isinstance(privacy, LdpCone))


def separable(task: Task) -> Separable:
    assert isinstance(task.objective, Divergence | Information)
    return task.objective


def _listed(whole: Task, part: Task, names: Sequence[int] | None) -> DesignProgram:
    privacy, term = part.classes[0], separable(part).column_term
    if isinstance(privacy, PairwiseDp) and part.inputs > _LISTED:
        rows = [*row_sums(part.inputs), *budgets(privacy)]
        price = partial(price_every_ray, term, privacy)
        return DesignProgram.unlisted(rows, whole, part, names, price)
    assert isinstance(privacy, Cone | PairwiseDp)
    is_constant = isinstance(privacy, Cone) and privacy.b == 1
    rays = [Ray(part.inputs, fmpq(1))] if is_constant else privacy.rays()
    delta = privacy.delta if isinstance(privacy, PairwiseDp) else 0
    program = ray_program(rays, [above(term(ray.entries)) for ray in rays], delta, BUDGET)
    rows = list(program.constraints)
    if part.outputs and isinstance(privacy, Cone):
        weight = Linear(dict.fromkeys(program.ceilings, 1), -privacy.weight_limit(part.outputs))
        rows.append(Constraint(WEIGHT, weight))
    return DesignProgram(program.objective, rows, program.ceilings, whole, part, names)


def _priced(whole: Task, part: Task, names: Sequence[int]) -> DesignProgram:
    cone, rows = cone_of(part.classes[0]), row_sums(part.inputs)
    if part.outputs:
        limit = cone.weight_limit(part.outputs)
        rows.append(Constraint(WEIGHT, Linear({"sum of the columns' largest entries": 1}, -limit)))
    return DesignProgram.unlisted(rows, whole, part, names, partial(_price, part))


def _price(part: Task, multipliers: Multipliers) -> Number:
    """The excess itself is the best multiplier for the weight, so none is read."""
    objective, privacy = separable(part), part.classes[0]
    prices, cone = row_prices(multipliers, part.inputs), cone_of(privacy)
    leak, excess = leaked(privacy), maximum(_excess(objective, cone, prices), 0)
    outputs = part.outputs and part.outputs + bool(leak)
    pure = total(prices) + excess * cone.weight_limit(outputs)
    return with_leak(objective, privacy, pure)


def _excess(objective: Separable, cone: Cone, prices: Sequence[fmpq]) -> Number:
    if cone.b == 1:
        return objective.column_term([fmpq(1)] * cone.inputs) - total(prices)
    if isinstance(objective, Information):
        if isinstance(cone, LdpCone):
            return largest_excess(objective.p, cone.b, prices)
        return profile_excess(objective.p, cone, prices) if isinstance(cone, PmlCone) else INF
    if isinstance(cone, LdpCone):  # its letters are merged, and so in order
        cone = Intervals(cone.b, cone.weights)
    return max(cell.excess for cell in Chords(objective, cone).cells(prices))
