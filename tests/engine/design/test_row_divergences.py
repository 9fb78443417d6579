"""Classes with no linear description, against cvxpy's own cones."""

from itertools import permutations

import cvxpy as cp
import numpy as np
import pytest
from flint import fmpq

import verify
from verify.model.divergences import hellinger_term, kl_term
from verify.privacy.cones.divergence import RowDivergence

P, COSTS = np.array([0.5, 0.3, 0.2]), np.array([[0, 1, 3], [1, 0, 1], [2, 1, 0]])
CLASSES = {
    "rdp(2, 1)": lambda A, B: sum(map(cp.quad_over_lin, A, B)) <= np.e,
    "rdp(1, 1/5)": lambda A, B: cp.sum(cp.rel_entr(A, B)) <= 0.2,
}


def least_loss(rules):
    K = cp.Variable((3, 3), nonneg=True)
    loss = P @ cp.sum(cp.multiply(K, COSTS), axis=1)
    return K, cp.Problem(cp.Minimize(loss), [cp.sum(K, axis=1) == 1, *rules(K)]).solve()


@pytest.mark.parametrize("given", CLASSES)
def test_a_loss_is_enclosed_and_the_constraints_are_close(given):
    pairs = list(permutations(range(3), 2))
    optimum = least_loss(lambda K: [CLASSES[given](K[x], K[z]) for x, z in pairs])[1]
    found = verify.design("loss(P, K, L)", [given], P=P, L=COSTS)
    assert 0.995 * optimum < found.lower <= optimum + 1e-7
    assert optimum - 1e-7 <= found.upper < 1.005 * optimum
    assert verify.recheck(found.certificate).valid
    K, relaxed = least_loss(lambda K: verify.constraints(K, [given]))
    assert relaxed == pytest.approx(float(found.lower), rel=1e-5)
    private = verify.make_private(K, [given])
    assert private.moved < 0.01
    assert verify.check(given, K=private.mechanism).verdict == "proved"


def test_a_divergence_gets_a_private_mechanism_and_an_open_bound():
    found = verify.design("KL(KP, KQ)", ["rdp(2, 1)"], P=P, Q=P[::-1])
    assert float(found.lower) >= max(found.comparisons.values()) - 1e-9
    assert not found.is_closed
    assert verify.check("rdp(2, 1)", K=found.mechanism).verdict == "proved"


@pytest.mark.parametrize("term", [kl_term, hellinger_term])
def test_no_line_is_above_the_term(term):
    privacy = RowDivergence(term, fmpq(1, 3), 2)
    u0, v0 = privacy._tangent(fmpq(1))
    for p in (fmpq(n, 40) for n in range(40)):
        lines = (u * p + v * (1 - p) for u, v in privacy.lines)
        assert max(0, *lines) + u0 * p + v0 * (1 - p) <= term(p, 1 - p)


def test_a_class_that_is_not_convex_is_refused():
    given = ["between_rows(Dmax(A, B) + Dmax(B, A), K) <= 1"]
    with pytest.raises(verify.InputError, match="cannot impose"):
        verify.design("MI(P, K)", given, P=P)
    with pytest.raises(verify.InputError, match="cannot impose"):
        verify.constraints(cp.Variable((3, 3)), given)
