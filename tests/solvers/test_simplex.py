from contextlib import suppress
from itertools import combinations, product

import numpy as np
import pytest
from flint import fmpq
from scipy.optimize import linprog

from verify.checker.duality import dual_bound
from verify.errors import Undecidable
from verify.reductions.program import Basis, Constraint, Linear, Program
from verify.solvers.linear import solve
from verify.solvers.optimality import optimal_at
from verify.solvers.simplex import Infeasible, simplex


def form(row, constant=0):
    return Linear({f"x{j}": fmpq(int(c)) for j, c in enumerate(row)}, fmpq(int(constant)))


@pytest.mark.parametrize(("width", "seed"), [*((5, s) for s in range(40)), (900, 0), (900, 1)])
def test_agrees_with_scipy_and_closes_the_duality_gap(width, seed):
    rng = np.random.default_rng(seed)
    rows, limits = rng.integers(-3, 4, (6, width)), rng.integers(-1, 3, 6)
    gains = rng.integers(-5, 6, width)
    constraints = [Constraint(f"row {i}", form(row, -limits[i])) for i, row in enumerate(rows)]
    constraints.append(Constraint("mass", form([1] * width, -1), equality=True))
    program = Program(form(gains), constraints, {f"x{j}": fmpq(1) for j in range(width)})
    truth = linprog(-gains, rows, limits, [[1] * width], [1])
    if truth.status == 2:
        with pytest.raises(Infeasible):
            solve(program)
        return
    solution = solve(program)
    assert float(solution.optimum) == pytest.approx(-truth.fun)
    assert dual_bound(program, solution.multipliers) == program.objective.at(solution.values)
    assert all(c.excess.at(solution.values) <= 0 for c in constraints)


def test_a_program_with_no_constraint_is_unbounded():
    with pytest.raises(Undecidable, match="unbounded"):
        solve(Program(form([1]), [], {"x0": fmpq(1)}))


@pytest.mark.parametrize("seed", range(12))
def test_only_an_optimal_basis_passes_the_exact_test(seed):
    rng = np.random.default_rng(seed)
    rows = [Constraint(f"row {i}", form(rng.integers(-3, 4, 4), -1)) for i in range(3)]
    rows.append(Constraint("mass", form([0, 1, 1, 1], -1), equality=True))
    rows.append(Constraint("first", form([1], -2)))
    rows[0] = Constraint("row 0", form([0, 1, -1, 0]), equality=seed % 2 == 0)
    program = Program(form(rng.integers(-5, 6, 4), 7), rows, {f"x{j}": fmpq(2) for j in range(4)})
    found = []
    for n in range(5):
        names = combinations([row.name for row in rows], n), combinations(program.ceilings, n)
        for basis in product(*names):
            with suppress(ZeroDivisionError):
                found += filter(None, [optimal_at(program, Basis(*basis))])
    try:
        optima = {simplex(program, list(program.ceilings)).optimum}
    except Infeasible:
        optima = set()
    assert {solution.optimum for solution in found} == optima
    assert {dual_bound(program, solution.multipliers) for solution in found} == optima


@pytest.mark.parametrize("size", [fmpq(1, 10**30), fmpq(1, 10**400), fmpq(10**400)])
def test_a_difference_that_floats_cannot_see_decides_the_vertex(size):
    objective, ceilings = Linear({"x0": fmpq(1), "x1": 1 + size}), {"x0": fmpq(1), "x1": fmpq(1)}
    solution = solve(Program(objective, [Constraint("mass", form([1, 1], -1))], ceilings))
    assert (solution.optimum, solution.values) == (1 + size, {"x1": 1})
