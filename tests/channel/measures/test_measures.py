"""Every measure against the definitions, on matrices with zeros, ties and tiny entries."""

import math
from fractions import Fraction
from itertools import product

import by_hand
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar

import mechanisms
from verify import InputError, Mechanism

WEIGHTS = st.sampled_from([0, 1, 1, 2, 3, 7, 10**20, 10**20 + 1, 10**400])


@st.composite
def matrices(draw, weights=WEIGHTS):
    row = st.lists(weights, min_size=(m := draw(st.integers(1, 4))), max_size=m).filter(any)
    rows = draw(st.lists(row, min_size=1, max_size=5))
    return [[Fraction(w, sum(row)) for w in row] for row in rows]


def mass(matrix, x, event):
    return sum(matrix[x][y] for y in event)


def least_ratio(delta, matrix):
    events = [np.flatnonzero(e) for e in product([0, 1], repeat=len(matrix[0]))]
    masses = [
        (sum(p[y] for y in e), sum(q[y] for y in e)) for p in matrix for q in matrix for e in events
    ]
    return max([1] + [(p - delta) / q if q else math.inf for p, q in masses if p > delta])


def is_log_of(measure, ratio):
    return measure.exact == ("inf" if ratio == math.inf else f"log({ratio})" if ratio != 1 else "0")


@given(matrices(), st.sampled_from([1, 2, Fraction(7, 3), 10**20, 10**400]))
def test_delta_is_exact_and_its_event_reaches_it(matrix, a):
    found = Mechanism(matrix).delta(f"log({a})")
    assert found.lower == found.upper == by_hand.least_delta(a, matrix)
    first, second = (mass(matrix, x, found.event) for x in found.pair)
    assert first - a * second == found.lower


@given(matrices(), st.sampled_from([0, Fraction(1, 10**30), Fraction(1, 7), Fraction(1, 2), 1]))
def test_epsilon_is_exact(matrix, delta):
    assert is_log_of(Mechanism(matrix).epsilon(delta), least_ratio(delta, matrix))


@given(matrices(), st.sampled_from([1, 2, 10**400]))
def test_pml_leakage_and_doeblin_are_exact(matrix, share):
    K, c = Mechanism(matrix), Fraction(1, share * len(matrix))
    columns = list(zip(*matrix, strict=True))
    assert is_log_of(K.pml(c=c), by_hand.pml_ratio(c, matrix))
    assert is_log_of(K.maximal_leakage(), sum(map(max, columns)))
    assert K.doeblin().lower == sum(map(min, columns))
    if share == 1:
        assert K.pml(prior=[1] * len(matrix)).exact == K.pml(c=c).exact


@given(matrices(), st.fractions(1, 4, max_denominator=5), st.fractions(0, 1, max_denominator=5))
def test_curve_is_the_worst_mixture_of_two_rows(matrix, gamma, t):
    mixed = ((by_hand.push([t, 1 - t], [p, q]), q) for p in matrix for q in matrix)
    expected = max(by_hand.hockey_stick(gamma, p, q) for p, q in mixed)
    assert Mechanism(matrix).curve(gamma, t).lower == expected


def test_gamma_below_one_is_a_ratio_of_its_own_divergences():
    K, gamma = Mechanism([["1/2", "1/3", "1/6"], ["1/9", "1/9", "7/9"]]), Fraction(1, 2)
    found = K.contraction(gamma)
    p, q = (mass(list(K), x, found.event) for x in found.pair)
    assert found.lower == (p - gamma * q - (1 - gamma)) / gamma == K.contraction(2).lower


def kl_by_search(matrix):
    def loss(beta, p, q):
        mixed = beta * p + (1 - beta) * q
        return -beta * (1 - beta) * ((p - q)[mixed > 0] ** 2 / mixed[mixed > 0]).sum()

    options = {"bounds": (0, 1), "method": "bounded", "options": {"xatol": 1e-10}}
    pairs = ((p, q) for i, p in enumerate(matrix) for q in matrix[: i + 1])
    return max(-minimize_scalar(loss, args=pair, **options).fun for pair in pairs)


@given(matrices(st.integers(0, 9)))
@settings(max_examples=40)
def test_kl_contraction_agrees_with_a_scalar_search(matrix):
    found = Mechanism(matrix).contraction("KL")
    assert found.upper - found.lower < 1e-20
    assert float(found) == pytest.approx(kl_by_search(np.array(matrix, dtype=float)), abs=1e-7)


@pytest.mark.parametrize("concentration", [0.02, 1, 1000])
def test_kl_contraction_of_a_wide_float_matrix(concentration):
    matrix = np.random.default_rng(1).dirichlet([concentration] * 400, 14)
    found = Mechanism(matrix).contraction("H2")
    assert found.upper - found.lower < 1e-11
    assert float(found) == pytest.approx(kl_by_search(matrix), abs=1e-7)


@given(matrices(st.integers(0, 9)))
@settings(max_examples=40)
def test_profile_is_the_whole_curve_and_tradeoff_its_dual(matrix):
    K = Mechanism(matrix)
    profile, curve = K.profile(), K.tradeoff()
    assert profile.gap == 0
    for a in [1, Fraction(11, 10), 2, Fraction(7, 2), 9, 1000]:
        delta = by_hand.least_delta(a, matrix)
        assert profile(math.log(a)) == pytest.approx(float(delta), abs=1e-12)
        assert max(1 - curve.beta - float(a) * curve.alpha) == pytest.approx(
            float(delta), abs=1e-12
        )


@pytest.mark.parametrize("outputs", [6, 3000])
def test_profiles_agree_with_dp_accounting(outputs):
    pld = pytest.importorskip("dp_accounting.pld.privacy_loss_distribution")
    matrix = np.random.default_rng(2).dirichlet([1] * outputs, 2)
    logs = [dict(enumerate(np.log(row))) for row in matrix]
    peer = pld.from_two_probability_mass_functions(*logs, symmetric=False)
    K = Mechanism(matrix)
    profile = K.profile()
    assert profile.delta == pytest.approx(peer.get_delta_for_epsilon(profile.eps), abs=1e-4)
    assert float(K.epsilon(0.01)) == pytest.approx(peer.get_epsilon_for_delta(0.01), abs=2e-4)


def test_an_irrational_gamma_keeps_an_exact_formula():
    found = mechanisms.randomized_response(3, "log(4)").delta(1)
    assert found.exact == "2/3 - 1/6*exp(1)"
    assert 0 < found.upper - found.lower < 1e-60


def test_neighbours_limit_the_pairs():
    K = Mechanism([["4/5", "1/5"], ["3/5", "2/5"], ["1/5", "4/5"]], inputs=["00", "01", "11"])
    assert K.epsilon().exact == "log(4)"
    for relation in ("adjacent", "hamming", [("00", "01"), ("11", "01")], lambda x, z: x == "01"):
        found = K.epsilon(neighbours=relation)
        assert (found.exact, found.pair, found.event) == ("log(3)", ("01", "11"), (0,))
    assert K.delta(0, neighbours=[("01", "00")]).lower == Fraction(1, 5)
    assert K.profile(neighbours="adjacent").corners[-1] == (3, 0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda K: K.delta(-1), "0 <= eps"),
        (lambda K: K.delta(math.nan), "finite"),
        (lambda K: K.delta(10**9), "limits"),
        (lambda K: K.epsilon(2), "delta <= 1"),
        (lambda K: K.pml(c=0.6), "c <= 1/2"),
        (lambda K: K.pml(), "exactly one"),
        (lambda K: K.pml(prior=[1, 2, 3]), "3 entries"),
        (lambda K: K.contraction("kl"), "'KL'"),
        (lambda K: K.curve(0.5, 0.5), "1 <= gamma"),
        (lambda K: K.delta(1, neighbours=[]), "no two inputs"),
        (lambda K: K.delta(1, neighbours=[(0, 5)]), "no input 5"),
        (lambda K: K.cascade([[1]]), "sizes disagree"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call(mechanisms.bsc("1/4"))


def test_combinations_stay_exact():
    K, L = mechanisms.bsc("1/4"), mechanisms.bsc("1/3")
    assert list(K @ L) == list(mechanisms.bsc("5/12"))
    assert list(K.mixture(L, "1/4")) == list(mechanisms.bsc("5/16"))
    assert K.joint(L).epsilon().exact == K.product(L).epsilon().exact == "log(6)"
    assert K.product(L).epsilon(neighbours="hamming").exact == "log(3)"
    assert K.product(L).inputs[1] == (0, 1)


def test_combinations_match_labels_and_keep_rounding():
    K = Mechanism([[0.9, 0.1], [0.2, 0.8]], outputs=["yes", "no"])
    relabel = Mechanism([[1, 0], [0, 1]], inputs=["no", "yes"], outputs=["N", "Y"])
    assert np.asarray(K @ relabel).tolist() == [[0.1, 0.9], [0.8, 0.2]]
    erased = K.mixture(Mechanism([[1], [1]], outputs=["?"]), 0.5)
    assert (erased.outputs, erased.is_exact) == (("yes", "no", "?"), False)
    assert float(erased.contraction("TV")) == pytest.approx(0.35)
    rare = Mechanism([[1e-200, 1.0], [0.5, 0.5]])
    assert np.asarray(rare.joint(rare)).all()
