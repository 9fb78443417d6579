"""Choose a program's mechanism, from what its solver found and from simple ones."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from flint import fmpq

from verify.arithmetic import is_infinite
from verify.model.divergences import Matrix
from verify.privacy.cones.cone import Cone, LdpCone
from verify.privacy.cones.divergence import RowDivergence
from verify.privacy.cones.pairwise import PairwiseDp
from verify.privacy.cones.ray import Ray
from verify.reductions.design.chords import Chords
from verify.reductions.design.columns import is_listed
from verify.reductions.design.losses import loss_of
from verify.reductions.design.objectives import Divergence, Loss, Variance
from verify.reductions.design.prices import cone_of, has_cone
from verify.reductions.design.task import DesignProgram, Task
from verify.reductions.design.variance import lists_rays
from verify.solvers.design.ascent import ascended, can_ascend
from verify.solvers.design.budget import Budget
from verify.solvers.design.geometric import geometric
from verify.solvers.design.repair import as_rows, repaired
from verify.solvers.design.responses import block_response, natural_blocks, single_guess
from verify.solvers.design.tangents import value
from verify.solvers.design.variance.merging import merged_down
from verify.solvers.floats import floats

_MOST_REVEALED = 256  # groups of inputs
_BLOCKS = (2, 3, 4, 6, 10, 16, 32)
_NOISE = 1e-14


def infinite(program: DesignProgram) -> Matrix | None:
    """A mechanism of infinite value, if there is one: a little of one ray, and the rest."""
    objective, privacy = program.part.objective, program.part.classes[0]
    if not isinstance(objective, Divergence) or isinstance(privacy, LdpCone | RowDivergence):
        return None
    if isinstance(privacy, PairwiseDp):
        terms = enumerate(objective.revealed())
        amount, rays = (
            privacy.delta,
            [_unit(privacy.inputs, x, fmpq(1)) for x, t in terms if is_infinite(t)],
        )
    else:
        ends = Chords(objective, privacy).extremes if privacy.b < 1 else ()
        amount, rays = 1 - privacy.b, [ray for knot, ray in ends if is_infinite(knot.height)]
    if not rays:
        return None
    return [(amount * s, 1 - amount * s) for s in rays[0].entries]


def _unit(inputs: int, x: int, height: fmpq) -> Ray:
    return Ray(inputs, fmpq(0), [(height, [x])])


def best(program: DesignProgram, matrices: list[Any], budget: Budget) -> Any:
    task, privacy = program.part, program.part.classes[0]
    matrices = [*(matrices or _fallback(task)), *_simple(task)]
    if isinstance(privacy, PairwiseDp) and _is_inside(program):
        matrices += [_sometimes_revealing(task, privacy.delta, m) for m in matrices[:1]]
    with suppress(OverflowError):
        if isinstance(task.objective, Variance):
            p, answers = floats(task.objective.p), floats(task.objective.answers)
            capped = matrices[:1] if task.outputs else []
            matrices += [merged_down(p, floats(m), answers, task.outputs or 0) for m in capped]
        elif not isinstance(task.objective, Loss):
            matrices += _improved(program, _most_valuable(task, matrices), budget)
    fitting = [m for m in matrices if not task.outputs or _width(m) <= task.outputs]
    if isinstance(privacy, RowDivergence):  # its programs allow a little more than it does
        fitting = [repaired(as_rows(matrix), [privacy]) for matrix in fitting]
    return _most_valuable(task, fitting)


def _is_inside(program: DesignProgram) -> bool:
    """Whether the solver kept to a smaller class, as to eps-LDP where there is a delta."""
    task = program.part
    if program.price is None or isinstance(privacy := task.classes[0], Cone):
        return False
    if isinstance(task.objective, Variance):
        return cone_of(privacy).b == 1 or not lists_rays(privacy)
    return isinstance(task.objective, Loss) or not has_cone(privacy) or not is_listed(task)


def _width(matrix: Any) -> int:
    return int(floats(matrix).any(axis=0).sum())


def _most_valuable(task: Task, matrices: list[Any]) -> Any:
    """The first, unless floating point clearly prefers another."""
    with suppress(ArithmeticError):
        values = np.nan_to_num([value(task.objective, floats(m)) for m in matrices], nan=-np.inf)
        return matrices[np.argmax(values >= values.max() - _NOISE * max(1, abs(values.max())))]
    return matrices[0]


def _fallback(task: Task) -> list[Any]:
    graphs = [c for c in task.classes if isinstance(c, PairwiseDp) and c.edges is not None]
    return [geometric(loss_of(task), graphs[0])] if graphs else []


def _simple(task: Task) -> list[Matrix]:
    if isinstance(task.objective, Loss):
        return [single_guess(task, task.objective.costs)]
    is_binary = isinstance(task.objective, Divergence) and has_cone(task.classes[0])
    counts = [2] if is_binary else [*_BLOCKS, min(task.inputs, 256)]
    blocks = (natural_blocks(task, count) for count in counts if count <= max(task.inputs, 2))
    return [block_response(partition, task.classes) for partition in blocks]


def _sometimes_revealing(task: Task, delta: fmpq, matrix: Any) -> Any:
    """An eps-LDP mechanism that gives the input away with probability delta."""
    if isinstance(task.objective, Loss):
        guesses = np.eye(len(matrix[0]))[floats(task.objective.costs).argmin(axis=1)]
        return float(1 - delta) * floats(matrix) + float(delta) * guesses
    groups = min(task.inputs, _MOST_REVEALED)
    shown = [_unit(groups, group, delta).entries for group in range(groups)]
    return [
        (*((1 - delta) * s for s in row), *shown[x * groups // task.inputs])
        for x, row in enumerate(as_rows(matrix))
    ]


def _improved(program: DesignProgram, matrix: Any, budget: Budget) -> Iterator[Any]:
    """Local optima, where there are too many outputs or the solver kept to a smaller class."""
    task, outputs = program.part, program.part.outputs
    if outputs and _width(matrix) > outputs:
        columns = floats(matrix)
        yield (response := block_response(natural_blocks(task, outputs), task.classes))
        starts = [columns[:, np.argsort(-columns.mean(axis=0))[:outputs]], floats(response)]
    else:
        can_rise = _is_inside(program) and can_ascend(task, len(matrix[0]))
        starts = [floats(matrix)] if can_rise else []
    yield from (found for start in starts if (found := ascended(task, start, budget)) is not None)
