"""Whatever the prices, the checker's excess is at least that of every ray."""

from fractions import Fraction

import design_by_hand as plain
import numpy as np
import pytest
from flint import fmpq

from verify.model.divergences import kl_term
from verify.privacy.cones.cone import LdpCone, PmlCone, PriorPmlCone
from verify.reductions.design import knapsack
from verify.reductions.design.chords import Chords, Intervals
from verify.reductions.design.objectives import Divergence
from verify.reductions.design.profiles import profile_excess

SEEDS = range(12)


def exact(values):
    return [fmpq(*Fraction(x).as_integer_ratio()) for x in values]


def setting(seed, k=6):
    rng = np.random.default_rng(seed)
    p, q = (rng.multinomial(1024 - k, rng.dirichlet(np.ones(k)), size=2) + 1) / 1024
    q = rng.permutation(q)
    return p, q, p * rng.random() / 2 + rng.normal(size=k) / 30, int(rng.integers(2, 9))


def cones(p, a):
    k, b = len(p), fmpq(1, a)
    yield LdpCone(b, (0,) * k), plain.levels(k, [1, 1 / a])
    yield PmlCone(b, (fmpq(1, 11),) * k), plain.vertices(plain.floored_priors(k, 1 / 11), a)
    yield PriorPmlCone(b, exact(p)), plain.vertices(p[None], a)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_oracles_and_the_chords(seed):
    p, q, prices, a = setting(seed)
    for cone, columns in cones(p, a):
        gains = exact(prices - prices.mean())
        heaviest = ((prices - prices.mean()) @ columns).max()
        assert float(cone.heaviest(gains).dot(gains)) == pytest.approx(heaviest)
        assert max(float(ray.dot(gains)) for ray in [*cone.rays(), cone.ray(())]) == pytest.approx(
            heaviest
        )
        cells = Chords(Divergence(kl_term, exact(p), exact(q)), cone).cells(exact(prices))
        excess = max(0, (plain.kl(p, q)(columns) - prices @ columns).max())
        assert max(0, *(float(cell.excess) for cell in cells)) == pytest.approx(excess)


@pytest.mark.parametrize("seed", SEEDS)
def test_intervals(seed):
    gains = np.random.default_rng(seed).integers(-9, 9, size=9).tolist()
    ray = Intervals(fmpq(1, 2), (0,) * 9).heaviest(gains)
    best = max(sum(gains[i:j]) for i in range(10) for j in range(i, 10))
    assert sum(gains[x] for x in ray.levels[0][1]) == best


@pytest.mark.parametrize("seed", SEEDS)
def test_the_knapsack_is_exact_and_divisible_inputs_only_raise_it(monkeypatch, seed):
    p, _, prices, a = setting(seed, k=11)
    columns = plain.levels(11, [1, 1 / a])
    excess = (plain.information(p)(columns) - prices @ columns).max()
    arguments = exact(p), fmpq(1, a), exact(prices)
    assert float(knapsack.largest_excess(*arguments)) == pytest.approx(excess)
    for name, limit in {"EXACT_UP_TO": 0, "SMALL_SCALE": 0, "_MOST_MASSES": 8}.items():
        monkeypatch.setattr(knapsack, name, limit)
    assert knapsack.split(exact(p)).divisible
    assert float(knapsack.largest_excess(*arguments)) >= excess - 1e-14


@pytest.mark.parametrize("seed", SEEDS)
def test_profiles(seed):
    p, _, prices, a = setting(seed)
    cone, columns = list(cones(p, a))[1]
    excess = (plain.information(p)(columns) - prices @ columns).max()
    assert excess - 1e-12 <= float(profile_excess(exact(p), cone, exact(prices))) <= excess + 0.15
