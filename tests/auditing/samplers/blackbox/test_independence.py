"""Calls that are not independent are reported, and harmless state is not."""

import functools
import itertools
import random
import secrets

import numpy as np
import pytest

import verify

UNIFORMS = {
    "random": lambda: random.random,
    "numpy": lambda: np.random.random,
    "own": lambda: np.random.default_rng(5).random,
    "system": lambda: secrets.SystemRandom().random,
}


def audit(sampler, **options):
    options = {"eps": "log(3)", "samples": 30_000, "eps_tolerance": 0.5, "trace": False} | options
    return verify.audit(sampler, inputs=range(2), **options)


def assert_reported(result):
    assert (result.verdict, result.epsilon, result.event) == ("undecided", 0, None)
    assert "not independent" in result.notes[-1]


@pytest.mark.parametrize("source", UNIFORMS)
@pytest.mark.parametrize("trace", [None, False])
def test_a_client_that_remembers_its_answers(source, trace):
    uniform = UNIFORMS[source]()
    assert_reported(audit(functools.cache(lambda x: x ^ (uniform() < 0.25)), trace=trace))


@pytest.mark.parametrize("source", ["random", "system"])
def test_fresh_noise_on_a_remembered_answer(source):
    uniform = UNIFORMS[source]()
    permanent = functools.cache(lambda x: x ^ (uniform() < 0.25))
    assert_reported(audit(lambda x: permanent(x) ^ (uniform() < 0.4)))


def test_a_pool_of_noise_that_is_used_again():
    pool = itertools.cycle(random.Random(0).sample([1] * 25 + [0] * 75, 100))
    assert_reported(audit(lambda x: x ^ next(pool)))


def test_noise_that_changes_only_now_and_then():
    state = {"flip": False}

    def sticky(x):
        if random.random() < 0.5:
            state["flip"] = random.random() < 0.3
        return x ^ state["flip"]

    assert_reported(audit(sticky))


@pytest.mark.parametrize("source", UNIFORMS)
def test_a_counter_and_a_cache_are_harmless(source):
    calls, uniform = itertools.count(), functools.cache(lambda x: UNIFORMS[source]())

    def sampler(x):
        next(calls)
        return x ^ (uniform(x)() < 0.35)

    assert audit(sampler).verdict == "supported"


@pytest.mark.parametrize("make", [np.random.default_rng, random.Random])
def test_a_generator_inside_an_input_is_not_rewound_by_copying_the_input(make):
    def respond(user):
        return user.pop("value") ^ bool(user["rng"].random() < 0.25)

    users = [{"value": value, "rng": make(value)} for value in (0, 1)]
    measured = verify.audit(respond, inputs=users, samples=20_000)
    assert 0.9 < measured.epsilon < np.log(3)
