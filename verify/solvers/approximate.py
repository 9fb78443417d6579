"""A listed program in floating point."""

import math
from collections.abc import Mapping
from itertools import accumulate

from verify.arithmetic import Number
from verify.reductions.program import Multipliers, Program
from verify.solvers.floats import Floats, exactly, floats
from verify.solvers.highs import Model, Sparse


def float_solution(
    program: Program, seconds: float = math.inf
) -> tuple[dict[str, Number], Multipliers]:
    """A vertex that HiGHS takes for optimal, or else no values, and its multipliers so far."""
    index = {variable: i for i, variable in enumerate(program.ceilings)}
    gains = floats([program.objective.coefficients.get(variable, 0) for variable in index])
    scale, model = abs(gains).max() or 1.0, Model()
    model.add_columns(gains / scale)
    rows, sizes = _add_constraints(model, program, index)
    if solved := model.solve(seconds):
        solved = model.polished(solved, seconds - model.seconds_spent)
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
