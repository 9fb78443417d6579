"""Each named mechanism against its claimed eps, its definition, and its own samples."""

from collections import Counter
from fractions import Fraction as F
from itertools import combinations, pairwise, permutations

import numpy as np
import pytest
from by_hand import least_delta

import mechanisms
import verify

SCORES = [[2, 1, 0], [0, 2, 1], [0.5, 0, 2]]
TIGHT = {
    "symmetric unary": lambda eps: mechanisms.symmetric_unary_encoding(4, eps),
    "optimised unary": lambda eps: mechanisms.optimised_unary_encoding(4, eps),
    "rappor": lambda eps: mechanisms.rappor(5, eps, bits=6),
    "subset selection": lambda eps: mechanisms.subset_selection(6, eps, 2),
    "hadamard": lambda eps: mechanisms.hadamard_response(5, eps),
    "local hashing": lambda eps: mechanisms.local_hashing(5, eps, 3),
    "randomized response": lambda eps: mechanisms.randomized_response(4, eps),
}
ALL = TIGHT | {
    "geometric": lambda eps: mechanisms.truncated_geometric(5, eps),
    "exponential": lambda eps: mechanisms.exponential(SCORES, eps),
    "erasure": lambda eps: mechanisms.erasure(3, "1/4"),
}
E_BELOW, E_ABOVE = F(27182818284590452353, 10**19), F(27182818284590452354, 10**19)


def worst_ratio(row_pairs):
    return max(x / y for p, q in row_pairs for x, y in zip(p, q, strict=True))


@pytest.mark.parametrize("name", TIGHT)
def test_eps_is_exactly_the_claimed_one(name):
    assert worst_ratio(permutations(TIGHT[name]("log(16)"), 2)) == 16
    assert E_BELOW < worst_ratio(permutations(TIGHT[name](1), 2)) < E_ABOVE
    assert worst_ratio(permutations(TIGHT[name](0), 2)) == 1


@pytest.mark.parametrize("name", [*TIGHT, "exponential"])
@pytest.mark.parametrize("eps", [1e-5, 0.7, F(3, 2), np.float64(3)])
def test_an_irrational_level_is_never_exceeded(name, eps):
    assert verify.audit(ALL[name](eps), eps=eps).verdict == "proved"


@pytest.mark.parametrize("name", ALL)
def test_samples_follow_the_rows(name):
    mechanism, draws = ALL[name](1), 20_000
    seen = Counter(mechanism.sample(1, np.random.default_rng(0), draws).tolist())
    assert set(seen) <= set(mechanism.outputs)
    rates = np.array([seen[y] / draws for y in mechanism.outputs])
    assert np.abs(rates - np.asarray(mechanism)[1]).max() < 0.015


def test_geometric_is_private_between_neighbours_only():
    rows = list(mechanisms.truncated_geometric(4, "log(2)"))
    assert rows[1] == (F(1, 3), F(1, 3), F(1, 6), F(1, 6))
    assert worst_ratio([*pairwise(rows), *pairwise(rows[::-1])]) == 2
    assert worst_ratio(permutations(rows, 2)) == 8
    rounded = list(mechanisms.truncated_geometric(4, 1))
    assert E_BELOW - F(1, 10**18) < worst_ratio(pairwise(rounded)) < E_ABOVE


def test_exponential_halves_eps():
    weights = np.exp(np.array(SCORES) * 3 / (2 * 2))
    expected = weights / weights.sum(axis=1, keepdims=True)
    assert np.allclose(mechanisms.exponential(SCORES, 3), expected, rtol=1e-13, atol=0)
    assert np.allclose(mechanisms.exponential(SCORES, 6, 4), expected, rtol=1e-13, atol=0)


def test_erasure_leaks_only_delta():
    assert least_delta(1, list(mechanisms.erasure(3, "1/8"))) == F(1, 8)


def test_unary_outputs_are_labelled_by_their_bits():
    mechanism = mechanisms.optimised_unary_encoding(3, "log(3)")
    assert mechanism[0][mechanism.outputs.index((1, 0, 0))] == F(1, 2) * F(3, 4) ** 2
    assert mechanism[1][mechanism.outputs.index((1, 0, 0))] == F(1, 4) * F(1, 2) * F(3, 4)


def test_rappor_takes_f():
    assert worst_ratio(permutations(mechanisms.rappor(4, f=0.5, hashes=1), 2)) == 9


def test_local_hashes_collide_once_in_g():
    rows = list(mechanisms.local_hashing(6, "log(3)"))
    for p, q in combinations(rows, 2):
        top = max(p)
        assert 4 * sum(x == y == top for x, y in zip(p, q, strict=True)) == p.count(top)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: mechanisms.symmetric_unary_encoding(4097, 1), "k = 4097"),
        (lambda: mechanisms.symmetric_unary_encoding(3, -1), "eps = -1 "),
        (lambda: mechanisms.subset_selection(4096, 1), "over 10"),
        (lambda: mechanisms.local_hashing(1000, 3), "the limit is"),
        (lambda: mechanisms.rappor(3), "exactly one"),
        (lambda: mechanisms.exponential([[1, 2], [1]], 1), "must be a table"),
        (lambda: mechanisms.exponential(SCORES, 1, 0), "must be positive"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(verify.InputError, match=message):
        call()
