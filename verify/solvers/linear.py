"""Solve a program to an exact vertex.

For a small program the simplex method in floats proposes a basis, which is quicker than loading
HiGHS. For a large one HiGHS proposes which variables matter, and exact pricing adds those that it
missed. Where floats fail, the exact simplex method starts over.
"""

from contextlib import suppress
from heapq import nlargest

from verify.errors import Undecidable
from verify.lazy import late
from verify.reductions.program import Program, Solution
from verify.solvers.optimality import optimal_at
from verify.solvers.simplex import FLOATS, Infeasible, Simplex, is_small, rounded, simplex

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
        return _from_floats(program, variables) or simplex(program, variables)
    from verify.solvers.approximate import float_solution

    try:
        return _price_in(program, list(float_solution(program)[0]))
    except (Infeasible, OverflowError):
        return simplex(program, variables)


def _from_floats(program: Program, variables: list[str]) -> Solution | None:
    with suppress(Undecidable, ArithmeticError):
        return optimal_at(program, Simplex(program, variables, FLOATS).solve().basis)
    return None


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
