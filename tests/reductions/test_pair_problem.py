"""The pair problem, against reference values, a grid, random pairs and forged multipliers."""

import copy
import random
from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.special import rel_entr

import verify
from verify.arithmetic import INF
from verify.language.classes import template
from verify.language.evaluate import Scope
from verify.language.syntax import ONE, P, Q
from verify.reductions.pair_problem import ratio_range
from verify.reductions.pair_problem.reading import affine

TERMS = {
    "TV({}, {})": lambda p, q: np.maximum(p - q, 0),
    "E(2, {}, {})": lambda p, q: np.maximum(p - 2 * q, 0),
    "KL({}, {})": rel_entr,
    "chi2({}, {})": lambda p, q: (p - q) ** 2 / q,
    "H2({}, {})": lambda p, q: (np.sqrt(p) - np.sqrt(q)) ** 2,
    "JS({}, {})": lambda p, q: (rel_entr(p, (p + q) / 2) + rel_entr(q, (p + q) / 2)) / 2,
    "Df((x - 1)^2/(x + 1), {}, {})": lambda p, q: (p - q) ** 2 / (p + q),
}
SIDES = {"P": 1, "Q": 0, "0.3*P + 0.7*Q": 0.3}


@pytest.mark.parametrize(
    ("objective", "given", "value"),
    [
        ("TV(P, Q)", ["KL(P, Q) <= 0.5", "KL(Q, P) <= 0.3"], 0.380697),
        ("-KL(P, Q)", ["TV(P, Q) >= 1/2"], -0.532298),
        ("-KL(P, Q)", ["TV(P, Q) == 1/2"], -0.532298),
        ("E(2, P, Q)", ["Renyi(2, P, Q) <= 0.5", "Renyi(4, P, Q) <= 0.8"], 0.137573),
        ("JS(P, Q)", ["H2(P, Q) <= 0.3", "chi2(P, Q) <= 0.8"], 0.140102),
        ("Dmax(P, Q, 1e-5)", ["Renyi(3, P, Q) <= 1"], 5.728992),
        ("Dmax(KP, KQ, 1e-5)", ["rdp(3, 1)"], 5.728992),
        ("eta_TV(K)", ["rdp(2, 1)"], 0.548169),
        ("TV(KP, KQ)", ["rdp(2, 1)", "TV(P, Q) <= 1/4"], 0.548169 / 4),
        ("E(1.1, 0.1*P + 0.9*Q, Q)", ["E(2, P, Q) <= 0.01"], 0.001),
        ("TV(R, S)", ["Df(abs(x - 1)^3, R, S) <= 0.008"], 0.1),
        ("TV(P, Q)", ["chi2(P, Q) + chi2(Q, P) <= 8/3"], 0.5),
    ],
)
def test_reference_values(objective, given, value):
    found = verify.worst_case(objective, given)
    assert found.upper - found.lower < 1e-30
    assert float(found) == pytest.approx(value, abs=1e-6)
    assert verify.recheck(found.certificate).valid


def random_divergence(rng):
    text, (first, second) = rng.choice(list(TERMS)), rng.sample(list(SIDES), 2)
    masses = lambda p, q: (SIDES[x] * p + (1 - SIDES[x]) * q for x in (first, second))  # noqa: E731
    return text.format(first, second), lambda p, q: TERMS[text](*masses(p, q))


def random_problem(seed):
    """An objective, limits that a random pair meets, and the optimum on a grid of ratios."""
    rng, ratios = random.Random(seed), np.exp(np.linspace(-3, 3, 3001))
    p, q = (np.array([rng.uniform(1, 4) for _ in range(3)]) for _ in range(2))
    given, rows, ends = ["Dmax(P, Q) <= 3", "Dmax(Q, P) <= 3"], [], []
    for sign in [1, *rng.choices([1, 1, -1], k=rng.randrange(3))]:
        text, term = random_divergence(rng)
        bound = round(term(p / p.sum(), q / q.sum()).sum() * 1.3**sign + sign * 1e-3, 5)
        given.append(f"{text} {'<=' if sign > 0 else '>='} {bound:.5f}")
        rows.append(sign * term(ratios, 1.0))
        ends.append(sign * bound)
    (text, term), sign = random_divergence(rng), rng.choice([1, 1, -1])
    best = linprog(-sign * term(ratios, 1.0), rows, ends, [ratios, ratios**0], [1, 1])
    return "-" * (sign < 0) + text, given, -best.fun


@pytest.mark.parametrize("seed", range(20))
def test_against_a_grid(seed):
    objective, given, on_the_grid = random_problem(seed)
    found = verify.worst_case(objective, given)
    assert on_the_grid - 1e-6 <= found.upper
    assert found.lower == pytest.approx(on_the_grid, abs=1e-3)
    assert found.upper - found.lower < 1e-9


@pytest.mark.parametrize("seed", range(6))
def test_no_multipliers_prove_less_than_a_witness_reaches(seed):
    rng, found = random.Random(seed), verify.worst_case(*random_problem(seed)[:2])
    for _ in range(15):
        forged = copy.deepcopy(found.certificate)
        forged["upper"] = str(found.lower - Fraction(1, 10**14))
        for tables in forged["points"][0]["multipliers"].values():
            for key in (key for key in tables[-1] if rng.random() < 0.6):
                change = Fraction(rng.randint(-9, 5), 10 ** rng.randrange(14))
                tables[-1][key] = str(Fraction(tables[-1][key]) + change)
        assert not verify.recheck(forged).valid


@pytest.mark.parametrize("extra", [{"KL(P, Q) <= 1/2": "-1"}, {"KL(Q, P) <= 0": "1"}])
def test_a_multiplier_needs_a_limit_and_the_right_sign(extra):
    forged = verify.worst_case("TV(P, Q)", "KL(P, Q) <= 1/2").certificate
    forged["points"][0]["multipliers"]["TV(P, Q)"][-1] |= extra
    assert not verify.recheck(forged).valid


def test_the_outputs_inherit_no_lower_limit():
    """A blind mechanism makes the outputs equal, however far apart the inputs are."""
    assert verify.worst_case("-KL(KP, KQ)", "TV(P, Q) >= 1/2", seconds=0.3).upper == 0


def test_a_certificate_with_the_lemma_binary_test_gets_new_multipliers():
    old = verify.worst_case("TV(KP, KQ)", ["ldp(1, 0)", "H2(P, Q) <= 1/4"]).certificate
    old["lemmas"] = ["binary-test", "one-event"]
    old["upper"] = str(Fraction(old["upper"]) * (1 + Fraction(1, 10**44)))
    del old["points"][0]["multipliers"]["TV(KP, KQ)"][::2]
    assert verify.recheck(old).valid
    assert not verify.recheck(old | {"upper": "0.2237"}).valid


@pytest.mark.parametrize("limit", ["KL(P, Q) <= 0", "JS(P, Q) <= 0"])
def test_equal_distributions_leave_no_room(limit):
    assert verify.worst_case("TV(P, Q)", limit).upper == 0


def test_curvatures_that_nearly_cancel_are_told_apart():
    """JS and H2/2 agree to the third order at equal masses."""
    found = verify.worst_case("JS(P, Q)", "H2(P, Q) <= 1/10^9")
    assert found.upper - found.lower < 1e-50


def test_a_renyi_term_is_the_same_from_either_side():
    found = verify.worst_case("Renyi(1/4, P, Q)", "Renyi(3/4, Q, P) <= 3")
    assert 0 <= found.upper - 1 < 1e-20


@pytest.mark.parametrize(
    ("objective", "given", "reached"),
    [
        # Disjoint distributions meet it, with both sides infinite.
        ("TV(P, Q)", ["chi2(P, Q) <= KL(P, Q) + 1/10"], 1),
        # The rows of K are not bound by the inputs that a statement gives.
        ("between_rows(KL(A, B), K)", ["ldp(1, 0)", "P == [1/2, 1/2]", "Q == [1/2, 1/2]"], 0.462),
        # The smallest alphabet has the loosest limit.
        ("TV(P, Q)", ["chi2(P, Q) + chi2(Q, P) <= 16/3/inputs", "inputs <= 4"], 0.5),
    ],
)
def test_an_upper_bound_covers_every_instance(objective, given, reached):
    assert verify.worst_case(objective, given).upper >= reached


def test_a_limit_may_compare_divergences_of_which_one_is_finite():
    found = verify.worst_case("TV(P, Q)", ["chi2(P, Q) <= TV(P, Q)"])
    assert float(found.upper) == pytest.approx(1 / 4)


def test_a_least_mass_of_a_row_is_not_said_of_continuous_outputs():
    claim, limit = "TV(KP, KQ) <= 1/2", "between_rows(KL(A, B), K) <= 1/2"
    assert "continuous" in verify.check(claim, limit).scope
    assert "continuous" not in verify.check(claim, [limit, "between_rows(minp(A), K) >= 1/4"]).scope


def test_a_witness_may_have_a_mass_that_floats_barely_hold():
    assert verify.worst_case("-TV(P, Q)", "KL(P, Q) >= 5", seconds=2).lower > -1e-9


def test_a_divergence_too_large_for_a_fraction_has_no_bound_by_its_range():
    assert ratio_range.bound(affine(template("Renyi(10^21, P, Q)")), (P, Q), ONE, Scope({})) == INF


@pytest.mark.parametrize("guarantee", ["gdp(1)", "bounded_range(1)"])
def test_a_family_covers_continuous_outputs(guarantee):
    assert "continuous outputs too" in repr(verify.worst_case("eta_TV(K)", guarantee))


@pytest.mark.parametrize(("rho", "delta"), [(0.00112, 1e-6), (0.0118, 1e-9)])
def test_a_small_rho_is_converted_a_little_better_than_by_canonne_kamath_and_steinke(rho, delta):
    found = verify.worst_case(f"Dmax(KP, KQ, {delta})", f"zcdp({rho})")
    orders = np.geomspace(2, 500, 100_000)
    formula = rho * orders + np.log1p(-1 / orders) - np.log(delta * orders) / (orders - 1)
    assert found.is_closed
    assert 0.9999 * formula.min() < float(found.upper) < formula.min() * (1 + 1e-7)


def test_a_small_mu_is_converted_as_gaussian_noise_is():
    found = verify.worst_case("Dmax(KP, KQ, 1e-9)", "gdp(0.0015)")
    assert found.is_closed
    assert float(found.upper) == pytest.approx(verify.applications.gaussian_epsilon(1e-9, 0.0015))
    assert verify.worst_case("Dmax(KP, KQ, 1e-3)", "gdp(0.0015)").is_closed  # below 0
