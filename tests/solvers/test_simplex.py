import numpy as np
import pytest
from flint import fmpq
from scipy.optimize import linprog

from verify.checker.duality import dual_bound
from verify.errors import Undecidable
from verify.reductions.program import Constraint, Linear, Program
from verify.solvers.linear import solve
from verify.solvers.simplex import Infeasible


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
