"""The bounds on a factored law, against its matrix, against binomial sums and against a peer."""

import math
import random
from fractions import Fraction as F
from itertools import permutations, product

import numpy as np
import pytest
from flint import fmpq
from scipy.stats import binom

from verify import Mechanism
from verify.arithmetic import INF
from verify.channel.measures.epsilon import least_ratio
from verify.checker.audits import factored_pairs, product_losses
from verify.checker.audits.factored_pairs import FactoredPairs
from verify.checker.audits.lattice import convolved
from verify.checker.audits.letters import letters_of
from verify.checker.audits.losses import atoms_of, end_to_end
from verify.model.divergences import hockey_stick
from verify.model.renyi import max_ratio


def random_rows(draw, count, zeros):
    width = draw.choice([2, 2, 3])
    rows = [[draw.randrange(1 - zeros, 7) for _ in range(width - 1)] for _ in range(count)]
    return [[F(x, sum(row) + 2) for x in [*row, 2]] for row in rows]


def random_bits(draw, inputs, zeros):
    """A mechanism and its rows, which are multiplied out by hand."""
    kinds = [random_rows(draw, draw.choice([2, 3]), zeros) for _ in range(2)]
    factors = [draw.choice(kinds) for _ in range(draw.randrange(1, 6))]
    usual = draw.choice([0.3, 0.8])
    codes = [
        [0 if draw.random() < usual else draw.randrange(len(f)) for f in factors]
        for _ in range(inputs)
    ]
    rows = [
        [math.prod(entries) for entries in product(*map(list.__getitem__, factors, code))]
        for code in codes
    ]
    return Mechanism.independent(factors, codes), rows


def random_law(seed):
    draw = random.Random(seed)
    inputs, zeros = draw.randrange(2, 6), seed % 3 == 0
    weights = draw.choice([[1], [1], [F(1, 2)] * 2, [F(1, 4), F(1, 2), 0, F(1, 4)]])
    parts = [random_bits(draw, inputs, zeros) for _ in weights]
    keyed = list(zip(weights, parts, strict=True))
    rows = [[w * p for w, (_, own) in keyed for p in own[x]] for x in range(inputs)]
    return Mechanism.public_choice([part for part, _ in parts], weights), rows


def exactly(rows):
    return [[fmpq(F(x).numerator, F(x).denominator) for x in row] for row in rows]


@pytest.mark.parametrize("seed", range(40))
def test_measures_are_those_of_the_matrix(seed):
    mechanism, rows = random_law(seed)
    assert [list(row) for row in mechanism] == rows
    law, pairs = FactoredPairs(mechanism.structure.law, None), list(permutations(exactly(rows), 2))
    for gamma in (fmpq(1), fmpq(7, 5), fmpq(9)):
        peak = law.excess(gamma)
        assert peak.low == peak.high == max(hockey_stick(gamma, p, q) for p, q in pairs)
        assert hockey_stick(gamma, *(mechanism.rows[i] for i in peak.rows)) == peak.low
    for delta in (fmpq(0), fmpq(1, 50), fmpq(1, 3)):
        peak = least_ratio(law, delta)
        assert peak.low == peak.high == max(1, *(max_ratio(p, q, delta) for p, q in pairs))


@pytest.mark.parametrize("seed", range(40, 60))
@pytest.mark.parametrize("method", ["summed", "lattice", "largest loss"])
def test_float_bounds_enclose_the_matrix(seed, method, monkeypatch):
    monkeypatch.setattr(factored_pairs, "_EXACT_COST", 0)
    if method != "summed":
        monkeypatch.setattr(product_losses, "_ATOMS", 0)
        monkeypatch.setattr(product_losses, "_MOST_ATOMS", 0)
        monkeypatch.setattr(product_losses, "_FOLLOWED", 99 if method == "lattice" else 1)
    mechanism, rows = random_law(seed)
    law = FactoredPairs(mechanism.structure.law, np.array([[0, 1], [1, 0]]))
    pairs = list(permutations(exactly(rows[:2])))
    width = {"summed": fmpq(1, 10**11), "lattice": fmpq(1, 50), "largest loss": 1}[method]
    for gamma in (fmpq(1), fmpq(7, 5), fmpq(9)):
        peak = law.excess(gamma)
        assert peak.low <= max(hockey_stick(gamma, p, q) for p, q in pairs) <= peak.high
        assert peak.high - peak.low <= width
    peak = least_ratio(law, delta := fmpq(1, 37))
    assert peak.low <= max(1, *(max_ratio(p, q, delta) for p, q in pairs)) <= peak.high


@pytest.mark.parametrize(("odds", "eps"), [(2, 300.0), (20, 2800.0), (20, 0.0)])
def test_the_lattice_follows_losses_past_the_range_of_floats(odds, eps):
    lies = np.arange(1001)
    losses = (1000 - 2 * lies) * math.log(odds)
    truth = binom.pmf(lies, 1000, 1 / (1 + odds)) @ -np.expm1(np.minimum(eps - losses, 0))
    factors = [atoms_of(letters_of([odds, 1], [1, odds]), 1)] * 1000
    low, high = (end_to_end([convolved(factors, 1 << 14, s)], s).excess(eps)[0] for s in (-1, 1))
    assert 0.5 * truth < low <= truth <= high < 1.5 * truth


def test_unlike_factors_agree_with_dp_accounting():
    pld = pytest.importorskip("dp_accounting.pld.privacy_loss_distribution")
    flips = [F(400 + i, 1000) for i in range(30)]
    ours = Mechanism.independent([[[1 - f, f], [f, 1 - f]] for f in flips])
    bounds = []
    for pessimistic in (False, True):
        total = pld.identity(1e-4, pessimistic)
        for f in flips:
            first, second = ({0: math.log(x), 1: math.log(1 - x)} for x in (f, 1 - f))
            total = total.compose(
                pld.from_two_probability_mass_functions(first, second, pessimistic)
            )
        bounds.append((total.get_delta_for_epsilon(3), total.get_epsilon_for_delta(1e-6)))
    for measure, low, high in zip([ours.delta(3), ours.epsilon(1e-6)], *bounds, strict=True):
        assert low <= measure.lower <= measure.upper <= high
        assert measure.upper - measure.lower < (high - low) / 100


def test_a_rare_leak_among_many_factors_is_infinite():
    leak = [[F(1, 10**50), 1 - F(1, 10**50)], [0, 1]]
    flips = [[[F(i, 99), F(99 - i, 99)], [F(1, 2), F(1, 2)]] for i in range(30, 70)]
    mechanism = Mechanism.independent([*flips, leak])
    assert mechanism.epsilon().peak.low is INF
    assert mechanism.epsilon(F(1, 10**51)).peak.low is INF
    assert mechanism.epsilon(1e-6).upper < 20
