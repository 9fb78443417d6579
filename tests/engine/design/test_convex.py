from fractions import Fraction

import cvxpy as cp
import numpy as np
import pytest
from by_hand import least_delta, pml_ratio

import verify

P = np.array([0.4, 0.3, 0.15, 0.1, 0.05])
COSTS = np.abs(np.subtract.outer(range(5), range(5))) ** 2


@pytest.mark.parametrize(
    "given",
    ["ldp(log(3), 0)", "ldp(1, 0.05)", "pml(1, 0.1)", "prior_pml(1, P)", "dp(1, 0)", "dp(1, 0.01)"],
)
def test_the_constraints_are_the_class(given):
    values, K = {"P": P} if "P)" in given else {}, cp.Variable((5, 5))
    loss = cp.sum(cp.multiply(P[:, None] * COSTS, K))
    problem = cp.Problem(cp.Minimize(loss), verify.constraints(K, given, **values))
    problem.solve()
    optimum, solved = verify.design("loss(P, K, L)", given, P=P, L=COSTS), K.value.copy()
    assert problem.value == pytest.approx(float(optimum), abs=1e-6)
    repair = verify.make_private(K, given, objective=problem, **values)
    assert repair.before == pytest.approx(problem.value)
    assert float(optimum.lower) - 1e-14 <= repair.after < repair.before + 1e-5
    assert repair.moved == pytest.approx(np.abs(repair - solved).sum(axis=1).max() / 2, abs=1e-15)
    assert (K.value == solved).all()


DUSTY = np.array([[0.75, 0.25, 1e-10, 0], [0.25 - 1e-9, 0.75, 0, -1e-12], [0.5, 0.5, 0, 0]])


@pytest.mark.parametrize("delta", [0, 1e-12, 1e-9])
def test_dust_is_repaired_at_no_more_than_its_own_size(delta):
    repair = verify.make_private(DUSTY, f"ldp(log(3), {delta})", objective=lambda K: K[0, 0])
    assert least_delta(3, list(repair.mechanism)) <= Fraction(str(delta))
    assert 0 < repair.cost <= repair.moved < 1e-8


def test_a_matrix_far_from_private_says_so():
    repair = verify.make_private(np.eye(3), "pml(log(2), 1/10)")
    assert pml_ratio(Fraction(1, 10), list(repair.mechanism)) <= 2
    assert repair.moved > 0.3
    assert len(set(verify.make_private(DUSTY, "ldp(0, 0)").mechanism)) == 1


def test_a_private_matrix_is_kept():
    rows = [[0.75, 0.25], [0.25, 0.75]]
    assert verify.make_private(rows, "ldp(log(3), 0)").moved == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: verify.constraints(cp.Variable(3), "ldp(1)"), "cvxpy matrix"),
        (lambda: verify.constraints(cp.Variable((3, 3)), "TV(KP, KQ) <= 1/2"), "P has no value"),
        (
            lambda: verify.constraints(cp.Variable((3, 3)), "prior_pml(1, P)", P=[1, 1]),
            "size|false",
        ),
        (lambda: verify.make_private(cp.Variable((3, 3)), "ldp(1)"), "Solve the problem"),
        (lambda: verify.make_private([[0.5, 0.1], [0.5, 0.5]], "ldp(1)"), "Row 1 sums to 0.6"),
        (lambda: verify.make_private([[np.nan, 1], [0.5, 0.5]], "ldp(1)"), "Row 1"),
        (lambda: verify.make_private(DUSTY, "ldp(1)", objective=3), "function of an array"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(verify.InputError, match=message):
        call()
