"""Programs over column shapes, for an f-divergence or the mutual information.

Either is a sum over the columns of a convex, homogeneous share, so splitting a column into rays
never lowers it. That leaves: maximise sum w_r share(r) over w >= 0 with sum w_r r = 1. If no
ray's share exceeds its price alpha . r by more than e, the optimum is at most sum alpha + e W,
where W bounds the total weight.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from flint import fmpq

from verify.arithmetic import INF, Number, above, maximum, total
from verify.model.divergences import Vector
from verify.reductions.design import letters
from verify.reductions.design.chords import Chords, Intervals
from verify.reductions.design.cones import Cone, Ldp, Pml, PriorPml, Ray
from verify.reductions.design.knapsack import largest_excess
from verify.reductions.design.objectives import Divergence, Information, Loss, Separable
from verify.reductions.design.privacy import Pairs, Privacy
from verify.reductions.design.profiles import profile_excess
from verify.reductions.design.task import WEIGHT, DesignProgram, Task, row_name
from verify.reductions.design.unlisted import cone_of, leaked, row_prices, row_sums
from verify.reductions.program import Constraint, Linear, Multipliers
from verify.reductions.rays import ldp_rays

# The most inputs for which the rays are listed.
_LISTED = 4  # where pricing them is quicker, but not exact
_LISTED_WITH_DELTA = 6
_LISTED_UNPRICED = 12
_SMALL_LEAK = fmpq(1, 1000)


def column_programs(whole: Task) -> Iterator[DesignProgram]:
    """At least one for each class. Leaving the other classes out can only raise the optimum."""
    for privacy in whole.classes:
        part, names = _part(whole, privacy)
        yield _listed(whole, part, names) if _is_listed(part) else _priced(whole, part, names)
        needs_spread = not _is_listed(part) and leaked(part.classes[0]) > _SMALL_LEAK
        if needs_spread and isinstance(part.objective, Divergence):
            coarse = _on(letters.spread(part.objective, _LISTED_WITH_DELTA), part)
            yield _listed(whole, replace(coarse, outputs=None), None)


def _part(whole: Task, privacy: Privacy) -> tuple[Task, Sequence[int]]:
    part = replace(whole, classes=(privacy,))
    if not isinstance(whole.objective, Divergence) or not isinstance(privacy, Ldp | Pairs):
        return part, range(whole.inputs)
    merged, names = letters.merged(whole.objective)
    return _on(merged, part), names


def _on(divergence: Divergence, task: Task) -> Task:
    privacy, inputs = task.classes[0], len(divergence.p)
    if isinstance(privacy, Pairs):
        return Task(divergence, (replace(privacy, inputs=inputs),), inputs, task.outputs)
    return Task(divergence, (Ldp(privacy.b, (0,) * inputs),), inputs, task.outputs)


def _is_listed(part: Task) -> bool:
    privacy = part.classes[0]
    if isinstance(privacy, Pairs):
        return part.inputs <= _LISTED_WITH_DELTA
    if privacy.b == 1 or part.inputs == 1:
        return True
    if isinstance(part.objective, Information) and not isinstance(privacy, Ldp):
        return part.inputs <= _LISTED_UNPRICED - 2 * isinstance(privacy, PriorPml)
    return part.inputs <= _LISTED and (part.outputs is None or not isinstance(privacy, Ldp))


def separable(task: Task) -> Separable:
    assert not isinstance(task.objective, Loss)
    return task.objective


def weight_limit(cone: Cone, outputs: int | None) -> fmpq:
    """A bound on W, the sum of the columns' largest entries M_y, if no row sums to more than 1.

    The floors sum to at most 1, so W <= 1/b. Under LDP the row that has M_y gives
    M_y + b (W - M_y) <= 1, and adding these over the outputs gives the last bound.
    """
    most = fmpq(min(cone.inputs, outputs or cone.inputs))
    return most / (1 + (most - 1) * cone.b) if isinstance(cone, Ldp) else min(most, 1 / cone.b)


def _listed(whole: Task, part: Task, names: Sequence[int] | None) -> DesignProgram:
    privacy, share = part.classes[0], separable(part).share
    rays, limits = (_ldp_rays if isinstance(privacy, Pairs) else _cone_rays)(part)
    rows = [
        Constraint(row_name(x), Linear({v: ray[x] for v, ray in rays.items() if ray[x]}, -1), True)
        for x in range(part.inputs)
    ]
    objective = Linear({v: above(share(ray)) for v, ray in rays.items()})
    ceilings = {v: 1 / max(ray) for v, ray in rays.items()}
    return DesignProgram(objective, rows + limits, ceilings, whole, part, names)


def _cone_rays(part: Task) -> tuple[dict[str, Vector], list[Constraint]]:
    cone = cone_of(part.classes[0])
    found = cone.rays() if cone.b < 1 else [Ray(cone.b, ())]
    rays = {f"column {i}": ray.column(part.inputs) for i, ray in enumerate(found, start=1)}
    few = Linear(dict.fromkeys(rays, 1), -weight_limit(cone, part.outputs))
    return dict(rays), [Constraint(WEIGHT, few)] if part.outputs else []


def _ldp_rays(part: Task) -> tuple[dict[str, Vector], list[Constraint]]:
    pairs = part.classes[0]
    assert isinstance(pairs, Pairs)
    rays = ldp_rays(part.inputs, pairs.a)
    limits = [
        Constraint(
            f"privacy of {x + 1} against {z + 1}",
            Linear(
                {ray.name: ray.excess[x, z] for ray in rays if (x, z) in ray.excess}, -pairs.delta
            ),
        )
        for x, z in pairs.ordered()
    ]
    return {ray.name: ray.entries for ray in rays}, limits


def _priced(whole: Task, part: Task, names: Sequence[int]) -> DesignProgram:
    cone, rows = cone_of(part.classes[0]), row_sums(part.inputs)
    if part.outputs:
        limit = weight_limit(cone, part.outputs)
        rows.append(Constraint(WEIGHT, Linear({"sum of the columns' largest entries": 1}, -limit)))
    return DesignProgram.unlisted(rows, whole, part, names, partial(_price, part))


def _price(part: Task, multipliers: Multipliers) -> Number:
    """The excess itself is the best multiplier for the weight, so none is read."""
    objective, privacy = separable(part), part.classes[0]
    prices, cone = row_prices(multipliers, part.inputs), cone_of(privacy)
    leak, excess = leaked(privacy), maximum(_excess(objective, cone, prices), 0)
    outputs = part.outputs and part.outputs + bool(leak)
    pure = total(prices) + excess * weight_limit(cone, outputs)
    return _with_leak(objective, cone, leak, pure) if leak and pure != INF else pure


def _with_leak(objective: Separable, cone: Cone, leak: fmpq, pure: Number) -> Number:
    """A bound with delta > 0, from one for eps-LDP with one more output.

    Let d_x <= leak be what is cut from row x. The column d + pad, with pad = leak b/(1 - b), is
    in the cone and makes what is left 1 + pad times an eps-LDP mechanism. Adding leak - d to that
    column makes it constant, so its share is at least that constant's less what leak - d reveals.
    With b = 1, what is left is constant already.
    """
    pad = leak * cone.b / (1 - cone.b) if cone.b < 1 else 0
    constant = objective.share([fmpq(1)] * cone.inputs)
    return (1 + pad) * pure - (leak + pad) * constant + leak * total(objective.revealed())


def _excess(objective: Separable, cone: Cone, prices: Sequence[fmpq]) -> Number:
    if cone.b == 1:
        return objective.share([fmpq(1)] * cone.inputs) - total(prices)
    if isinstance(objective, Information):
        if isinstance(cone, Ldp):
            return largest_excess(objective.p, cone.b, prices)
        return profile_excess(objective.p, cone, prices) if isinstance(cone, Pml) else INF
    if isinstance(cone, Ldp):  # its letters are merged, and so in order
        cone = Intervals(cone.b, cone.weights)
    return max(cell.excess for cell in Chords(objective, cone).cells(prices))
