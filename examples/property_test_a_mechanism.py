"""Test a new mechanism: sample it, trace it, try it over many parameters, and try a conjecture."""

import math
import random

from hypothesis import find

import verify
from verify.strategies import ldp_cases
from verify.testing import assert_family_private


def buggy(k, eps):
    """Randomized response whose lie can be the truth again."""
    keep = math.exp(eps) / (math.exp(eps) + k - 1)
    return lambda x, rng: x if rng.random() < keep else int(rng.integers(k))


def fixed(k, eps):
    keep = math.expm1(eps) / (math.exp(eps) + k - 1)
    return lambda x, rng: x if rng.random() < keep else int(rng.integers(k))


# Any function can be sampled. This one has a hard-coded chance that is a little too high.
sampled = verify.audit(
    lambda x: x if random.random() < 0.38 else random.randrange(3),
    inputs=range(3),
    eps=1,
    trace=False,
)
print(sampled)
assert sampled.verdict == "refuted"

# By default it is traced into its matrix, so the verdict is exact.
assert verify.audit(buggy(3, 1), inputs=range(3), eps=1).verdict == "refuted"
assert verify.audit(fixed(3, 1), inputs=range(3), eps=1.000001).verdict == "proved"

# One call tries many sizes and levels, and shrinks a failure.
assert_family_private(fixed, examples=20)
try:
    assert_family_private(buggy)
except AssertionError as failure:
    print(failure)


def breaks_conjecture(case):
    """Is the total variation between outputs at most (e^eps - 1)/(e^eps + 1), even with delta?"""
    distance = sum(abs(p - q) for p, q in zip(case.KP, case.KQ, strict=True)) / 2
    return distance > (case.exp_eps - 1) / (case.exp_eps + 1)


print(find(ldp_cases(), breaks_conjecture))
