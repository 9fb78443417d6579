"""Traced laws against matrices by hand, and against real draws from each kind of generator."""

import math
import random
import secrets
from bisect import bisect
from collections import Counter
from fractions import Fraction as F
from functools import partial
from math import floor
from random import random as uniform

import numpy as np
import pytest

import mechanisms
import verify
from verify.auditing.samplers.laws.finite import row_of
from verify.auditing.samplers.outputs import key_of
from verify.auditing.samplers.sampler import read_sampler
from verify.auditing.samplers.tracing import marginals, paths
from verify.auditing.samplers.tracing.tracer import traces


def response(keep, k=3):
    def sampler(x, rng):
        return x if rng.random() < keep else int(rng.choice([y for y in range(k) if y != x]))

    return sampler


def test_a_threshold_is_moved_onto_the_grid_of_real_draws():
    keep = F(math.ceil(F(3, 5) * 2**53), 2**53)
    assert verify.trace(response(F(3, 5)), range(3))[0] == (keep, (1 - keep) / 2, (1 - keep) / 2)
    assert verify.audit(response(F(3, 5)), inputs=range(3), eps="log(3)").verdict == "supported"
    assert verify.audit(response(F(1, 2)), inputs=range(3), eps="log(2)").verdict == "proved"


def test_ideal_draws_give_exact_fractions():
    named = mechanisms.randomized_response(3, "log(3)")
    assert list(verify.trace(response(F(3, 5)), range(3), ideal=True)) == list(named)
    thirds = verify.trace(lambda x: (x + int(3 * random.random())) % 4, range(2), ideal=True)
    assert thirds[0] == (F(1, 3), F(1, 3), F(1, 3), 0)


def test_a_test_that_no_real_draw_fails_is_a_leak():
    assert verify.audit(response(1 - F(1, 10**17)), inputs=range(3), eps=40).verdict == "refuted"


def test_an_output_that_no_real_draw_gives_is_none():
    chances = [[0.1] * 10, [0.125] * 4 + [0.0625] * 4 + [0.125] * 2]
    assert np.cumsum(chances[0])[-1] < 1

    def sampler(x, rng):
        return np.searchsorted(np.cumsum(chances[x]), rng.random())

    assert verify.audit(sampler, inputs=[0, 1], eps=0.5).verdict == "proved"


def test_numpy_truth_values_add_as_or():
    def added(x, rng):
        half = np.float64(0.5)
        return int(x + ((half > rng.random()) + (half > rng.random()))) % 2

    assert verify.trace(added, [0, 1])[0] == (F(1, 4), F(3, 4))


@pytest.mark.parametrize("eps", [0.1, 0.5, 1, 2, 5, 10, 15])
def test_float_thresholds_are_not_blamed_for_rounding(eps):
    sampler = response(math.exp(eps) / (math.exp(eps) + 2))
    assert verify.audit(sampler, inputs=range(3), eps=eps).verdict in ("proved", "supported")
    assert verify.audit(sampler, inputs=range(3), eps=eps + 1e-5).verdict == "proved"
    assert verify.audit(sampler, inputs=range(3), eps=eps - 1e-5).verdict == "refuted"


def test_a_threshold_that_rounds_to_one_is_a_leak():
    sampler = response(math.exp(40) / (math.exp(40) + 2))
    assert verify.audit(sampler, inputs=range(3), eps=40).verdict == "refuted"


def test_a_leak_too_rare_to_sample_is_found():
    def sampler(x, rng):
        return ("raw", x) if rng.random() < 1e-12 else response(F(1, 2))(x, rng)

    assert verify.audit(sampler, inputs=range(3), eps=1).verdict == "refuted"
    assert verify.audit(sampler, inputs=range(3), eps=1, delta=2e-12).verdict == "proved"


def test_sized_draws_give_unary_encoding():
    def sampler(x, rng):
        return (rng.random(4) < np.where(np.arange(4) == x, 0.5, 0.25)).astype(int)

    traced, named = (
        verify.trace(sampler, range(4)),
        mechanisms.optimised_unary_encoding(4, "log(3)"),
    )
    assert (list(traced), traced.outputs) == (list(named), named.outputs)


def one_draw_twice(x, rng):
    u = rng.random()
    return u < 0.3 + x / 10, 0.6 >= u, u > np.float64(0.2)  # noqa: SIM300


def shuffled(x, rng):
    items, array = [x, 1, 2], np.array([x, 5])
    rng.shuffle(items)
    np.random.default_rng(rng).shuffle(array)
    return items, array


AGAINST_NUMPY = [
    one_draw_twice,
    shuffled,
    lambda x, rng: bisect([0.2, 0.5 + x / 5], rng.random()),
    lambda x, rng: np.searchsorted([0.2, 0.5 + x / 5], rng.random()),
    lambda x, rng: rng.random() < np.array([0.3, 0.5 + x / 5]),
    lambda x, rng: rng.random((2, 1))[x, 0] < 0.3,
    lambda x, rng: rng.uniform(-1, 3) < x,
    lambda x, rng: rng.integers(x + 2),
    lambda x, rng: rng.integers(1, 3, size=2, endpoint=True, dtype=np.int8),
    lambda x, rng: rng.integers([0, x], 3),
    lambda x, rng: rng.integers(2, dtype=bool),
    lambda x, rng: rng.choice(3, p=[0.5, 0.5 - x / 2, x / 2]),
    lambda x, rng: rng.choice(["a", "bc", "a"]),
    lambda x, rng: rng.choice([None, x]),
    lambda x, rng: rng.choice(4, 2, replace=False),
    lambda x, rng: rng.choice(3, 2, replace=False, p=[0.7, 0.2, 0.1]),
    lambda x, rng: rng.choice([[x, 2], [3, 4]], size=(1, 2), axis=1),
    lambda x, rng: rng.choice([[x, 2], [3, 4]]),
    lambda x, rng: rng.permutation(3),
    lambda x, rng: rng.permutation([[x, 2], [3, 4]], axis=1),
    lambda x, rng: rng.binomial(3, 0.3 + x / 2),
    lambda x, rng: rng.binomial([1, 2], [0.3, x]),
    lambda x, rng: rng.binomial(1, 0.25, size=3),
    lambda x, rng: rng.binomial(80, 0.5) > 40 + x,
    lambda x, rng: min(rng.geometric(0.4 + x / 5), 3),
    lambda x, rng: rng.multinomial(2, [0.2, 0.3, 0.5]),
    lambda x, rng: int(rng.random() * 3),
    lambda x, rng: np.floor(rng.uniform(-1, 2, 2)).astype(int),
    lambda x, rng: abs(rng.random() - 0.3) ** 2 < 0.04,
    lambda x, rng: np.clip(np.round(rng.laplace(0.3)), -1, 1),
    lambda x, rng: np.clip(np.round(rng.normal(0.3)), -1, 1),
    lambda x, rng: max(-2, min(2, round(x + rng.exponential() - rng.exponential()))),
    lambda x, rng: np.argsort(rng.random(3) + np.array([0, 0.2, 0.5])),
    lambda x, rng: np.argmin(rng.normal([0, 1, 0], [1, 2, 3])),
    lambda x, rng: rng.random() + rng.random() < 0.7,
    lambda x, rng: np.log(rng.random()) < -1,
    lambda x, rng: {"bit": rng.random() < 0.3},
    lambda x, rng: (rng.random(3) < 0.3).sum(),
    lambda x, rng: rng.integers(2**40) < 2**38,
    lambda x, rng: np.random.randint(3) + np.random.binomial(1, 0.3),
    lambda x, rng: np.random.choice([1, 0], size=2, p=[0.3, 0.7]),
    lambda x, rng: np.random.rand(2) < np.random.randn(),
    lambda x, rng: np.random.default_rng().integers(3),
    lambda x, rng: np.random.Generator(np.random.PCG64()).random() < 0.3,
    lambda x, rng: np.random.RandomState().permutation(3),
    lambda x, rng: random.choice("abca"),
    lambda x, rng: random.choices([1, 2, 3], weights=[1, 2, 5], k=2),
    lambda x, rng: random.choices("ab", k=2),
    lambda x, rng: random.sample(range(4), 2),
    lambda x, rng: random.randrange(1, 9, 3) + random.getrandbits(1),
    lambda x, rng: random.uniform(2, -1) < random.expovariate(2),
    lambda x, rng: random.gauss(0, 1) + random.normalvariate(0, 2) > random.gauss(1, 1),
    lambda x, rng: random.Random().randint(0, 2),
    lambda x, rng: floor(uniform() * 2.5),
    lambda x, rng: secrets.randbelow(3) + secrets.randbits(1),
    lambda x, rng: secrets.choice([True, False, False]),
    lambda x, rng: secrets.SystemRandom().random() < 0.3,
    lambda x, rng, own=random.SystemRandom(): own.randrange(3),  # noqa: B008
    lambda x, rng, draw=partial(np.random.default_rng().integers, 3): draw(),  # noqa: B008
]


@pytest.mark.parametrize("function", AGAINST_NUMPY)
def test_each_draw_agrees_with_real_ones(function):
    rng, draws = np.random.default_rng(1), 1500
    masses = row_of(next(traces(read_sampler(function, [1, 1]), False)), 1).masses
    seen = Counter(key_of(function(1, rng)) for _ in range(draws))
    assert float(sum(masses.values())) == pytest.approx(1, abs=1e-12)
    assert set(seen) <= set(masses)
    assert max(abs(seen[key] / draws - float(mass)) for key, mass in masses.items()) < 0.075


def test_rng_may_be_a_random_dot_random():
    def found(x, rng):
        return x if rng.randrange(4) else 1 - x

    def annotated(x, rng: random.Random):  # NumPy's choice would leak by its type
        return x if rng.random() < 0.5 else rng.choice([0, 1])

    for sampler in (found, annotated):
        assert verify.audit(sampler, inputs=[0, 1], eps="log(3)").verdict == "proved"
    assert verify.audit(found, inputs=[0, 1], eps=0.5, trace=False).verdict == "refuted"


def test_a_geometric_mechanism_is_judged_apart_from_its_last_tails():
    def sampler(x, rng):
        return x + rng.geometric(1 - 1 / math.e) - rng.geometric(1 - 1 / math.e)

    audit = partial(verify.audit, sampler, inputs=[0, 1])
    assert (audit(eps=1).verdict, audit(eps=0.999).verdict) == ("supported", "refuted")
    assert float(audit().epsilon) == pytest.approx(1, abs=1e-9)
    assert audit(eps=1.001, delta=1e-9).verdict == "proved"


def test_a_law_that_is_too_long_to_list_is_given_up_early(monkeypatch):
    """Each of the 880 values of one draw is a path, on which the other has as many outputs."""
    described, law = [], marginals.Marginals._law
    monkeypatch.setattr(marginals.Marginals, "_law", lambda *a: described.append(0) or law(*a))
    monkeypatch.setattr(paths, "MAX_ENTRIES", 50_000)

    def discrete_laplace(x, rng):
        return x + rng.geometric(0.05) - rng.geometric(0.05)

    with pytest.raises(verify.InputError, match="too many branches"):
        verify.audit(discrete_laplace, inputs=[0, 1], eps=1, trace=True)
    assert 0 < len(described) < 30
