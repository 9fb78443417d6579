"""The screens in floats never drop the worst pair, by either kernel."""

import math
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from scipy.linalg import circulant

import mechanisms
import verify
from verify import Mechanism
from verify.model.matrices import overlaps, screen


def normalised(weights):
    return weights / weights.sum(axis=1, keepdims=True)


def shapes(rng):
    tied = circulant(rng.random(130) + 0.1)
    nudged = tied.copy()
    nudged[77] *= 1 + 1e-7 * rng.standard_normal(130)
    distance = np.subtract.outer(np.arange(140), np.arange(140)) ** 2.0
    return {
        "random": rng.random((150, 101)),
        "heavy": rng.gamma(0.05, size=(133, 90)),
        "sparse": rng.random((120, 99)) * (rng.random((120, 99)) < 0.9),
        "circulant": circulant(rng.permutation([1.0] * 64 + [3.0] * 60 + [4.0, 0.0])),
        "tied": tied,
        "nearly tied": nudged,
        "tall": rng.random((700, 3)),
        "repeats": rng.random((7, 30))[rng.integers(7, size=400)],
        "close": 1 + 1e-6 * rng.random((140, 80)),
        "gaussian": np.exp(-distance / 27),
    }


MATRICES = {name: normalised(x) for name, x in shapes(np.random.default_rng(0)).items()}


def delta_by_loops(matrix, gamma):
    return max(np.maximum(p - gamma * matrix, 0).sum(axis=1).max() for p in matrix)


@pytest.fixture(params=["numba", "plain"])
def kernel(request, monkeypatch):
    monkeypatch.setattr(overlaps, "_WORTH_LOADING", 0)
    monkeypatch.setattr(overlaps, "_WORTH_THREADS", 0)
    if request.param == "numba":
        pytest.importorskip("numba")
    else:
        monkeypatch.setattr(overlaps, "find_spec", lambda name: None)


@pytest.mark.usefixtures("kernel")
@pytest.mark.parametrize("name", MATRICES)
def test_delta_and_epsilon_enclose_plain_loops(name):
    matrix = MATRICES[name]
    K = Mechanism(matrix)
    for eps in (0, 1e-7, 1, 6):
        found, expected = K.delta(eps), delta_by_loops(matrix, math.exp(eps))
        assert found.lower - 1e-15 <= expected <= found.upper + 1e-15
        assert found.upper - found.lower < 1e-11
        p, q = (matrix[x, list(found.event)].sum() for x in found.pair)
        assert p - math.exp(eps) * q == pytest.approx(expected, abs=1e-11)
    for delta in (0, 1e-8, 0.2):
        found = K.epsilon(delta)
        if found.lower == math.inf:
            p, q = (matrix[x, list(found.event)].sum() for x in found.pair)
            assert (p > delta, q) == (True, 0)
        elif found.upper < 700:
            assert float(found) == pytest.approx(float(found.lower), abs=1e-7)
            assert delta_by_loops(matrix, math.exp(found.upper)) <= delta + 1e-14
            assert found.lower == 0 or delta_by_loops(matrix, math.exp(found.lower - 1e-9)) > delta


def test_a_tiny_delta_keeps_its_digits():
    matrix = np.column_stack([MATRICES["close"], np.zeros(140)])
    matrix[99, -1] = 1e-40
    found = Mechanism(matrix).delta(1)
    assert float(found) == pytest.approx(1e-40, rel=1e-10, abs=0)
    assert (found.pair[0], found.event) == (99, (80,))


def test_an_exact_difference_that_floats_cannot_see_is_found():
    rows = [list(row) for row in mechanisms.randomized_response(120, "log(3)")]
    rows[61][61] += Fraction(1, 10**40)
    rows[61][5] -= Fraction(1, 10**40)
    K = Mechanism(rows)
    assert K.contraction("TV").lower == Fraction(2, 122) + Fraction(1, 10**40)
    found = K.delta("log(3)")
    assert (found.lower, found.upper, found.pair) == (*[Fraction(3, 10**40)] * 2, (5, 61))
    assert K.epsilon().pair == (5, 61)


def test_values_next_to_one_are_told_apart():
    weights = [[Fraction(1, 1000 ** abs(x - y)) for y in range(24)] for x in range(24)]
    rows = [[w / sum(row) for w in row] for row in weights]
    found = Mechanism(rows).contraction("TV")
    assert (1 - found.lower, set(found.pair)) == (sum(map(min, rows[0], rows[-1])), {0, 23})


def test_a_flat_stretch_of_the_profile_is_settled_exactly():
    erasure = np.column_stack([np.eye(70) / 8, np.full(70, 7 / 8)]).tolist()
    assert Mechanism(erasure).epsilon("1/8").upper == 0
    assert Mechanism(erasure).epsilon("1/8 - 1e-30").lower == math.inf


def test_a_circulant_has_the_measures_of_its_rows_in_any_order():
    weights = circulant(np.random.default_rng(3).integers(1, 50, 20)).tolist()
    rows = [[Fraction(w, sum(row)) for w in row] for row in weights]
    K, L = Mechanism(rows), Mechanism(rows[::-1])
    assert (K.table.representatives is None, L.table.representatives is None) == (False, True)
    assert K.profile().corners == L.profile().corners
    assert K.epsilon("1/10").exact == L.epsilon("1/10").exact
    assert float(K.contraction("KL")) == float(L.contraction("KL"))


def test_ties_past_the_budget_are_enclosed_and_still_decided(monkeypatch):
    monkeypatch.setattr("verify.model.matrices.hockey_stick.EXACT_BUDGET", 1000)
    K, delta = Mechanism(mechanisms.randomized_response(40, "log(3)").rows[::-1]), Fraction(1, 42)
    assert K.delta("log(2)").lower == delta < K.delta("log(2)").upper
    assert verify.audit(K, "log(2)", delta).verdict == "proved"
    assert verify.audit(K, "log(2)", delta - Fraction(1, 10**30)).verdict == "refuted"


def test_the_least_eps_of_tied_rows_takes_two_passes(monkeypatch):
    letters, passes, survivors = np.arange(512), [], screen.Screen.survivors
    row = np.random.default_rng(0).dirichlet(np.full(512, 2))
    matrix = row[letters[:, None] ^ letters]

    def counted(self, gamma, enough, most, probe):
        passes.append(not probe)
        return survivors(self, gamma, enough, most, probe)

    monkeypatch.setattr(screen.Screen, "survivors", counted)
    monkeypatch.setattr("verify.model.matrices.hockey_stick.FLOAT_BUDGET", 1 << 16)
    eps = float(Mechanism(matrix).epsilon(1e-3).upper)
    delta = np.maximum(matrix - math.exp(eps) * row, 0).sum(axis=1).max()
    assert delta == pytest.approx(1e-3, rel=1e-7)
    assert sum(passes) == 2


def test_column_measures_enclose_numpy():
    matrix = MATRICES["heavy"]
    K, top, c = Mechanism(matrix), matrix.max(axis=0), 1 / 500
    least = c * matrix.sum(axis=0) + (1 - 133 * c) * matrix.min(axis=0)
    for found, expected in [
        (K.pml(c=c), np.log(top / least).max()),
        (K.pml(prior=np.ones(133) / 133), np.log(top / matrix.mean(axis=0)).max()),
        (K.maximal_leakage(), np.log(top.sum())),
        (K.doeblin(), matrix.min(axis=0).sum()),
    ]:
        assert found.lower <= expected <= found.upper <= expected * (1 + 1e-11)


def test_a_small_audit_loads_nothing_heavy():
    script = (
        "import sys, verify; repr(verify.audit([[0.7, 0.3], [0.2, 0.8]], eps=2));"
        "print({'numba', 'scipy', 'cvxpy', 'sympy', 'z3'} & sys.modules.keys())"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout.strip() == "set()"
