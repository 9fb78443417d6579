"""Loops that redraw, and loops that only look like it."""

import math
import random
import secrets
from fractions import Fraction as F

import numpy as np
import pytest

import verify


def redraws(x):
    while True:
        y = random.randrange(4)
        if y != x:
            return y


def redraws_in_the_test(x):
    y = x
    while y == x:
        y = int(np.random.randint(4))
    return y


def redraws_twice_over(x):
    while True:
        while (y := secrets.randbits(3)) >= 4:
            pass
        if y != x:
            return y


@pytest.mark.parametrize("sampler", [redraws, redraws_in_the_test, redraws_twice_over])
def test_a_redraw_is_a_geometric_series(sampler):
    assert verify.trace(sampler, range(4))[1] == (F(1, 3), 0, F(1, 3), F(1, 3))


def test_a_loop_that_counts_is_not_taken_for_a_redraw():
    def sampler(x):
        tries = []
        while random.random() < 0.5:
            tries.append(None)
            if len(tries) == 30:
                return "gave up", x
        return 0

    assert verify.audit(sampler, inputs=[0, 1], eps=1).delta.lower == F(1, 2**30)


def test_a_loop_without_end_is_cut_off_and_not_proved():
    def sampler(x):
        while random.random() < 0.5:
            x += 1
        return x % 2

    result = verify.audit(sampler, inputs=[0, 1], eps=0.7)
    assert (result.verdict, float(result.epsilon)) == ("supported", pytest.approx(math.log(2)))
    assert verify.audit(sampler, inputs=[0, 1], eps=0.69).verdict == "refuted"


def attempts():
    for is_last in [False] * 45 + [True]:  # noqa: UP028
        yield is_last


def test_a_generator_that_moves_on_is_no_redraw():
    def sampler(x):
        source = attempts()
        while True:
            if next(source):
                return "gave up", x
            if random.random() < 0.5:
                return 0

    assert verify.audit(sampler, inputs=[0, 1], eps=1).verdict == "refuted"
