"""Programs that list every variable: exactly if they are small, and otherwise through HiGHS."""

from collections.abc import Mapping
from typing import Any

from flint import fmpq

from verify.arithmetic import Number
from verify.reductions.design.losses import entry_name, loss_of
from verify.reductions.design.objectives import Loss
from verify.reductions.design.task import DesignProgram
from verify.solvers.approximate import float_solution
from verify.solvers.design.budget import Budget, Found
from verify.solvers.floats import floats
from verify.solvers.simplex import is_small, rounded, simplex


def solve_listed(program: DesignProgram, budget: Budget) -> Found:
    if is_exact := is_small(program):
        solution = simplex(program.map(rounded), list(program.ceilings))
        values, multipliers = solution.values, solution.multipliers
    else:
        values, multipliers = float_solution(program, budget.left)
    if not values:
        return Found(multipliers, [])
    is_loss = isinstance(program.part.objective, Loss)
    matrix = (_from_entries if is_loss else _from_rays)(program, values)
    return Found(multipliers, [matrix if is_exact else floats(matrix)])


def _from_rays(program: DesignProgram, weights: Mapping[str, Number]) -> list[list[Any]]:
    used = [(ray, weight) for ray, weight in weights.items() if weight > 0]
    rows = (row.excess.coefficients for row in program.constraints[: program.part.inputs])
    return [[weight * row.get(ray, 0) for ray, weight in used] for row in rows]


def _from_entries(program: DesignProgram, entries: Mapping[str, Number]) -> list[list[Any]]:
    costs = enumerate(loss_of(program.part).costs)
    return [[entries.get(entry_name(x, y), fmpq(0)) for y in range(len(row))] for x, row in costs]
