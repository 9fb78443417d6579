import math
import pickle
import random
from fractions import Fraction
from itertools import product

import by_hand
import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

import mechanisms
import verify
from verify import applications

BSC = [[0.8, 0.2], [0.2, 0.8]]


def test_reference_values_of_theta():
    assert applications.gaussian_delta(1, 1) == pytest.approx(0.1269367375, abs=1e-10)
    assert applications.gaussian_contraction("e", 6, 2) == pytest.approx(0.7876007414, abs=1e-10)
    assert applications.gaussian_contraction("1/e", 1) == applications.gaussian_delta(1, 1)
    assert applications.gaussian_delta(1, 0) == 0


@pytest.mark.parametrize(("eps", "sigma"), [(0, 1), (0.5, 0.2), (2, 3), (8, 4), (1e-3, 2000)])
def test_theta_agrees_with_dp_accounting(eps, sigma):
    peer = pytest.importorskip("dp_accounting.pld.privacy_loss_mechanism")
    theirs = peer.GaussianPrivacyLoss(sigma).get_delta_for_epsilon(eps)
    assert applications.gaussian_delta(eps, 1, sigma) == pytest.approx(theirs, rel=1e-8, abs=0)


def test_theta_survives_cancellation():
    found = applications.gaussian_delta(0, "1e-30", "1e30")
    assert found == pytest.approx(1e-60 / math.sqrt(2 * math.pi), rel=1e-14, abs=0)
    assert found.lower < found.upper == found


def test_a_delta_below_the_floats_keeps_its_digits():
    found = applications.gaussian_delta(100, 1)
    tail = stats.norm.logsf(99.5)
    expected = (tail + math.log(-math.expm1(100 + stats.norm.logsf(100.5) - tail))) / math.log(10)
    digits, exponent = str(found).split("e")
    assert math.log10(float(digits)) + int(exponent) == pytest.approx(expected, abs=1e-6)
    assert found > 0
    assert str(pickle.loads(pickle.dumps(found))) == str(found)


def test_reference_values_of_the_integral_bound():
    found = applications.integral_bound("chi2", BSC, [0.1, 0.9], [0.4, 0.6])
    values = found.truth, found.integral, found.dobrushin
    assert values == pytest.approx((0.131494, 0.200452, 0.225), abs=1e-6)


@pytest.mark.parametrize("name", ["KL", "chi2", "H2"])
def test_the_integral_is_the_divergence_for_the_identity(name):
    found = applications.integral_bound(name, np.eye(4), [1, 2, 3, 4], [5, 1, 3, 1])
    assert found.integral == pytest.approx(found.truth, rel=1e-14)


def test_the_integral_agrees_with_quadrature():
    rng = np.random.default_rng(3)
    rows, (p, q) = rng.dirichlet([2] * 4, 4), rng.dirichlet([3] * 4, 2)

    def integrand(g):
        sides = by_hand.hockey_stick(g, p, q) / g + by_hand.hockey_stick(g, q, p) / g**2
        return by_hand.least_delta(g, rows) * sides

    grid = np.linspace(1, max(*(p / q), *(q / p)), 400)
    expected = integrate.simpson([integrand(g) for g in grid], x=grid)
    found = applications.integral_bound("KL", rows, p, q)
    assert found.integral == pytest.approx(expected, rel=1e-3)
    assert found.truth < found.integral < found.dobrushin


def test_the_integral_is_finite_where_dobrushins_bound_is_not():
    found = applications.integral_bound("KL", BSC, [1, 0], [0, 1])
    assert found.truth <= found.integral < found.dobrushin == math.inf
    assert applications.integral_bound("KL", np.eye(2), [1, 0], [0, 1]).integral == math.inf


def test_reference_value_of_composition():
    assert applications.compose(1, 0.001, 30, 22) == pytest.approx(0.04925, abs=5e-6)
    assert applications.compose("log(3)", 0, 4, "log(81)") == 0


def test_composition_is_the_product_written_out():
    rng = random.Random(1)
    for _ in range(10):
        a, delta, gamma = rng.randint(1, 5), Fraction(rng.randint(0, 3), 10), rng.randint(1, 40)
        rows = list(mechanisms.quaternary(f"log({a})", delta))
        p, q = ([math.prod(word) for word in product(row, repeat=3)] for row in rows)
        truth = sum(max(x - gamma * y, 0) for x, y in zip(p, q, strict=True))
        found = applications.compose(f"log({a})", delta, 3, f"log({gamma})")
        assert truth <= Fraction(found) <= truth + 1e-15


def test_thousands_of_users_are_counted_by_types():
    found = applications.many_users(users=5000, eps=0.05, delta=1e-9, total_eps=25)
    assert found.lower == pytest.approx(found.upper, rel=1e-12, abs=0)
    assert 5e-6 < found.upper < found["kl"].sharp < found["tv"].sharp <= found["tv"].paper


def test_one_user_has_the_verifiers_constant():
    sharp = verify.worst_case("eta_KL(K)", "ldp(1, 0.1)")
    found = applications.many_users(users=1, eps=1, delta=0.1)
    assert found["kl"].sharp == pytest.approx(float(sharp))


def test_the_gaussian_inverses_are_rounded_up():
    eps, sigma = applications.gaussian_epsilon(1e-9, 2, 3), applications.gaussian_sigma(1, 1e-9, 2)
    for found in applications.gaussian_delta(eps, 2, 3), applications.gaussian_delta(1, 2, sigma):
        assert 1e-9 * (1 - 1e-5) < found <= 1e-9


@pytest.mark.parametrize(("rho", "delta"), [(0.5, 1e-5), (0.002, 1e-9), (3, 1e-3)])
def test_the_conversion_from_zcdp_is_just_above_the_optimal_one(rho, delta):
    optimal = float(verify.worst_case(f"Dmax(KP, KQ, {delta})", f"zcdp({rho})").lower)
    assert optimal * (1 - 1e-12) <= applications.zcdp_epsilon(delta, rho) < optimal * 1.001


@pytest.mark.parametrize(
    ("alpha", "rho", "delta"), [(3, 1, 1e-5), (1.5, 0.7, 1e-3), (2, 1e-3, 0.05)]
)
def test_the_conversion_from_one_order_is_between_the_optimal_one_and_mironovs(alpha, rho, delta):
    worst = verify.worst_case(f"Dmax(KP, KQ, {delta})", f"rdp({alpha}, {rho})")
    optimal = max(float(worst.lower), 0)
    found = applications.rdp_epsilon(delta, alpha, rho)
    assert optimal * (1 - 1e-12) <= found < rho + math.log(1 / delta) / (alpha - 1)
    assert (found == 0) == (optimal == 0)


def test_the_conversion_from_many_orders_takes_the_best():
    orders, levels = np.array([1.5, 2, 4, 8, 32]), [0.7, 1, 2, 4, math.inf]
    each = [applications.rdp_epsilon(1e-5, *pair) for pair in zip(orders, levels[:4], strict=False)]
    assert applications.rdp_epsilon(1e-5, orders, levels) == min(each) == each[2]
    assert applications.rdp_epsilon(1e-5, orders, pd.Series(levels, [4, 3, 1, 2, 0])) == each[2]


@pytest.mark.parametrize(
    ("alpha", "rho"),
    [
        (1, 1),
        (0.001, 1e-12),
        (2, -1),
        ([2, 3], [1]),
        ([], []),
        ([1, 2], [0, 1]),
        ([2, 3], [math.nan, 1]),
        (2, [1, 2]),
    ],
)
def test_a_bad_renyi_curve_is_refused(alpha, rho):
    with pytest.raises(verify.InputError, match=r"alpha|rho"):
        applications.rdp_epsilon(1e-5, alpha, rho)


@pytest.mark.parametrize("rho", ["1e-30", 1, "1e30"])
@pytest.mark.parametrize("delta", ["1e-900", 0.5, "1 - 1e-60"])
def test_the_conversion_from_zcdp_covers_gaussian_noise_at_the_limits(rho, delta):
    eps = applications.zcdp_epsilon(delta, rho)
    assert 0 <= eps <= (float(rho) + 2 * (2100 * float(rho)) ** 0.5) * (1 + 1e-12)
    if rho == 1:
        assert applications.gaussian_epsilon(delta, "sqrt(2)") <= eps
