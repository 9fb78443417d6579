"""Where a symbolic value could act unlike a real one, the law is the real one or none is given."""

import json
import math
import random

import numpy as np
import pytest

import mechanisms
import verify
from verify.auditing.samplers.laws import agreement, finite
from verify.auditing.samplers.sampler import read_sampler
from verify.auditing.samplers.tracing.tracer import STRATEGIES, traces

TABLE = np.array([5, 7])


def coin():
    return random.random() < 0.5


def deferred(function):
    sampler = read_sampler(function, [0, 1])
    return sampler, next(traces(sampler, False, STRATEGIES[1:2]))


def sets_all_or_none(x):
    entries = TABLE.copy()
    entries[coin()] = x
    return entries


def writes_to_out(x, rng):
    entries = TABLE.copy()
    same = np.add(rng.integers(2, size=2), 1, out=entries, where=TABLE > 5)
    same[0] = x
    return entries


def ravels_after_a_transpose(x, rng):
    columns = np.transpose(rng.integers(2, size=(2, 2)))
    in_rows, in_columns = columns.copy(), columns + 1
    in_rows.ravel()[1] = in_columns.ravel()[1] = 9
    return in_rows, in_columns


def repeats_a_list_in_place(x):
    items = same = [x]
    items *= 1 + coin()
    return same


def writes_to_a_contiguous_array(x):
    entries = np.zeros(2)
    np.ascontiguousarray(entries)[0] = coin()
    return entries


def fills_an_empty_array(x, rng):
    entries, mask = np.empty(3, int), rng.random(3) < 0.5
    entries[mask], entries[~mask] = x, 2
    return entries


def flips_a_real_array(x, rng):
    entries = TABLE.copy()
    np.flip(entries, rng.integers(2) - 1)[0] = x
    return entries


@pytest.mark.parametrize(
    "function",
    [
        lambda x, rng: np.clip(np.round(x + rng.uniform(-2, 2, 2)), 0, 2),
        lambda x, rng: np.clip(np.round(x + rng.uniform(-2, 2, 2)), np.zeros(2), np.ones(2)),
        lambda x, rng: np.clip(np.round(rng.uniform(-2, 2, 2)), -1, 0),
        lambda x, rng: np.argsort(np.array([1, 1, 0, 0, rng.random() + 0.5, 0, 1, 0, 0])),
        lambda x, rng: rng.integers(1000, size=1) * 6364136223846793005 > 0,
        lambda x, rng: bytes(rng.integers(2, size=2)),
        lambda x, rng: (rng.random(2) < 0.5) ** 2,
        lambda x: np.invert([coin(), coin()]).tolist(),
        lambda x: np.add([coin()], [coin()]).tolist(),
        lambda x, rng: rng.choice([3, 5, 7], 2, replace=False),
        repeats_a_list_in_place,
        writes_to_a_contiguous_array,
        fills_an_empty_array,
        sets_all_or_none,
        writes_to_out,
        ravels_after_a_transpose,
        flips_a_real_array,
    ],
)
def test_deferred_values_give_the_law_of_real_runs(function):
    sampler, found = deferred(function)
    agreement.require_rows(sampler, [finite.row_of(found, index) for index in range(2)])


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda x, rng: np.isnan(np.maximum(rng.random(), math.nan)), "maximum"),
        (lambda x, rng: np.argmax([rng.random(), math.nan, 0.5]), "real float"),
        (lambda x, rng: np.searchsorted([0.2, math.nan], rng.random(), "right"), "real float"),
        (lambda x, rng: np.floor([rng.uniform(-1, 1)]).tolist(), "real float"),
        (lambda x, rng: rng.normal(1000 * x) > np.float32(1000 * x), "short float"),
        (lambda x, rng: len(bytearray(rng.integers(2, size=2))), "bytearray"),
        (eval("lambda x: TABLE[coin()].tolist()"), "truth value"),
        (lambda x, rng: rng.choice(2, size=()), "no dimensions"),
    ],
)
def test_what_would_be_followed_wrongly_is_refused(function, reason):
    with pytest.raises(verify.InputError, match=reason):
        deferred(function)


def serialises(x, is_rare):
    return x * ("true" in json.dumps(is_rare, default=str))


def overflows(x, is_rare):
    try:
        with np.errstate(over="raise"):
            return len(np.full(2, 1e308 * x) * 10) if is_rare else 2
    except FloatingPointError:
        return 0


@pytest.mark.parametrize("leak", [serialises, overflows])
def test_a_rare_branch_that_symbolic_values_miss_is_found_with_real_ones(leak):
    def sampler(x):
        return leak(x, random.random() < 1e-9), np.random.random(20) < 0.5

    with pytest.raises(verify.InputError, match="miss a way"):
        verify.trace(sampler, [0, 1])


def test_a_loop_is_not_summed_over_an_iterator_that_hides_its_place():
    def sampler(x):
        tries = np.arange(60).flat
        while coin():
            if next(tries, None) is None:
                return 1 + x
        return 0

    assert verify.audit(sampler, inputs=[0, 1], eps=1).verdict == "refuted"


@pytest.mark.parametrize(
    "function",
    [
        lambda x, rng: rng.normal(size=2)[[0, x]],
        lambda x, rng: np.repeat(x + rng.laplace(size=1), 2),
    ],
)
def test_one_noise_in_two_entries_is_not_taken_for_two(function):
    with pytest.raises(verify.InputError, match="tied"):
        verify.audit(function, inputs=[0, 1], eps=1, ideal=True, trace=True)


def test_a_mechanism_samples_exactly_with_any_generator():
    K = mechanisms.randomized_response(5, 1)
    assert list(verify.trace(K.sample, range(5))) == list(K)
    assert verify.audit(K.sample, inputs=range(5), eps=1).verdict == "proved"
    assert verify.audit(lambda x: K.sample(x, 0), inputs=range(5), eps=1).verdict == "refuted"


def test_a_rare_negative_zero_is_not_clipped_away():
    def sampler(x, rng):
        return np.clip(np.round(np.where(rng.random(30) < 1e-9, -0.2 * x, 1.0) + 0.0), 0, 1)

    survives = np.signbit(np.clip(-np.zeros(30), 0, 1)).any()  # it does not in NumPy 2.0
    expected = "refuted" if survives else "proved"
    assert verify.audit(sampler, inputs=[0, 1], eps=1).verdict == expected


def test_the_sign_of_nan_is_seen():
    result = verify.audit(lambda x: -math.nan if x else math.nan, inputs=[0, 1], eps=1)
    assert result.verdict == "refuted"


def test_a_rounded_histogram_is_judged_apart_from_its_last_tails():
    def histogram(x, rng):
        return np.round(np.eye(4)[x] + rng.laplace(0, 2, 4)).astype(int)

    result = verify.audit(histogram, inputs=[0, 1], eps=1.001)
    assert result.verdict == "supported"
    assert float(result.epsilon) == pytest.approx(1, abs=1e-4)
    assert verify.audit(histogram, inputs=[0, 1], eps=0.999).verdict == "refuted"
    with pytest.raises(verify.InputError, match="rounded noise"):
        verify.audit(histogram, inputs=[0, 1], against="ldp(2, 0)")


def test_neighbours_are_not_read_off_the_text_of_inputs():
    with pytest.raises(verify.InputError, match="distinct sequences"):
        verify.audit(len, inputs=[{0}, {1}, {0, 1}], eps=1, neighbours="hamming")
    claim = {"inputs": [1, 1.0, 2.0], "eps": 1}
    verdicts = [
        verify.audit(lambda x: type(x) is int, neighbours=[(one, 2.0)], **claim).verdict
        for one in (1, 1.0)
    ]
    assert verdicts == ["refuted", "proved"]
