"""A large given K is screened, and the answers are those of trying every pair of rows."""

import random
import tracemalloc
from fractions import Fraction
from itertools import combinations, permutations

import numpy as np
import pytest
from flint import fmpq

import verify
from verify.arithmetic import Interval, exp, maximum
from verify.model.channels import cascade, contraction, curve, mix
from verify.model.divergences import hockey_stick
from verify.model.information import information_term, mutual_information
from verify.model.leading_pairs import leading_pairs
from verify.model.renyi import max_ratio
from verify.model.smooth import kl_contraction, pair_kl_contraction


def scattered(seed, n=24, m=10):
    draw = random.Random(seed)
    rows = [[1, *(draw.choice([0, draw.randrange(99)]) for _ in range(m - 1))] for _ in range(n)]
    return [tuple(fmpq(x, sum(row)) for x in row) for row in rows]


def nearly_tied(seed, n=17):
    """Shifts of one row, of which one differs by far less than the screen can see."""
    row = [fmpq(2 * (y + 1), n * (n + 1)) for y in range(n)]
    rows = [row[x:] + row[:x] for x in range(n)]
    rows[seed][seed] += fmpq(1, 10**40)
    rows[seed][-1] -= fmpq(1, 10**40)
    return list(map(tuple, rows))


MATRICES = [scattered(0), scattered(1, 48, 8), nearly_tied(0), nearly_tied(9)]


@pytest.mark.parametrize("rows", MATRICES)
@pytest.mark.parametrize(("a", "b"), [(1, -1), (1, -(10**30)), (fmpq(-7, 3), fmpq(1, 9)), (-1, -1)])
def test_a_leading_pair_has_the_largest_sum(rows, a, b):
    def value(i, j):
        return sum(max(a * p + b * q, 0) for p, q in zip(rows[i], rows[j], strict=True))

    every, kept = list(permutations(range(len(rows)), 2)), leading_pairs(a, b, rows)
    assert max(value(*pair) for pair in kept) == max(value(*pair) for pair in every)
    assert len(kept) < len(every) / 4


@pytest.mark.parametrize("rows", MATRICES)
def test_coefficients_agree_with_every_pair(rows):
    gamma, t, pairs = fmpq(11, 10), fmpq(2, 3), list(permutations(rows, 2))
    assert contraction(gamma, rows) == max(hockey_stick(gamma, p, q) for p, q in pairs)
    assert curve(gamma, t, rows) == max(hockey_stick(gamma, mix(t, p, q), q) for p, q in pairs)


def test_an_irrational_gamma():
    rows, gamma = scattered(2), exp(fmpq(1, 3))
    every = maximum(*(hockey_stick(gamma, p, q) for p, q in permutations(rows, 2)))
    assert contraction(gamma, rows) == every


@pytest.mark.parametrize("rows", [scattered(3, 10, 6), scattered(4, 12, 3), nearly_tied(2, 9)])
def test_the_kl_coefficient_agrees_with_every_pair(rows):
    every = Interval.of(maximum(*(pair_kl_contraction(p, q) for p, q in combinations(rows, 2))))
    found = Interval.of(kl_contraction(rows))
    assert found.low <= every.high
    assert every.low <= found.high
    assert found.high - found.low < fmpq(1, 10**20)


@pytest.mark.parametrize("objective", ["E(1.2, KP, KQ)", "E(1.2, KQ, KP)"])
def test_a_worst_case_agrees_with_the_audit(objective):
    K = verify.Mechanism(scattered(5))
    limit = objective.replace("K", "") + " <= 1/2"
    found = verify.worst_case(objective, [limit], K=K)
    assert found.lower == found.upper == K.curve(Fraction(6, 5), "1/2").lower


def test_a_claim_is_settled_on_both_sides_of_the_coefficient():
    K = verify.Mechanism([[x / 2 + fmpq(1, 20) for x in row] for row in scattered(6)])
    claim, eta = "TV(KP, KQ) <= r * TV(P, Q)", K.contraction("TV").lower
    assert verify.check(claim, K=K, r=eta).verdict == "proved"
    assert verify.check(claim, K=K, r=eta - Fraction(1, 10**30)).verdict == "refuted"


def test_a_matrix_past_the_limit_is_refused():
    with pytest.raises(verify.InputError, match=r"360,000 entries.*verify audit"):
        verify.worst_case("eta_TV(K)", K=np.full((600, 600), 1 / 600))


def test_the_kl_coefficient_of_a_long_matrix_is_refused():
    with pytest.raises(verify.InputError, match=r"eta_KL.*limit"):
        verify.worst_case("eta_KL(K)", K=scattered(7, 12000, 2))


def test_memory_follows_the_size_of_a_tall_matrix():
    rows = [(fmpq(x, 20_000), 1 - fmpq(x, 20_000)) for x in range(4_000, 12_000)]
    tracemalloc.start()
    value, peak = contraction(2, rows), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert value == fmpq(11_999 - 2 * 4_000, 20_000)
    assert peak < 64 << 20  # a number for each pair would take 512 MB


def test_the_information_of_a_large_matrix_is_enclosed():
    rows = scattered(0, n=60, m=50)
    prior = [fmpq(x, 30 * 59) for x in range(60)]
    exact = sum(information_term(prior, column) for column in zip(*rows, strict=True))
    enclosed = mutual_information(prior, rows)
    assert enclosed.low < exact < enclosed.high < enclosed.low + fmpq(1, 10**30)


def test_the_capacity_of_a_large_matrix_in_a_statement_is_that_of_the_mechanism():
    matrix = np.random.default_rng(0).dirichlet(np.ones(50), 50)
    found, measured = verify.worst_case("MI(P, K)", K=matrix), verify.Mechanism(matrix).capacity()
    assert (
        measured.lower
        <= found.lower
        <= found.upper
        <= found.lower + 1e-12
        <= measured.upper + 1e-12
    )
    assert verify.recheck(found.certificate).valid


def test_a_large_cascade_is_the_product_of_its_stages():
    first, second = scattered(0, n=5, m=20), scattered(1, n=20, m=7)
    expected = np.array(first, dtype=object) @ np.array(second, dtype=object)
    assert list(map(list, cascade([first, second]))) == expected.tolist()


def test_the_largest_ratio_of_many_letters_is_that_over_events():
    p, q = scattered(2, n=2, m=30)
    mixed = mix(fmpq(1, 3), p, q)
    assert max_ratio(p, mixed) == max_ratio(p, mixed, fmpq(0)) > 1
