"""With nonsense for hints, an enclosure still holds or the answer is undecided."""

import math
import random
from fractions import Fraction
from itertools import combinations, permutations, product

import numpy as np
import pytest
from flint import fmpq
from proving import attempt, by_regions, evidence_for
from scipy.optimize import minimize_scalar

from verify import Mechanism
from verify.arithmetic import above, below, exp
from verify.checker.symbolic.field import constant
from verify.errors import Undecidable
from verify.hints import dinkelbach, elimination, newton, screening
from verify.model import large_pairs
from verify.model.divergences import kl_term
from verify.model.factors import separated
from verify.model.smooth import pair_kl_contraction
from verify.privacy.cones.cone import PmlCone
from verify.reductions.design.chords import Chords
from verify.reductions.design.objectives import Divergence
from verify.reductions.program import Basis

ODDS = [0.0, -3.0, 40.0, 1e300, -math.inf, math.inf, math.nan]
LEVELS = [fmpq(n, 8) for n in (-800, -5, -3, 0, 3, 5, 9, 16, 30, 60, 200, 10**9)]


def fractions(weights):
    return [[fmpq(int(x), int(sum(row))) for x in row] for row in weights]


def kl_coefficient(rows):
    def of_pair(p, q):
        def loss(beta):
            return -beta * (1 - beta) * np.sum((p - q) ** 2 / (beta * p + (1 - beta) * q))

        return -minimize_scalar(loss, bounds=(0, 1), options={"xatol": 1e-9}).fun

    return max(of_pair(*pair) for pair in combinations(np.array(rows, float), 2))


@pytest.mark.parametrize("odds", ODDS)
def test_any_point_encloses_the_kl_coefficient_of_a_pair(monkeypatch, odds):
    monkeypatch.setattr(newton, "peak", lambda *_: odds)
    rows = fractions([[1, 5, 9, 2], [7, 1, 3, 30]])
    found = pair_kl_contraction(*rows)
    assert 0 <= float(found.low) < kl_coefficient(rows) < float(found.high) <= 1


def test_the_ends_of_an_enclosure_do_not_depend_on_where_the_search_starts(monkeypatch):
    rows, peak = fractions([[1, 5, 9, 2], [7, 1, 3, 30]]), newton.peak
    usual = pair_kl_contraction(*rows)
    monkeypatch.setattr(newton, "peak", lambda f, start, tolerance: peak(f, start + 3, tolerance))
    found = pair_kl_contraction(*rows)
    assert (found.low, found.high) == (usual.low, usual.high)


@pytest.mark.parametrize("odds", ODDS)
@pytest.mark.parametrize("outputs", [5, 500])
def test_any_steps_enclose_the_kl_coefficient_of_a_matrix(monkeypatch, odds, outputs):
    def astray(self, *_):
        return self._replace(odds=np.full_like(self.odds, odds) if np.ndim(self.odds) else odds)

    monkeypatch.setattr(newton.Bracket, "after", astray)
    rows = np.random.default_rng(0).dirichlet(np.ones(outputs), 10)
    found = Mechanism(rows).contraction("KL")
    assert found.lower < kl_coefficient(rows) < found.upper


def answers(monkeypatch, compute):
    """For each hinted level that is not refused. Some must be, and some must not."""
    found = []
    for level in LEVELS:
        monkeypatch.setattr(dinkelbach, "level", lambda best, start, x=level: x)
        try:
            found.append(compute())
        except Undecidable:
            continue
    assert 0 < len(found) < len(LEVELS)
    return found


def test_any_level_gives_the_max_divergence_of_a_product_or_none(monkeypatch):
    letters = [
        [math.prod(Fraction(a ** (x ^ side), a + 1) for a, x in zip((2, 3, 5), bits, strict=True))
         for side in (0, 1)]
        for bits in product((0, 1), repeat=3)
    ]  # fmt: skip
    delta = fmpq(*sum(max(p - 4 * q, 0) for p, q in letters).as_integer_ratio())
    pair = separated([(fractions([[a, 1], [1, a]]), 1) for a in (2, 3, 5)])
    for found in answers(monkeypatch, lambda: exp(large_pairs.max_divergence(pair, delta))):
        assert below(found) <= 4 <= above(found) < below(found) + fmpq(1, 10**30)


def test_any_level_gives_the_extreme_ray_or_none(monkeypatch):
    p, q = fractions([[1, 5, 9, 2], [7, 1, 3, 30]])
    cone = PmlCone(fmpq(1, 2), (fmpq(1, 5),) * 4)
    chords = Chords(Divergence(kl_term, p, q), cone)
    positions = [ray.dot(p) / (ray.dot(p) + ray.dot(q)) for ray in cone.rays()]
    assert set(answers(monkeypatch, lambda: chords._extreme(1)[0].t)) == {max(positions)}
    assert set(answers(monkeypatch, lambda: chords._extreme(-1)[0].t)) == {min(positions)}


@pytest.mark.parametrize("size", [0, 1, 100])
@pytest.mark.parametrize("passes", [False, True])
def test_any_schedule_keeps_the_worst_pair_of_rows(monkeypatch, size, passes):
    rng = np.random.default_rng(size)
    monkeypatch.setattr(screening, "probes", lambda _: rng.integers(-999, 999, size))
    monkeypatch.setattr(screening, "tells_apart", lambda *_: passes)
    rows = rng.dirichlet(np.ones(90), 150)
    for gamma in (1, 3):
        found = Mechanism(rows).delta(f"log({gamma})")
        expected = max(np.maximum(p - gamma * q, 0).sum() for p, q in permutations(rows, 2))
        assert found.lower <= expected <= found.upper < expected + 1e-11


CLAIM, GIVEN = "TV(KP, KQ) <= {} * (e^eps - 1)/(e^eps + 1)", "ldp(eps)"


@pytest.mark.parametrize("value", [0, 1, -1, fmpq(1, 2)])
def test_wrong_solutions_of_a_basis_prove_nothing_false(monkeypatch, value):
    bases = by_regions(CLAIM.format(1), GIVEN).document["bases"]
    monkeypatch.setattr(elimination, "solve", lambda _, right: [constant(value)] * len(right))
    assert by_regions(CLAIM.format("1/2"), GIVEN, bases=bases) is None


@pytest.mark.parametrize("seed", range(8))
def test_wrong_bases_prove_nothing_false(seed):
    draw = random.Random(seed)

    def any_basis(program):
        names, size = [c.name for c in program.constraints], draw.randrange(3)
        return Basis(*(tuple(draw.sample(list(x), size)) for x in (names, program.ceilings)))

    evidence = evidence_for(CLAIM.format("1/2"), GIVEN)
    assert attempt(evidence, {"method": "regions"}, find_basis=any_basis) is None
