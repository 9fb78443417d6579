"""A program through cvxpy and HiGHS, in floating point."""

import cvxpy as cp
import numpy as np

from verify.reductions.program import Linear, Program


def float_solution(program: Program) -> dict[str, float] | None:
    """A vertex that HiGHS takes for optimal, or None if it finds none."""
    variables = list(program.ceilings)
    x = cp.Variable(len(variables), nonneg=True)

    def stacked(forms: list[Linear]) -> cp.Expression:
        rows = np.array([[float(f.coefficients.get(v, 0)) for v in variables] for f in forms])
        scale = np.maximum(np.abs(rows).max(axis=1), np.finfo(float).tiny)
        return (rows / scale[:, None]) @ x + np.array([float(f.constant) for f in forms]) / scale

    equations = [c.excess for c in program.constraints if c.equality]
    inequalities = [c.excess for c in program.constraints if not c.equality]
    try:
        constraints = [stacked(equations) == 0] if equations else []
        constraints += [stacked(inequalities) <= 0] if inequalities else []
        cp.Problem(cp.Maximize(stacked([program.objective])[0]), constraints).solve(cp.HIGHS)
    except (cp.SolverError, OverflowError, ValueError):
        return None
    return None if x.value is None else dict(zip(variables, map(float, x.value), strict=True))
