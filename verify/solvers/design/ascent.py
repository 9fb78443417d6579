"""Convex objectives through their tangents, each of which is a linear reward."""

import numpy as np
from flint import fmpq

from verify.arithmetic.binary import exactly
from verify.model.matrices.entries import Floats
from verify.privacy.cones.cone import Cone
from verify.reductions.design.chords import Chords
from verify.reductions.design.columns import separable
from verify.reductions.design.losses import listed, privacy_rows
from verify.reductions.design.objectives import Divergence, Loss
from verify.reductions.design.prices import cone_of
from verify.reductions.design.task import Task
from verify.solvers.design.budget import Budget, Found
from verify.solvers.design.guesses import Guesses, best_response
from verify.solvers.design.listed import solve_listed
from verify.solvers.design.tangents import as_prices, tangent, tangents, value
from verify.solvers.floats import floats

_MOST_ROWS = 6_000  # of a step's program with delta > 0
_MOST_STEPS = 50
_NEGLIGIBLE = 1e-12


def can_ascend(task: Task, outputs: int) -> bool:
    """Whether a step is taken in the task's own class, and not in the cone inside it."""
    return privacy_rows(task.classes, outputs) <= _MOST_ROWS


def ascended(task: Task, columns: Floats, budget: Budget) -> Floats | None:
    """A local optimum with no more outputs than there are columns, which need not sum to 1."""
    objective, best, reached = separable(task), None, -np.inf
    for _ in range(_MOST_STEPS):
        matrix = _respond(task, tangents(objective, columns), budget)
        if matrix is None or value(objective, matrix) <= reached + _NEGLIGIBLE:
            break
        best = columns = matrix[:, matrix.any(axis=0)]
        reached = value(objective, best)
        if not budget.left:
            break
    return best


def _respond(task: Task, rewards: Floats, budget: Budget) -> Floats | None:
    privacy = task.classes[0]
    if not isinstance(privacy, Cone) and can_ascend(task, rewards.shape[1]):
        loss = Loss([fmpq(1)] * task.inputs, [[-exactly(x) for x in row] for row in rewards])
        found = solve_listed(listed(Task(loss, task.classes, task.inputs, None)), budget)
        return floats(found.matrices[0]) if found.matrices else None
    response = best_response(rewards, cone_of(privacy), False, budget)
    return response and response.matrix


def by_tangents(divergence: Divergence, cone: Cone, budget: Budget) -> Found:
    """Each tangent is a guess. The checker's own pricing says where one is missing."""
    chords, masses = Chords(divergence, cone), floats([divergence.p, divergence.q]).T
    (first, _), (last, _) = chords.extremes
    new, seen = {first.t + (last.t - first.t) * i / 4 for i in (1, 2, 3)}, set[fmpq]()
    guesses = Guesses(cone, float(abs(first.height) + abs(last.height)) / cone.inputs)
    best, least, matrices = Found({}, []), np.inf, []
    while new and (not seen or budget.left):
        for t in sorted(new):
            guesses.add(masses @ floats(tangent(divergence.term, t)))
        if (response := guesses.solve(budget)) is None:
            break
        cells = sorted(chords.cells(list(map(exactly, response.prices))), key=lambda c: -c.excess)
        gap = float(max(cells[0].excess, 0) * cone.weight_limit())
        if (bound := response.prices.sum() + gap) < least:
            best, least = Found(as_prices(response.prices), []), bound
        seen, matrices = seen | new, [response.matrix]
        gaining = (cell for cell in cells if cell.excess > exactly(_NEGLIGIBLE * guesses.scale))
        new = set([cell.t for cell in gaining if cell.t is not None and cell.t not in seen][:8])
    return best._replace(matrices=matrices)
