"""`supported` says only what the draws show."""

import math
import random
import time
from itertools import product

import numpy as np
import pytest

import verify
from verify.checker.audits.assurance import Assurance, _bounds_hold


def response(eps, k):
    keep = math.expm1(eps) / (math.exp(eps) + k - 1)
    return lambda x: x if random.random() < keep else int(random.random() * k)


def audit(sampler, eps=1, k=3, **options):
    return verify.audit(sampler, inputs=range(k), eps=eps, trace=False, **options)


def test_clearing_outputs_agrees_with_trying_every_event():
    rng, rates, outcomes = np.random.default_rng(0), 0.8 / 2 ** np.arange(16), []
    events = np.array(list(product([0, 1], repeat=5)))
    for _ in range(300):
        n, law = 10 ** rng.integers(3, 6), rng.dirichlet(np.full(5, 0.5))
        first, second = (rng.multinomial(n, rng.dirichlet(30 * law + 0.01)) for _ in range(2))
        terms = np.outer(events @ first, -np.log(1 - rates))
        terms -= np.outer(events @ second, np.log(1 + math.e * rates))
        worst = ((math.log(1600) + terms) / (n * rates)).min(axis=1).max()
        holds = _bounds_hold(first[None], second[None], Assurance(1, 0.01, 0.99))
        outcomes.append((holds, bool(worst <= 0.01)))
    assert (True, False) not in outcomes
    assert outcomes.count((True, True)) > 10 * outcomes.count((False, True))
    assert (False, False) in outcomes


@pytest.mark.parametrize("draws", [300, 3000, 100_000])
def test_a_level_that_is_just_false_passes_no_more_often_than_the_confidence_allows(draws):
    rng, level = np.random.default_rng(1), Assurance(math.log(2), 0.049, 0.8)
    first, second = (rng.multinomial(draws, law, (400, 1)) for law in ([0.45, 0.55], [0.2, 0.8]))
    assert sum(map(_bounds_hold, first, second, [level] * 400)) <= 80
    assert _bounds_hold(first[0], second[0], level._replace(epsilon=3, delta=0.1))


def test_the_first_line_says_what_was_shown():
    heading = repr(audit(response(1, 2), k=2, samples=30_000)).splitlines()[0]
    assert heading == "supported: shown (1.1, 0.001)-private with 99% confidence"


@pytest.mark.parametrize(("truth", "claim"), [(0.05, 0.01), (1.02, 1)])
def test_a_small_excess_is_refuted(truth, claim):
    assert audit(response(truth, 8), claim, k=8).verdict == "refuted"


@pytest.mark.parametrize("eps", [1, 4])
def test_an_output_that_only_one_input_gives_is_never_supported(eps):
    honest = response(eps, 2)
    result = audit(
        lambda x: f"debug:{x}" if random.random() < 1e-4 else honest(x), eps, 2, samples=400_000
    )
    assert result.verdict != "supported"
    assert "debug:" in repr(result)


def test_a_rare_text_that_never_repeats_and_holds_the_input():
    honest = response(1, 8)

    def sampler(x):
        return f"{random.getrandbits(64):x} failed on {x}" if random.random() < 1e-4 else honest(x)

    assert audit(sampler, k=8).verdict == "refuted"


@pytest.mark.parametrize("leaks_with_rng", [False, True])
@pytest.mark.parametrize("trace", [False, None])
def test_an_optional_rng_must_be_supported_both_ways(leaks_with_rng, trace):
    def sampler(x, rng=None):
        flip = 0.2 if (rng is not None) == leaks_with_rng else 0.5
        return x ^ (random.betavariate(1, 1) < flip) ^ (time.time() < 0)

    verdicts = [
        verify.audit(
            sampler, inputs=[0, 1], eps=eps, samples=10_000, delta=0.01, trace=trace
        ).verdict
        for eps in (1, 1.33, 3)
    ]
    assert verdicts == ["refuted", "undecided", "supported"]


def test_the_tolerances_loosen_and_tighten():
    def shown(samples, **options):
        return audit(response(1, 3), samples=samples, **options).assurance

    assert shown(5000) is None
    assert shown(5000, eps_tolerance=0.5, delta_tolerance=0.02) == (1.5, 0.02, 0.99)
    assert shown(80_000) == (1.1, 0.001, 0.99)
    assert shown(80_000, eps_tolerance=0.01) is None
    assert shown(80_000, confidence=1 - 1e-11) is None


@pytest.mark.parametrize(
    "options", [{"eps_tolerance": -1}, {"delta_tolerance": 0}, {"confidence": 99}]
)
def test_bad_tolerances(options):
    with pytest.raises(verify.InputError, match=next(iter(options))):
        audit(abs, **options)
