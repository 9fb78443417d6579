"""Phi on symbols. z3 is told that it is symmetric, and increases from 0 to 1."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from verify.arithmetic.rational_function import RationalFunction
from verify.checker.symbolic.logic import Logic
from verify.checker.symbolic.signs import Signs


def normal_axioms(
    signs: Signs, pairs: Sequence[tuple[RationalFunction, RationalFunction]]
) -> Iterator[Logic]:
    """For pairs of x and Phi(x), where each x is defined. That Phi is positive is left out."""
    for x, value in pairs:
        yield signs.plain_sign(1 - value, strict=True)
        yield signs.same_sign(x, 2 * value - 1)
    for (x, u), (y, v) in combinations(pairs, 2):
        yield signs.same_sign(x - y, u - v)
        yield signs.same_sign(x + y, u + v - 1)
