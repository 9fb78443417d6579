"""Programs that list every variable: exactly if they are small, and otherwise through HiGHS."""

from collections.abc import Mapping
from itertools import accumulate
from typing import Any

from flint import fmpq

from verify.arithmetic import Number
from verify.reductions.design.losses import entry_name, loss_of
from verify.reductions.design.objectives import Loss
from verify.reductions.design.task import DesignProgram
from verify.reductions.program import Multipliers, Program
from verify.solvers.design.budget import Budget, Found
from verify.solvers.design.model import Floats, Model, Sparse
from verify.solvers.design.shares import exactly, floats
from verify.solvers.linear import rounded
from verify.solvers.simplex import simplex

_SMALL = 4_000  # entries of the constraint matrix


def solve_listed(program: DesignProgram, budget: Budget) -> Found:
    is_small = len(program.ceilings) * len(program.constraints) <= _SMALL
    if is_small:
        solution = simplex(program.map(rounded), list(program.ceilings))
        values, multipliers = solution.values, solution.multipliers
    else:
        values, multipliers = _float_solution(program, budget)
    if not values:
        return Found(multipliers, [])
    is_loss = isinstance(program.part.objective, Loss)
    matrix = (_from_entries if is_loss else _from_rays)(program, values)
    return Found(multipliers, [matrix if is_small else floats(matrix)])


def _from_rays(program: DesignProgram, weights: Mapping[str, Number]) -> list[list[Any]]:
    used = [(ray, weight) for ray, weight in weights.items() if weight > 0]
    rows = (row.excess.coefficients for row in program.constraints[: program.part.inputs])
    return [[weight * row.get(ray, 0) for ray, weight in used] for row in rows]


def _from_entries(program: DesignProgram, entries: Mapping[str, Number]) -> list[list[Any]]:
    costs = enumerate(loss_of(program.part).costs)
    return [[entries.get(entry_name(x, y), fmpq(0)) for y in range(len(row))] for x, row in costs]


def _float_solution(program: Program, budget: Budget) -> tuple[dict[str, Number], Multipliers]:
    index = {variable: i for i, variable in enumerate(program.ceilings)}
    gains = floats([program.objective.coefficients.get(variable, 0) for variable in index])
    scale, model = abs(gains).max() or 1.0, Model()
    model.add_columns(gains / scale)
    rows, sizes = _add_constraints(model, program, index)
    if solved := model.solve(budget):
        solved = model.polished(solved, budget)
        duals = model.refined(solved.duals, lambda y: gains / scale - rows.combined(y, len(index)))
        values = {v: exactly(x) for v, x in zip(index, solved.values, strict=True) if x > 0}
    else:
        values, duals = {}, model.duals_so_far()
    named = zip(program.constraints, (duals * scale / sizes).tolist(), strict=True)
    return values, {c.name: exactly(y) for c, y in named if y > 0 or (y and c.equality)}


def _add_constraints(
    model: Model, program: Program, index: Mapping[str, int]
) -> tuple[Sparse, Floats]:
    """Each row is divided by its largest entry. Returns the rows, and those entries."""
    forms = [constraint.excess for constraint in program.constraints]
    rows = [list(map(float, form.coefficients.values())) for form in forms]
    sizes = [max(map(abs, row), default=0) or 1.0 for row in rows]
    entries = Sparse(
        list(accumulate(map(len, rows[:-1]), initial=0)),
        [index[variable] for form in forms for variable in form.coefficients],
        [entry / size for row, size in zip(rows, sizes, strict=True) for entry in row],
    )
    ends = -floats([form.constant for form in forms]) / sizes
    model.add_rows(ends, [constraint.equality for constraint in program.constraints], entries)
    return entries, floats(sizes)
