"""Solve a program to an exact vertex.

Small programs go straight to the exact simplex method, which is quicker than loading HiGHS. For a
large one HiGHS proposes which variables matter, and exact pricing adds those that it missed.
"""

from heapq import nlargest

from verify.reductions.capacity import CapacityProgram
from verify.reductions.design.task import DesignProgram
from verify.reductions.pair_problem.program import PairProgram
from verify.reductions.program import Program, Solution
from verify.reductions.two_inputs import TwoInputProgram
from verify.solvers.simplex import Infeasible, Simplex, is_small, rounded, simplex


def solve(program: Program) -> Solution:
    """Irrational entries are rounded, so their optimum is exact only to about 70 digits."""
    if isinstance(program, DesignProgram):
        from verify.solvers.design import solve_design

        return solve_design(program)
    if isinstance(program, PairProgram):
        from verify.solvers.pair_problem import solve_pair

        return solve_pair(program)
    if isinstance(program, CapacityProgram):
        from verify.solvers.capacity import solve_capacity

        return solve_capacity(program)
    if isinstance(program, TwoInputProgram):
        from verify.solvers.two_inputs import solve_two_inputs

        return solve_two_inputs(program.posed)
    program = program.map(rounded)
    variables = list(program.ceilings)
    if is_small(program):
        return simplex(program, variables)
    from verify.solvers.approximate import float_solution

    try:
        return _price_in(program, list(float_solution(program)[0]))
    except (Infeasible, OverflowError):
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
