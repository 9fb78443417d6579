"""A listed program in floating point."""

import math
from itertools import accumulate
from typing import Any

import numpy as np

from verify.arithmetic import Number
from verify.arithmetic.binary import exactly
from verify.model.matrices.entries import Floats
from verify.reductions.program import Multipliers, Program
from verify.solvers.floats import floats
from verify.solvers.highs import Model, Sparse


def float_solution(
    program: Program, seconds: float = math.inf
) -> tuple[dict[str, Number], Multipliers]:
    """A vertex that HiGHS takes for optimal, or else no values, and its multipliers so far."""
    index = {variable: i for i, variable in enumerate(program.ceilings)}
    gains = floats([program.objective.coefficients.get(variable, 0) for variable in index])
    forms = [constraint.excess for constraint in program.constraints]
    rows = Sparse(
        list(accumulate((len(form.coefficients) for form in forms[:-1]), initial=0)),
        [index[variable] for form in forms for variable in form.coefficients],
        floats([entry for form in forms for entry in form.coefficients.values()]),
    )
    ends, equal = -floats([f.constant for f in forms]), [c.equality for c in program.constraints]
    values, duals = maximised(gains, rows, ends, equal, seconds)
    named = zip(program.constraints, duals.tolist(), strict=True)
    multipliers = {c.name: exactly(y) for c, y in named if y > 0 or (y and c.equality)}
    return {v: exactly(x) for v, x in zip(index, values, strict=True) if x > 0}, multipliers


def maximised(
    gains: Floats, rows: Sparse, ends: Floats, equal: Any, seconds: float
) -> tuple[Floats, Floats]:
    """The values, which are 0 if none were found, and the duals of a program in arrays."""
    rows, sizes = rows.normalised()
    scale, model = abs(gains).max() or 1.0, Model()
    model.add_columns(gains / scale)
    model.add_rows(ends / sizes, equal, rows)
    if (solved := model.solve(seconds)) is None:
        return np.zeros(len(gains)), model.duals_so_far() * scale / sizes
    solved = model.polished(solved, seconds - model.seconds_spent)
    duals = model.refined(solved.duals, lambda y: gains / scale - rows.combined(y, len(gains)))
    return solved.values, duals * scale / sizes
