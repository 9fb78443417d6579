"""Vectors at real sizes, in many styles."""

import math
import random
import secrets
from dataclasses import dataclass
from fractions import Fraction as F

import numpy as np
import pytest

import verify
from benchmarks.traced_samplers import sketch_row

BITS, FLIP = 40, 0.25


def flipped(bit):
    if random.random() < FLIP:
        return 1 - bit
    return bit


def with_a_helper(x):
    return [flipped(int(i == x)) for i in range(BITS)]


def in_place(x):
    vector = np.zeros(BITS, dtype=int)
    vector[x] = 1
    for i in range(BITS):
        if np.random.rand() < FLIP:
            vector[i] ^= 1
    return vector


def with_continue(x):
    report = []
    for i in range(BITS):
        if secrets.randbelow(4):
            report.append(i == x)
            continue
        report += [i != x]
    return tuple(report)


def with_and_or(x):
    draws = [random.random() for _ in range(BITS)]
    return [(i == x and u >= FLIP) or (i != x and not u >= FLIP) for i, u in enumerate(draws)]


def with_a_mask(x):
    signs = np.full(BITS, -1)
    signs[x] = 1
    signs[np.random.rand(BITS) < FLIP] *= -1
    return signs


def with_one_bit_drawn_again(x):
    bits = np.random.choice([1, 0], size=BITS, p=[FLIP, 1 - FLIP])
    bits[x] = 0
    bits[x] += [0, 1][random.random() >= FLIP]
    return bits


@dataclass
class Report:
    cohort: int
    bits: list


STYLES = [
    with_a_helper,
    in_place,
    with_continue,
    with_and_or,
    with_a_mask,
    with_one_bit_drawn_again,
    lambda x: Report(cohort := random.randrange(2), with_a_helper((x + cohort) % 3)),
    lambda x, rng: np.eye(BITS, dtype=bool)[x] ^ (rng.random(BITS) < FLIP),
    lambda x, rng: (rng.random(BITS) < np.where(np.arange(BITS) == x, 0.75, FLIP)).tolist(),
    lambda x: {"bits": [random.choices([i == x, i != x], [3, 1])[0] for i in range(BITS)]},
]


@pytest.mark.parametrize("sampler", STYLES)
def test_unary_encoding_in_any_style(sampler):
    result = verify.audit(sampler, inputs=range(3), eps="log(9)", trace=True)
    assert (result.verdict, result.epsilon.exact) == ("proved", "log(9)")
    assert result.mechanism.delta("log(3)").lower == F(3, 8)  # 9/16 - 3/16, on two bits


def test_unary_encoding_on_a_thousand_bits_for_all_inputs():
    def sampler(x):
        chances = np.full(1000, 1 / (1 + math.e))
        chances[x] = 0.5005 if x == 777 else 0.5
        return np.random.random(1000) < chances

    result = verify.audit(sampler, inputs=range(1000), eps=1)
    assert result.verdict == "refuted"
    assert 777 in result.witness.pair
    assert float(result.epsilon) == pytest.approx(1 + math.log(0.5 / 0.4995))


def test_rappor_with_both_stages():
    def bloom(x):
        return [int(i in (x, 64 + x)) for i in range(128)]

    def looped(x):
        report = []
        for bit in bloom(x):
            u = random.random()
            if u < 0.25:
                bit = 1
            elif u < 0.5:
                bit = 0
            report.append(int(random.random() < (0.75 if bit else 0.5)))
        return report

    def with_arrays(x, rng):
        u = rng.random(128)
        kept = np.where(u < 0.25, 1, np.where(u < 0.5, 0, bloom(x)))
        return rng.binomial(1, np.where(kept == 1, 0.75, 0.5))

    truth = 2 * math.log((11 / 16) * (7 / 16) / ((9 / 16) * (5 / 16)))
    for sampler in (looped, with_arrays):
        result = verify.audit(sampler, inputs=range(4), eps=truth / 1.001)
        assert (result.verdict, float(result.epsilon)) == ("refuted", pytest.approx(truth))


def test_a_sketch_row_whose_hashes_all_agree_on_one_input():
    result = verify.audit(sketch_row, inputs=range(3), eps="log(9)")
    assert (result.verdict, result.delta.upper) == ("proved", 0)
    assert result.mechanism.delta("log(3)").lower == F(3, 8)


def test_a_draw_shared_by_all_bits_is_not_taken_as_many():
    def sampler(x):
        u = random.random()
        return [int(u < (0.75 if i == x else 0.25)) for i in range(BITS)]

    assert float(verify.audit(sampler, inputs=range(3), eps=3).delta) == 0.5
