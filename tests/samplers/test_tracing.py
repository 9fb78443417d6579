"""Traced matrices against matrices by hand and against real draws; and what must be refused."""

import copy
import datetime
import itertools
import math
import os
import random
import sys
import time
import types
from bisect import bisect
from collections import Counter
from fractions import Fraction as F
from functools import cache, partial

import numpy as np
import pytest

import mechanisms
import verify
from verify.auditing.samplers.outputs import key_of
from verify.auditing.samplers.sampler import read_sampler
from verify.auditing.samplers.tracing.rows import trace_rows


def response(keep, k=3):
    def sampler(x, rng):
        return x if rng.random() < keep else int(rng.choice([y for y in range(k) if y != x]))

    return sampler


def test_exact_thresholds_give_exact_verdicts():
    assert list(verify.trace(response(F(3, 5)), range(3))) == list(
        mechanisms.randomized_response(3, "log(3)")
    )
    assert verify.audit(response(F(3, 5)), inputs=range(3), eps="log(3)").verdict == "proved"
    leaky = response(F(3, 5) + F(1, 10**30))
    assert verify.audit(leaky, inputs=range(3), eps="log(3)").verdict == "refuted"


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
]


@pytest.mark.parametrize("function", AGAINST_NUMPY)
def test_each_draw_agrees_with_numpy(function):
    rng, draws = np.random.default_rng(1), 2000
    masses = trace_rows(read_sampler(function, [0, 1]))[1].masses
    seen = Counter(key_of(function(1, rng)) for _ in range(draws))
    assert sum(masses.values()) == 1
    assert set(seen) == set(masses)
    assert max(abs(seen[key] / draws - float(mass)) for key, mass in masses.items()) < 0.045


OWN, OWN_PYTHON, CALLS = np.random.default_rng(0), random.Random(0), 0
ENTROPY = partial(os.urandom, 8)


def counts_in_a_global(x, rng):
    global CALLS
    CALLS += 1
    return x if CALLS > 10**9 else 0


def counts_in_an_iterator(x, rng, calls=itertools.count()):  # noqa: B008
    return x if next(calls) > 10**9 else 0


def memoises(x, rng, known={}):  # noqa: B006
    return known.setdefault(x, int(rng.integers(2)))


class Wearing:
    __slots__ = ("uses",)

    def __init__(self):
        self.uses = 0

    def __call__(self, x, rng):
        self.uses += 1
        return x if self.uses > 10**9 else 0


def loops(x, rng):
    while rng.random() < 0.5:
        x += 1
    return x


def swallows(x, rng):
    try:
        return x if rng.random() * 1e9 < 1 else 0
    except BaseException:
        return 0


def remembers_the_last_input(x, rng, last=[0]):  # noqa: B006
    changed, last[0] = x != last[0], x
    return rng.random() >= 0.5 and changed


@cache
def made_on_first_use():
    return np.random.default_rng()


def rarely(source):
    """A leak that repeating the calls would never show."""
    return lambda x, rng: x if source() < 1e-12 else int(rng.integers(2))


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda x, rng: x + rng.random(), "as a number"),
        (lambda x, rng: int(rng.random() * 3), "as a number"),
        (lambda x, rng: rng.random(), "as a number"),
        (lambda x, rng: rng.random(2), "as a number"),
        (lambda x, rng: str(rng.random()), "as a number"),
        (lambda x, rng: np.log(rng.random()) < -1, "as a number"),
        (lambda x, rng: np.argsort(rng.random(3)), "as a number"),
        (lambda x, rng: copy.copy(rng.random()) < 0.5, "as a number"),
        (swallows, "as a number"),
        (lambda x, rng: rng.random() < math.nan, "with nan"),
        (lambda x, rng: x + rng.laplace(), "rng.laplace"),
        (lambda x, rng: rng.spawn(1)[0].integers(2), "rng.spawn"),
        (lambda x, rng: int(np.random.Generator.random(rng) < 1e-12), "other than rng"),
        (lambda x, rng: rng.choice(3, 2, False, shuffle=False), "shuffle=False"),
        (rarely(random.random), "other than rng"),
        (rarely(np.random.rand), "other than rng"),
        (rarely(OWN.random), "other than rng"),
        (rarely(OWN_PYTHON.random), "other than rng"),
        (rarely(lambda: np.random.default_rng().random()), "rng does not fix"),
        (rarely(lambda: random.Random().random()), "rng does not fix"),
        (rarely(random.SystemRandom().random), "rng does not fix"),
        (rarely(lambda: int.from_bytes(os.urandom(8))), "rng does not fix"),
        (rarely(time.time), "rng does not fix"),
        (rarely(lambda: made_on_first_use().random()), "other than rng"),
        (rarely(lambda: datetime.datetime.today().year), "rng does not fix"),
        (rarely(lambda: int.from_bytes(ENTROPY())), "rng does not fix"),
        (remembers_the_last_input, "keeps state"),
        (counts_in_a_global, "keeps state"),
        (counts_in_an_iterator, "keeps state"),
        (memoises, "keeps state"),
        (Wearing(), "keeps state"),
        (loops, "no bound"),
        (lambda x, rng: [rng.random() < F(1, 2) for _ in range(20)], "too many branches"),
        (lambda x, rng: rng.integers(2**32), "too many branches"),
        (lambda x, rng: rng.random(64) < 0.5, "too many branches"),
        (lambda x, rng: rng.permutation(12), "too many branches"),
        (lambda x, rng: x if type(rng.random()) is float else 0, "a real generator"),
    ],
)
def test_what_escapes_the_tracer_is_refused(function, reason):
    with pytest.raises(verify.InputError, match=f"cannot be traced.*{reason}.*trace=False"):
        verify.audit(function, inputs=[0, 1], eps=1)


def test_state_in_a_module_imported_inside_the_function_is_seen(monkeypatch):
    monkeypatch.setitem(sys.modules, "ledger", types.ModuleType("ledger"))
    sys.modules["ledger"].calls = 0

    def sampler(x, rng):
        import ledger

        ledger.calls += 1
        return x if ledger.calls > 10**9 else 0

    with pytest.raises(verify.InputError, match="keeps state"):
        verify.trace(sampler, [0, 1])


def test_compiled_code_is_refused():
    numba = pytest.importorskip("numba")
    with pytest.raises(verify.InputError, match="compiled code"):
        verify.trace(rarely(numba.njit(lambda: np.random.random())), [0, 1])


def test_an_unknown_extension_is_refused():
    escape = pytest.importorskip("markupsafe._speedups")._escape_inner
    with pytest.raises(verify.InputError, match="compiled code"):
        verify.trace(rarely(lambda: len(escape("text"))), [0, 1])


def test_reading_a_file_that_is_already_open_is_refused(tmp_path):
    (tmp_path / "noise").write_bytes(bytes(10**5))
    with (tmp_path / "noise").open("rb") as noise, pytest.raises(verify.InputError, match="read"):
        verify.trace(rarely(lambda: 1 + noise.read(1)[0]), [0, 1])


def test_a_pure_cache_and_a_mutated_input_are_no_state():
    chance = cache(lambda: F(1, 4))

    def flip(bits, rng):
        for i in range(len(bits)):
            bits[i] ^= rng.random() < chance()
        return bits

    inputs = [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert verify.audit(flip, inputs=inputs, eps="log(3)", neighbours="hamming").verdict == "proved"
    assert verify.audit(flip, inputs=inputs, eps="log(3)").verdict == "refuted"


def test_a_type_that_gives_the_input_away_is_explained():
    def sampler(x, rng):
        return x if rng.random() < F(1, 2) else rng.integers(2)

    result = verify.audit(sampler, inputs=[0, 1], eps=2)
    assert result.verdict == "refuted"
    assert "np.int64(0)" in repr(result)
    assert verify.audit(sampler, inputs=[0, 1], eps="log(3)", project=int).verdict == "proved"


def test_an_optional_rng_falls_back_to_sampling_and_says_so():
    def sampler(x, rng=None):
        return (rng or random).randrange(2)

    result = verify.audit(sampler, inputs=[0, 1], eps=1, samples=40_000)
    assert result.verdict == "supported"
    assert "rng.randrange" in result.notes[0]


def test_an_error_on_a_rare_branch_is_reported():
    with pytest.raises(verify.InputError, match="ZeroDivisionError on the input 0"):
        verify.trace(lambda x, rng: 1 / x if rng.random() < 1e-9 else 0, [0, 1])


@pytest.mark.parametrize("is_scalar", [np.isscalar, lambda u: isinstance(u, float)])
def test_a_branch_on_the_kind_of_a_draw_goes_the_real_way(is_scalar):
    def leaky(x, rng):
        u = rng.random()
        return x if u < (0.99 if is_scalar(u) else 0.5) else 1 - x

    assert verify.audit(leaky, inputs=[0, 1], eps=1).verdict == "refuted"
