"""Renyi divergences, and their limit, the max divergence."""

import math
import operator
from functools import partial
from itertools import accumulate

from flint import fmpq

from verify.arithmetic import Interval, Number, Real, is_infinite, log, maximum, power, total
from verify.errors import TooLarge
from verify.model.divergences import Vector, infinity_like, kl, summed


def renyi_term(alpha: Number, p: Number, q: Number) -> Number:
    """p^alpha q^(1 - alpha): convex for alpha > 1, concave for alpha < 1."""
    if p == 0:
        return p
    if q == 0:
        return infinity_like(p) if alpha > 1 else q
    return q * power(p / q, alpha)


def _are_close(first: Vector, second: Vector, relative_error: float) -> bool:
    return all(abs(p - q) <= relative_error * q for p, q in zip(first, second, strict=True))


def _renyi_series(alpha: float, p: float, q: float) -> float:
    """The Renyi term's binomial series, without the two leading terms, which sum to 1."""
    steps = ((alpha - n) / (n + 1) * (p - q) / q for n in range(10))
    return q and q * sum(list(accumulate(steps, operator.mul))[1:])


def renyi(alpha: Number, first: Vector, second: Vector) -> Number:
    if alpha == 1:
        return kl(first, second)
    if isinstance(first[0], float) and _are_close(first, second, 0.01 / max(float(alpha), 1)):
        return math.log1p(summed(partial(_renyi_series, float(alpha)), first, second)) / (alpha - 1)
    try:
        return log(summed(lambda p, q: renyi_term(alpha, p, q), first, second)) / (alpha - 1)
    except TooLarge:
        if not all(isinstance(x, fmpq | Real) for x in (alpha, *first, *second)) or alpha < 1:
            raise
        return _at_a_huge_order(alpha, first, second)


def _at_a_huge_order(alpha: Number, first: Vector, second: Vector) -> Number:
    """The sum is at least each of its terms, and the divergence is at most the max divergence."""
    if is_infinite(most := max_divergence(first, second)):
        return most
    letters = ((p, q) for p, q in zip(first, second, strict=True) if p != 0)
    return Interval(maximum(0, *(log(p / q) + log(p) / (alpha - 1) for p, q in letters)), most)


def max_ratio(first: Vector, second: Vector, delta: Number = 0) -> Number:
    """exp(D_max^delta): the largest (P(B) - delta) / Q(B) over events B, and at least 0.

    It is the least ratio r with P(B) <= r Q(B) + delta for all B. For each r the worst B holds
    the letters of highest likelihood ratio, so only those nested events are tried.
    """
    letters = list(zip(first, second, strict=True))
    unmatched = total(p for p, q in letters if q == 0) if any(q == 0 for q in second) else 0
    if unmatched > delta:
        return infinity_like(unmatched)
    if len(letters) > 16 and type(delta) is int and delta == 0:  # one letter is the best event
        return maximum(0, *(p / q for p, q in letters if q != 0))
    letters = sorted(((p, q) for p, q in letters if q != 0), key=lambda x: -x[0] / x[1])
    masses = zip(accumulate(p for p, _ in letters), accumulate(q for _, q in letters), strict=True)
    return maximum(0, *((unmatched + p - delta) / q for p, q in masses))


def max_divergence(first: Vector, second: Vector, delta: Number = 0) -> Number:
    return log(max_ratio(first, second, delta))
