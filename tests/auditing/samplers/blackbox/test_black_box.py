"""The black-box audit: its guarantee, its power, and what it makes of outputs."""

import json
import math
import random
import threading
from collections import namedtuple
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

import verify
from verify.auditing.samplers.outputs import key_of, shown


def response(eps, k=3):
    keep = (math.exp(eps) - 1) / (math.exp(eps) + k - 1)
    return lambda x: x if random.random() < keep else int(random.random() * k)


def audit(sampler, eps=1, k=3, **options):
    return verify.audit(sampler, inputs=range(k), eps=eps, **{"trace": False} | options)


def test_false_alarms_and_wrong_bounds_stay_within_alpha():
    results = [audit(response(1), alpha=0.2, samples=1000, seed=seed) for seed in range(25)]
    assert sum(result.verdict == "refuted" or result.epsilon > 1 for result in results) <= 5
    assert np.median([result.epsilon for result in results]) > 0.5


def test_the_defaults_catch_a_five_percent_excess_and_stop_early():
    result = audit(response(1.05))
    assert result.verdict == "refuted"
    assert 1 <= result.epsilon <= 1.05
    assert result.samples < 250_000
    assert result.event.outputs == (str(result.event.inputs[0]),)
    assert "statistical" in repr(result)


def test_a_correct_sampler_is_supported_with_its_power():
    result = audit(response(1))
    document = json.loads(json.dumps(result.to_dict()))
    assert (document["verdict"], document["witness"]) == ("supported", None)
    assert 0.9 < document["epsilon"] <= 1 < document["assurance"]["epsilon"] < 1.1
    assert document["delta"] == 0
    assert 0.3 < document["eta_tv"] <= (math.e - 1) / (math.e + 2)
    with pytest.raises(TypeError):
        bool(result)


@pytest.mark.parametrize("samples", [3, 30, 300, 1000, 3000, 10_000])
def test_a_large_leak_is_never_supported_for_want_of_samples(samples):
    result = audit(response(1.4), samples=samples)
    assert result.verdict != "supported"
    assert result.samples <= samples


def test_a_claim_too_weak_to_test_is_undecided():
    assert audit(lambda x: x, eps=20, samples=5000).verdict == "undecided"


def test_delta():
    def sampler(x):
        return x if random.random() < 0.1 else "erased"

    assert audit(sampler, eps=0, delta=0.1, delta_tolerance=0.02).verdict == "supported"
    result = audit(sampler, eps=2, delta=0.05)
    assert result.verdict == "refuted"
    assert result.delta <= 0.1


def test_neighbours():
    def geometric(x):
        noise = int(random.expovariate(1)) - int(random.expovariate(1))
        return min(max(x + noise, 0), 3)

    assert audit(geometric, k=4, neighbours="adjacent").verdict == "supported"
    assert set(audit(geometric, k=4, neighbours=lambda x, z: z - x == 3).event.inputs) == {0, 3}
    assert audit(geometric, k=4).verdict == "refuted"


def test_one_bad_input_among_many_is_found():
    honest, leaky = response(2, 200), response(4, 200)
    result = audit(lambda x: leaky(x) if x == 137 else honest(x), eps=2, k=200)
    assert (result.verdict, result.event.inputs[0]) == ("refuted", 137)


def test_unique_outputs_are_undecided_until_projected():
    def sampler(x, honest=response(1)):  # noqa: B008
        return honest(x), random.getrandbits(60)

    result = audit(sampler, samples=10_000)
    assert result.verdict == "undecided"
    assert "unique" in result.notes[0]
    assert audit(sampler, project=lambda y: y[0]).verdict == "supported"


def test_measuring_without_a_claim():
    result = audit(response(1), eps=None, samples=200_000)
    assert result.verdict is None
    assert 0.92 < float(result.epsilon) <= 1
    assert 0.34 < float(result.delta) <= (math.e - 1) / (math.e + 2)
    assert repr(result).startswith("measured")
    assert json.loads(json.dumps(result.to_dict()))["event"]


@pytest.mark.parametrize(
    "form", [np.asarray, list, iter, lambda ys: np.c_[ys, ys], lambda ys: ys.astype(str)]
)
def test_batch_samplers(form):
    def sampler(x, n, rng):
        return form(x ^ (rng.random(n) < 0.25))

    assert audit(sampler, "log(3)", 2, batch=True, samples=60_000).verdict == "supported"
    assert audit(sampler, 1, 2, batch=True).verdict == "refuted"
    assert audit(sampler, 1, 2, batch=True, project=lambda y: 0, samples=500).epsilon == 0


def test_a_batch_that_shares_its_noise_is_reported():
    result = audit(
        lambda x, n: [x ^ (random.random() < 0.3)] * n,
        k=2,
        batch=True,
        alpha=1e-200,
        samples=50_000,
    )
    assert result.verdict == "undecided"
    assert "not independent" in result.notes[-1]


def test_ideal_floats_that_differ_by_rounding_are_one_output():
    def tenths(x):
        return 0.3 * x + 0.1 * (3 * (x ^ (random.random() < 0.3)) - 3 * x)

    assert audit(tenths, k=2).verdict == "refuted"
    assert audit(tenths, k=2, ideal=True, samples=60_000).verdict == "supported"


@dataclass
class Report:
    value: object


DISTINCT = [
    lambda: 1, lambda: 1.0, lambda: True, lambda: "1", lambda: b"1", lambda: np.int64(1),
    lambda: np.int32(1), lambda: 0.0, lambda: -0.0, lambda: float("nan"), lambda: None,
    lambda: [1, 2], lambda: [2, 1], lambda: (1, 2), lambda: [1, 2, 2], lambda: [[1], 2],
    lambda: [True, 2], lambda: iter([1, 2]), lambda: (y for y in [2, 1]), lambda: {1, 2},
    lambda: {1: 0, 2: 0}, lambda: {2: 0, 1: 0}, lambda: np.array([1, 2]),
    lambda: np.array([[1, 2]]), lambda: np.array([1.0, 2]), lambda: np.array([1, None]),
    lambda: np.array([]), lambda: bytearray(b"1"), lambda: Fraction(1), lambda: 1j,
    lambda: Report(1), lambda: Report(2), lambda: namedtuple("Pair", "a b")(1, 2),
    lambda: ("list", (1, 2)),
]  # fmt: skip


def test_outputs_are_equal_only_if_an_observer_could_not_tell():
    assert all(key_of(make()) == key_of(make()) for make in DISTINCT)
    assert all(key_of(one()) != key_of(other()) for one, other in combinations(DISTINCT, 2))
    assert all(shown(key_of(make())) for make in DISTINCT)


def test_a_reused_buffer_is_read_at_once():
    buffer = [0]

    def sampler(x):
        buffer[0] = x
        return buffer

    assert audit(sampler).verdict == "refuted"


def test_the_global_generators_are_left_as_they_were():
    before = random.getstate(), np.random.get_state()[1].tolist()
    audit(response(3))
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before


def test_workers_change_nothing():
    def sampler(x, rng):
        return int(rng.random() < 0.4 + x / 10) + (random.random() < 0.5) + (np.random.rand() < 0.5)

    one, two = (audit(sampler, samples=60_000, jobs=jobs) for jobs in (1, 2))
    assert one.to_dict() == two.to_dict()
    assert audit(sampler, samples=60_000, seed=1).to_dict() != one.to_dict()


def test_a_dask_cluster_whose_threads_share_generators_changes_nothing():
    distributed = pytest.importorskip("distributed")
    shape = {"n_workers": 1, "threads_per_worker": 3, "processes": False, "protocol": "tcp"}
    with distributed.LocalCluster(host="127.0.0.1", dashboard_address=None, **shape) as cluster:
        remote = audit(response(1), samples=100_000, jobs=cluster.scheduler_address)
    assert remote.to_dict() == audit(response(1), samples=100_000).to_dict()


def test_a_sampler_that_cannot_be_sent_to_workers():
    lock = threading.Lock()
    with pytest.raises(verify.InputError, match="cannot be pickled"):
        audit(lambda x: lock.locked(), samples=60_000, jobs=2)


@pytest.mark.parametrize("chance", [0.5, 1e-9])
def test_a_sampler_with_its_own_generator_is_not_copied_to_workers(chance):
    own = np.random.default_rng(0)
    result = audit(lambda x: own.random() < chance, samples=1000, jobs=2)
    assert "ran in one process" in result.notes[0]


@pytest.mark.parametrize(
    ("sampler", "options", "message"),
    [
        (lambda x: [1, 2][x], {}, "IndexError on the input 2"),
        (lambda x: None, {"samples": 100}, "None every time"),
        (lambda x: lambda: x, {}, "is a function"),
        (lambda x: iter(int, 1), {}, "more than 100,000 items"),
        (lambda x: memoryview(b"1"), {}, "project="),
        (abs, {"project": len}, "or project, raised TypeError"),
        (abs, {"alpha": 0}, "alpha = 0"),
        (abs, {"samples": 1.5}, "samples = 1.5"),
        (abs, {"sample": 10}, "not an option"),
        (abs, {"eps": -1}, "eps = -1"),
        (lambda x, n: [x], {"batch": True}, "must return n outputs"),
        (lambda x, n: x, {"batch": True}, "must return n outputs"),
        (abs, {"delta": 2}, "delta = 2"),
        (abs, {"k": 10**12}, "from 2 to 1024"),
        (abs, {"c": 0.1}, "cannot test PML"),
    ],
)
def test_bad_input(sampler, options, message):
    with pytest.raises(verify.InputError, match=message):
        audit(sampler, **options)
