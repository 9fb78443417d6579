"""Solve a program to an exact vertex.

Small programs go straight to the exact simplex method, which is quicker than loading HiGHS. For a
large one HiGHS proposes which variables matter, and exact pricing adds those that it missed.
"""

from heapq import nlargest

from verify.lazy import late
from verify.reductions.program import Program, Solution
from verify.solvers.simplex import Infeasible, Simplex, is_small, rounded, simplex

# By the name of the program's class, so that none of them is loaded for a plain program.
_OWN_SOLVERS = {
    "DesignProgram": late("verify.solvers.design", "solve_design"),
    "PairProgram": late("verify.solvers.pair_problem", "solve_pair"),
    "CapacityProgram": late("verify.solvers.capacity", "solve_capacity"),
    "TwoInputProgram": late("verify.solvers.two_inputs", "solve_two_inputs"),
}


def solve(program: Program) -> Solution:
    """Irrational entries are rounded, so their optimum is exact only to about 70 digits."""
    if own := _OWN_SOLVERS.get(type(program).__name__):
        return own(program)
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
