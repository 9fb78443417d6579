"""Leaks in outputs that hardly repeat, wherever in them they sit."""

import random
import struct
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest

import verify
from verify.auditing.samplers.blackbox.learning.features import Features
from verify.auditing.samplers.blackbox.learning.grid import cut, smoother
from verify.auditing.samplers.blackbox.learning.tree import TrainingSet
from verify.auditing.samplers.outputs import key_of


def audit(sampler, eps=1, inputs=(0, 1), samples=100_000, **options):
    return verify.audit(sampler, inputs=inputs, eps=eps, trace=False, samples=samples, **options)


def unary(x):
    bits = np.random.random(1000) < 0.1
    bits[x] = random.random() < 0.9
    return bits


def with_bit_9(x):
    (word,) = struct.unpack("q", struct.pack("d", random.random()))
    return struct.unpack("d", struct.pack("q", word & ~512 | x << 9))[0]


def error_text(x):
    return f"{random.randrange(10 ** random.randrange(9))}: {x}" if random.random() < 0.02 else "ok"


def subset(x):
    others = random.sample([v for v in range(60) if v != x], 20)
    return sorted([x, *others[1:]] if random.random() < 0.8 else others)


@dataclass
class Report:
    nonce: int
    fields: dict


LEAKS = {
    "len(y)": lambda x: random.randbytes(16 + x),
    "type(y[1])": lambda x: (random.random(), (int, bool)[x](random.random() < 0.5)),
    "lowest set bit": lambda x: x + np.random.laplace(),
    "bit 9 of y": with_bit_9,
    "bit 0 of y": lambda x: x + 2 * random.randrange(-(10**9), 10**9),
    "bit 150 of y": lambda x: random.getrandbits(200) | x << 150,
    "y[90": lambda x: unary(900 + x),
    "y.flat[90": lambda x: unary(900 + x).reshape(10, 100),
    "y[112]": lambda x: np.packbits(unary(900 + x)).tobytes(),
    "y.count(3": lambda x: subset(30 + x),
    "ord(y[-1])": error_text,
    "a score of": lambda x: np.random.normal(0.3 * x, 1, 40).round(3),
    "y[0]": lambda x: Report(random.getrandbits(60), {"v": x ^ (random.random() < 0.1)}),
}  # fmt: skip


@pytest.mark.parametrize("part", LEAKS)
def test_the_event_names_the_part_that_leaks(part):
    result = audit(LEAKS[part])
    assert result.verdict == "refuted"
    assert part in " ".join(result.witness.outputs)
    (hits, misses), (n, m) = result.witness.hits, result.witness.draws
    assert hits / n > np.e * misses / m


def test_a_sparse_vector_of_bits_is_shown_by_its_ones():
    result = audit(lambda x: np.arange(1000) == x, inputs=(128, 129))
    assert result.witness.outputs == (f"1000 zeros but for y[{result.witness.inputs[0]}] = True",)


def test_the_tail_of_a_real_number_without_its_bits():
    def laplace(x):
        return x + np.random.laplace()

    assert audit(laplace, eps=0.8, ideal=True).verdict == "refuted"
    result = audit(laplace, ideal=True, samples=105_000)
    assert (result.verdict, result.samples) == ("undecided", 105_000)
    assert 0.8 < result.epsilon <= 1


def test_one_leaky_input_among_many_with_unique_outputs():
    result = audit(lambda x: np.random.normal([0, 3 * (x == 37), 0]), inputs=range(60))
    assert result.verdict == "refuted"
    assert 37 in result.witness.inputs


def test_a_classifier_fitted_to_noise_raises_no_more_alarms_than_alpha():
    noise = lambda x: np.random.random(3)  # noqa: E731
    results = [audit(noise, eps=0, alpha=0.2, samples=600, seed=seed) for seed in range(10)]
    assert sum(result.verdict == "refuted" for result in results) <= 2


ODD = [
    0, -5, -(2**63), 2**64 + 3, -(10**400), True, None, 1.5, -0.0, 5e-324, float("nan"),
    float("inf"), "", "a{}%s\ud800", b"", b"xyz", (), [1, [2.5, "b"], 2**70], [3, 4, 3], {1: 2},
    {7}, np.array([]), np.array([[1, 2], [3, 4]]), np.array([2**64 - 1], np.uint64),
    np.array(["ab"]), np.array([0.1, 3], np.float32), np.array([1j]), np.int8(-128), np.str_(""),
    np.bool_(True), Fraction(1, 3), Report(1, {}), int, np.array(4),
    np.array([True, False]), bytearray(b"q"),
]  # fmt: skip


def test_a_column_depends_on_each_output_alone():
    """Otherwise a cell would not be an event, and the guarantee would fail."""
    keys = list(map(key_of, ODD))
    together, apart = Features(keys), [Features([key]) for key in keys]
    columns = [*together.value_columns(), *list(together.bit_columns(True))[::7]]
    assert len(columns) > 200
    for column in columns:
        assert together[column].tolist() == [alone[column][0] for alone in apart], column


def test_odd_outputs_can_be_learned_from():
    assert audit(lambda x: (random.choice(ODD), random.random(), x)).verdict == "refuted"


def test_a_grid_of_smoothed_cells_finds_a_slight_slope_in_the_noise():
    rng = np.random.default_rng(0)
    codes = rng.integers(128, size=(2, 20_000), dtype=np.uint8)
    (splits, kernel), leaves = (
        cut(TrainingSet(codes, *np.ones((2, 20_000), int))),
        np.zeros(20_000, int),
    )
    for new, (leaf, column, code) in enumerate(splits, 1):
        leaves[(leaves == leaf) & (codes[column] > code)] = new
    sizes = np.bincount(leaves)
    assert sizes.max() < 0.01 * len(leaves)
    slope = (np.bincount(leaves, codes[0]) / sizes - 63.5) / 600
    counts = rng.poisson(4 * sizes * np.exp([slope, 0 * slope]))
    raw, smoothed = (np.log(p / q) - slope for p, q in (counts, smoother(kernel, counts)(counts)))
    assert smoothed.std() < raw.std() / 3


@pytest.mark.parametrize("form", [np.asarray, np.ndarray.tolist])
def test_a_count_of_bits_that_leaks_only_together_with_the_bits(form):
    def flips_eight(x):
        return form((np.arange(30) == x) ^ (np.random.permutation(30) < 8))

    result = audit(flips_eight, eps=3)
    assert "count_nonzero(y)" in " ".join(result.witness.outputs)
