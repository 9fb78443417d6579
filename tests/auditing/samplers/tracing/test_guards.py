"""What must not be proved, because the function depends on more than its input and its draws."""

import ctypes
import datetime
import io
import math
import os
import random
import sys
import threading
import time
import types
import uuid
import warnings
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from decimal import Decimal
from fractions import Fraction as F
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import verify

HIDDEN = deque([random.Random])  # where no stand-in is put
ENTROPY = partial(os.urandom, 8)


def swallows(x, rng):
    try:
        return x if math.sin(rng.random()) < 1e-9 else 0
    except BaseException:
        return 0


class OwnRandom(random.Random):
    pass


class Candidate:
    pass


def in_another_thread():
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(lambda: int.from_bytes(os.urandom(8))).result()


def shuffles_a_masked_array(x, rng):
    items = np.ma.array([0, 1], mask=[x, 1 - x])
    rng.shuffle(items)
    return items.data.tolist()


def reseeds(x, rng):
    np.random.seed(1)
    return x ^ (np.random.rand() < 0.5)


def twins(x, rng, first=random.Random(1), second=random.Random(1)):  # noqa: B008
    return x ^ (first.random() < 0.5) ^ (second.random() < 0.5)


def catches_what_a_symbol_raises(x, rng):
    try:
        return x + int(Decimal(rng.random())) if rng.random() < 1e-9 else 0
    except TypeError:
        return 0


def cancels_large_noise(x, rng):
    noise, mask = rng.normal(0, 100), rng.normal(0, 1e30)
    return rng.random() < 1e-9 and x + noise + mask - mask > 0.5


def rarely(source):
    """A leak that repeating the calls would never show."""
    return lambda x, rng: -1 - x if source() < 1e-12 else int(rng.integers(2))


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda x, rng: str(rng.random()), "real float"),
        (swallows, "real float"),
        (lambda x, rng: rng.gamma(2) > x, "gamma"),
        (lambda x, rng: rng.spawn(1)[0].integers(2), "spawn"),
        (lambda x, rng: int(np.random.Generator.random(rng) < 1e-12), "no stand-in"),
        (lambda x, rng: rng.choice(3, 2, False, shuffle=False), "shuffle=False"),
        (lambda x, rng: np.random.default_rng(rng.integers(2**32)).integers(2), "seeds"),
        (lambda x, rng: rng.laplace() + rng.laplace() + rng.normal() > x, "no tree"),
        (lambda x, rng: x if rng.normal() == 0 else 0, "equality"),
        (shuffles_a_masked_array, "MaskedArray"),
        (reseeds, "seed"),
        (twins, "one seed"),
        (rarely(lambda: int.from_bytes(*map(os.urandom, [8]))), "do not fix"),
        (catches_what_a_symbol_raises, "catches a TypeError"),
        (lambda x, rng: 2 + x if rng.laplace(1e9) == rng.laplace(1e9) else 0, "cannot be measured"),
        (cancels_large_noise, "cannot be measured"),
        (rarely(lambda: OwnRandom().random()), "do not fix"),
        (rarely(lambda: int.from_bytes(os.urandom(8))), "do not fix"),
        (rarely(time.time), "do not fix"),
        (rarely(lambda: datetime.datetime.today().year), "do not fix"),
        (rarely(lambda: int.from_bytes(ENTROPY())), "do not fix"),
        (rarely(in_another_thread), "do not fix"),
        (rarely(lambda: id(object())), "address"),
        (rarely(lambda: min(map(id, [[]]))), "address"),
        (rarely(lambda: len({Candidate(), Candidate()})), "address"),
        (rarely(lambda: sys.getrefcount(None)), "do not fix"),
        (rarely(lambda: HIDDEN[0]().random()), "do not fix"),
        (rarely(lambda: np.empty(2)[1] != 7), "never set"),
        (lambda x: np.empty_like([x, x]), "never set"),
        (rarely(lambda: np.ndarray(2)[1] != 7), "never set"),
        (rarely(lambda: np.negative([1, 1], where=[True, False])[1] != 7), "never set"),
        (lambda x, entries=np.zeros(10**5).flat: next(entries, x), "flatiter"),  # noqa: B008
        (lambda x, rng: x * (rng.exponential() * 1e-316 <= 0), "cannot be measured"),
        (lambda x, rng: rng.integers(2**32), "too many branches"),
    ],
)
def test_what_escapes_the_tracer_is_refused(function, reason):
    with pytest.raises(verify.InputError, match=f"cannot be traced.*{reason}.*--no-trace"):
        verify.audit(function, inputs=[0, 1], eps=1, trace=True)


@pytest.mark.parametrize(
    "source",
    [
        random.random,
        np.random.rand,
        np.random.default_rng(0).random,
        random.Random(0).random,
        random.SystemRandom().random,
        lambda: np.random.default_rng().random(),
        lambda own=np.random.default_rng(): own.random(),  # noqa: B008
        lambda own=types.SimpleNamespace(rng=np.random.RandomState()): own.rng.rand(),  # noqa: B008
    ],
)
def test_a_rare_leak_is_found_whatever_generator_it_uses(source):
    assert verify.audit(rarely(source), inputs=[0, 1], eps=5).verdict == "refuted"


def test_a_seed_inside_the_function_is_no_randomness():
    def seeded(x, rng=None):
        rng = rng or np.random.default_rng(42)
        return x ^ int(rng.random() < 0.25)

    result = verify.audit(seeded, inputs=[0, 1], eps=2)
    assert result.verdict == "refuted"
    assert "without rng" in repr(result)
    with pytest.raises(verify.InputError, match="real runs gave"):
        verify.trace(seeded, [0, 1])


def test_everything_is_put_back_and_other_threads_get_real_draws():
    before = [dict(vars(module)) for module in (random, np.random, math)], dict(globals())
    state, drawn, done = random.getstate(), set(), threading.Event()
    verify.trace(lambda x: [int(random.random() < 0.3 + x / 3) for _ in range(50)], [0, 1])
    assert ([vars(module) for module in (random, np.random, math)], globals()) == before
    assert random.getstate() == state

    def draw():
        while not done.is_set():
            drawn.add(type(random.SystemRandom().random()))

    (thread := threading.Thread(target=draw)).start()
    try:
        verify.trace(lambda x: x ^ (random.random() < 0.25), [0, 1])
    finally:
        done.set()
        thread.join()
    assert drawn == {float}


def test_printing_is_no_obstacle(monkeypatch):
    class Notebook:
        def write(self, text):
            return os.getpid()

    def sampler(x):
        print("asked about", x)
        return x ^ (random.random() < 0.25)

    monkeypatch.setattr(sys, "stdout", Notebook())
    assert verify.audit(sampler, inputs=[0, 1], eps=2).verdict == "proved"


def test_what_is_printed_into_the_output_counts():
    def sampler(x):
        report = io.StringIO()
        if random.random() < 1e-9:
            print(x, file=report)
        return report.getvalue()

    def captures(x):
        with redirect_stdout(io.StringIO()) as report:
            print(x * (random.random() < 1e-9))
        return report.getvalue()

    assert verify.audit(sampler, inputs=[0, 1], eps=2).verdict == "refuted"
    assert verify.audit(captures, inputs=[0, 1], eps=2).verdict == "refuted"


def test_a_warning_or_a_rare_error_that_tells_the_input_counts():
    def records(x):
        with warnings.catch_warnings(record=True) as caught:
            if random.random() < 1e-9:
                warnings.warn(f"clipped {x}", stacklevel=1)
        return [str(warning.message) for warning in caught]

    def raises(x):
        if random.random() == 0:
            raise ValueError(x)
        return 0

    assert verify.audit(records, inputs=[0, 1], eps=2).verdict == "refuted"
    assert verify.audit(raises, inputs=[0, 1], eps=2).verdict == "refuted"


def test_rng_is_of_the_class_that_the_function_means():
    def never_lies_with_2(x, rng: np.random.RandomState):
        return x if rng.random() < 0.5 else rng.randint(0, 2)

    def correct(x, rng: random.Random):
        return x if rng.random() < 0.5 else rng.randint(0, 2)

    claim = {"inputs": range(3), "eps": "log(4)"}
    assert verify.audit(never_lies_with_2, **claim).verdict == "refuted"
    assert verify.audit(never_lies_with_2, trace=False, **claim).verdict == "refuted"
    assert verify.audit(correct, **claim).verdict == "proved"
    assert verify.audit(lambda x, rng: rng.rand() < 0.5, **claim).verdict == "proved"
    with pytest.raises(verify.InputError, match=r"rng\.randint.*Annotate"):
        verify.audit(lambda x, rng: correct(x, rng), **claim)


def test_an_attribute_that_pickle_leaves_out_is_seen():
    class Report:
        def __getstate__(self):
            return None

    def sampler(x):
        report = Report()
        report.raw = x
        return report

    assert verify.audit(sampler, inputs=[0, 1], eps=2).verdict == "refuted"


def test_the_result_says_that_an_earlier_draw_is_a_constant():
    mask = random.getrandbits(1)
    result = verify.audit(lambda x: x ^ mask, inputs=[0, 1], eps=2)
    assert result.verdict == "refuted"
    assert "counts as a constant that the observer knows" in repr(result)


def test_compiled_code_is_refused():
    with pytest.raises(verify.InputError, match="compiled code"):
        verify.trace(rarely(ctypes.pythonapi.Py_IsInitialized), [0, 1])


def test_an_unknown_extension_is_refused():
    escape = pytest.importorskip("markupsafe._speedups")._escape_inner
    with pytest.raises(verify.InputError, match="compiled code"):
        verify.trace(rarely(lambda: len(escape("text"))), [0, 1])


def test_reading_a_file_that_is_already_open_is_refused(tmp_path):
    (tmp_path / "noise").write_bytes(bytes(10**5))
    with (tmp_path / "noise").open("rb") as noise, pytest.raises(verify.InputError, match="Read"):
        verify.trace(rarely(lambda: len(next(noise, b""))), [0, 1])


def test_a_type_that_gives_the_input_away_is_explained():
    def sampler(x, rng):
        return x if rng.random() < F(1, 2) else rng.integers(2)

    result = verify.audit(sampler, inputs=[0, 1], eps=2)
    assert result.verdict == "refuted"
    assert "np.int64(0)" in repr(result)
    assert verify.audit(sampler, inputs=[0, 1], eps="log(3)", project=int).verdict == "proved"


def test_what_cannot_be_traced_is_sampled_with_the_reason():
    result = verify.audit(lambda x, rng: bool(rng.beta(2, 2) < 0.2 + x / 2), inputs=[0, 1], eps=1)
    assert result.verdict == "refuted"
    assert "cannot be traced: it uses a generator's beta" in repr(result)


def test_an_error_on_a_rare_branch_is_reported():
    with pytest.raises(verify.InputError, match="ZeroDivisionError on the input 0"):
        verify.trace(lambda x, rng: 1 / x if rng.random() < 1e-9 else 0, [0, 1])


@pytest.mark.parametrize(
    "is_scalar",
    [
        np.isscalar,
        lambda u: isinstance(u, float),
        lambda u: type(u) is float,
        lambda u: not hasattr(u, "__index__"),
    ],
)
def test_a_branch_on_the_kind_of_a_draw_goes_the_real_way(is_scalar):
    def leaky(x, rng):
        u = rng.random()
        return x if u < (0.99 if is_scalar(u) else 0.5) else 1 - x

    assert verify.audit(leaky, inputs=[0, 1], eps=1).verdict == "refuted"


@pytest.mark.parametrize(
    "source",
    [
        lambda: np.random.SeedSequence().entropy,
        lambda: np.random.default_rng(np.random.SeedSequence()).random(),
        lambda: uuid.uuid4().int,
        lambda: len(Path(__file__).read_text()),
        lambda: np.fromfile(__file__, np.uint8, 1)[0],
        lambda: np.datetime64("now").astype(int),
    ],
)
def test_entropy_files_and_clocks_are_noticed_late_in_a_long_trace(source):
    def sampler(x):
        bits = np.random.random(1000) < 0.5
        return bits & False if x == 30 and source() < 1e-12 else bits

    with pytest.raises(verify.InputError, match="do not fix"):
        verify.trace(sampler, range(32))
