"""Solve a program to an exact vertex.

Small programs go straight to the exact simplex method, which is quicker than loading cvxpy. For a
large one HiGHS proposes which variables matter, and exact pricing adds those that it missed.
"""

from heapq import nlargest

from verify.arithmetic import Number, Real, below
from verify.arithmetic.rounding import BITS
from verify.reductions.design.task import DesignProgram
from verify.reductions.program import Program, Solution
from verify.solvers.simplex import Infeasible, Simplex, simplex

_SMALL = 4_000  # entries of the constraint matrix


def rounded(value: Number) -> Number:
    """A rational just below, with an absolute error that stays tiny when the number is huge."""
    if not isinstance(value, Real):
        return below(value)
    size = below(value, 8)
    return below(value, BITS + max(size.p.bit_length() - size.q.bit_length(), 0))


def solve(program: Program) -> Solution:
    """Irrational entries are rounded, so their optimum is exact only to about 70 digits."""
    if isinstance(program, DesignProgram):
        from verify.solvers.design import solve_design

        return solve_design(program)
    program = program.map(rounded)
    variables = list(program.ceilings)
    if len(variables) * len(program.constraints) <= _SMALL:
        return simplex(program, variables)
    from verify.solvers.highs import float_solution

    proposal = float_solution(program) or {}
    try:
        return _price_in(program, [v for v, weight in proposal.items() if weight > 0])
    except Infeasible:
        return simplex(program, variables)


def _price_in(program: Program, variables: list[str]) -> Solution:
    restricted = Simplex(program, variables)
    while True:
        solution = restricted.solve()
        slopes = program.lagrangian(solution.multipliers).coefficients
        improving = [v for v, slope in slopes.items() if slope > 0]
        if not improving:
            return solution
        for variable in nlargest(len(program.constraints), improving, key=slopes.__getitem__):
            restricted.let_in(variable)
