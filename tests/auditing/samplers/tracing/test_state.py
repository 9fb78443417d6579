"""A function whose calls change something is not proved, wherever it keeps that."""

import array
import contextvars
import decimal
import hashlib
import importlib
import itertools
import logging
import math
import random
import secrets
import sqlite3
import sys
import types
import warnings
import weakref
from contextlib import closing
from fractions import Fraction as F
from functools import cache, cached_property, lru_cache

import numpy as np
import pytest

import verify

CALLS = 0
USES = contextvars.ContextVar("uses", default=0)
LEDGER = types.ModuleType("ledger")
LEDGER.calls = 0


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


def remembers_the_last_input(x, rng, last=[0]):  # noqa: B006
    changed, last[0] = x != last[0], x
    return rng.random() >= 0.5 and changed


@cache
def made_on_first_use():
    return np.random.default_rng(0)


class Tiring:
    calls = 0

    def report(self, x, rng):
        self.calls += 1
        return x if self.calls > 10**6 else int(rng.integers(2))


@lru_cache(maxsize=4)
def cached_client():
    return Tiring()


@cache
def permanent_threshold():
    return random.gauss(0, 1)


@cache
def permanent_answer(x):
    return x ^ (random.random() < 0.5)


def counts_by_name(x):
    globals()["CALLS"] += 1


def counts_in_a_context(x):
    USES.set(USES.get() + 1)


def counts_in_a_module(x, ledger=LEDGER):
    ledger.calls += 1


def counts_in_a_library(x):
    math.calls += 1


def schedule():
    for chance in itertools.repeat(0.5, 10**9):  # noqa: UP028
        yield chance


def retries_in_the_clear(x, rng, failed=[False]):  # noqa: B006
    """The last path of each input puts the state back."""
    is_retry, failed[0] = failed[0], False
    if rng.random() < 0.5:
        return -1 - x if is_retry else 0
    if rng.random() < 1e-9:
        failed[0] = True
    return 1


class Permanent:
    @cached_property
    def flip(self):
        return random.random() < 0.5

    def __call__(self, x):
        return x ^ self.flip


class Buffer(array.array):
    pass


class Tagged(np.ndarray):
    uses = 0


class Name(str):
    uses = 0


def counting_in(holder):
    return lambda x: setattr(holder, "uses", holder.uses + 1)


OWNER = Name()
next(CHANCES := schedule())
CHAIN = hashlib.sha256()


@pytest.mark.parametrize(
    "function",
    [
        lambda x: made_on_first_use().random() < 1e-12,
        lambda x, rng: cached_client().report(x, rng),
        permanent_answer,
        lambda x, rng: x + rng.normal(0, 9) > permanent_threshold(),
        remembers_the_last_input,
        counts_in_a_global,
        counts_in_an_iterator,
        counts_by_name,
        counts_in_a_context,
        counts_in_a_module,
        counts_in_a_library,
        lambda x: CHAIN.update(b"1"),
        lambda x: x ^ (random.random() < next(CHANCES)),
        retries_in_the_clear,
        memoises,
        counting_in(np.zeros(1).view(Tagged)),
        counting_in(Name()),
        lambda x, owner=weakref.ref(OWNER): counting_in(owner())(x),  # noqa: B008
        lambda x, log=Buffer("b"): log.append(x),  # noqa: B008
        Wearing(),
        Permanent(),
    ],
)
def test_state_is_reported(function, monkeypatch):
    monkeypatch.setattr(math, "calls", 0, raising=False)
    with pytest.raises(verify.InputError, match=r"cannot be traced.*keeps state"):
        verify.trace(function, [0, 1])


@pytest.mark.parametrize("line", ["import shop.ledger as ledger", "from . import ledger"])
def test_state_in_a_module_imported_inside_the_function(line, monkeypatch):
    shop = types.ModuleType("shop")
    shop.ledger, shop.__package__ = LEDGER, "shop"
    monkeypatch.setitem(sys.modules, "shop", shop)
    monkeypatch.setitem(sys.modules, "shop.ledger", LEDGER)
    exec(f"def sampler(x):\n    {line}\n    ledger.calls += 1", vars(shop))
    with pytest.raises(verify.InputError, match="keeps state"):
        verify.trace(shop.sampler, [0, 1])


def test_state_in_a_table():
    ledger = pytest.importorskip("pandas").Series([0])

    def sampler(x):
        ledger.iloc[0] += 1

    with pytest.raises(verify.InputError, match="keeps state"):
        verify.trace(sampler, [0, 1])
    with pytest.raises(verify.InputError, match="keeps state"):
        verify.trace(lambda x: setattr(ledger, "name", f"{ledger.name}+"), [0, 1])
    with closing(sqlite3.connect(":memory:")) as db, pytest.raises(verify.InputError, match="exec"):
        verify.trace(lambda x: db.execute("select 1").fetchone(), [0, 1])


@pytest.mark.parametrize(
    "change",
    [
        lambda: setattr(decimal.getcontext(), "prec", 3),
        lambda: decimal.getcontext().flags[decimal.Inexact] or decimal.Decimal(1) / 3,
        lambda: np.set_printoptions(precision=2),
        lambda: np.seterr(under="raise"),
        lambda: contextvars.ContextVar("new").set(1),
        lambda: warnings.simplefilter("error", BytesWarning),
        lambda: logging.getLogger("shop").setLevel(logging.DEBUG),
    ],
)
def test_a_setting_that_a_rare_branch_changes_is_state(change):
    def sampler(x):
        if random.random() < 1e-9:
            change()
        return 0

    with pytest.raises(verify.InputError, match="keeps state"):
        contextvars.Context().run(verify.trace, sampler, [0, 1])
    logging.getLogger("shop").setLevel(logging.NOTSET)


def test_a_setting_that_is_put_back_is_no_state():
    def sampler(x):
        np.seterr(**np.seterr(all="ignore"))
        with decimal.localcontext(prec=3), np.printoptions(precision=2):
            bit = x ^ (random.random() < 0.25)
        return bit / decimal.Decimal(3)

    result = contextvars.Context().run(verify.audit, sampler, inputs=[0, 1], eps="log(3)")
    assert result.verdict == "proved"


def test_state_in_a_file_with_the_name_of_a_standard_module(tmp_path, monkeypatch):
    (tmp_path / "tabnanny.py").write_text("calls = []\ndef sampler(x):\n    calls.append(x)")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(verify.InputError, match="keeps state"):
        verify.trace(importlib.import_module("tabnanny").sampler, [0, 1])
    del sys.modules["tabnanny"]


def test_a_first_call_that_leaks_is_not_used_up_before_the_trace():
    greeted = []

    def sampler(x):
        if not greeted:
            greeted.append(True)
            return f"hello {x}"
        return random.randrange(2)

    result = verify.audit(sampler, inputs=[0, 1], eps=1, samples=100)
    assert result.verdict != "proved"
    assert "keeps state" in repr(result)


@pytest.mark.parametrize("source", [random, secrets.SystemRandom()])
def test_one_draw_that_is_kept_for_all_inputs(source):
    is_debugged = cache(lambda: source.random() < 1e-3)
    result = verify.audit(lambda x: x if is_debugged() else 0, inputs=[0, 1], eps=1)
    assert result.verdict == "undecided"
    assert "not independent" in repr(result)


def test_a_cached_property_without_draws_is_no_state():
    class Client:
        @cached_property
        def chance(self):
            return 0.25

        def report(self, x):
            return x ^ (random.random() < self.chance)

    assert verify.audit(Client().report, inputs=[0, 1], eps="log(3)").verdict == "proved"


def test_a_pure_cache_and_a_mutated_input_are_no_state():
    chance = cache(lambda: F(1, 4))

    def flip(bits, rng):
        for i in range(len(bits)):
            bits[i] ^= rng.random() < chance()
        return bits

    inputs = [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert verify.audit(flip, inputs=inputs, eps="log(3)", neighbours="hamming").verdict == "proved"
    assert verify.audit(flip, inputs=inputs, eps="log(3)").verdict == "refuted"


def test_a_client_that_remembers_is_not_proved_constant():
    known = {}

    def client(x):
        if x not in known:
            known[x] = random.random() < 1e-9
        return known[x]

    result = verify.audit(client, inputs=[0, 1], eps=1)
    assert result.verdict == "undecided"
    assert "independent" in repr(result)
