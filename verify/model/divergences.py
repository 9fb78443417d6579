"""Divergences between two distributions on one alphabet, in nats."""

import math
from collections.abc import Callable, Sequence
from typing import TypeAlias

from verify.arithmetic import INF, Number, log, maximum, sqrt, total
from verify.deadline import checkpoint

Vector: TypeAlias = Sequence[Number]
Matrix: TypeAlias = Sequence[Vector]
# One letter's term of an f-divergence, q f(p/q): convex and homogeneous of degree 1.
Term: TypeAlias = Callable[[Number, Number], Number]


def infinity_like(x: Number) -> Number:
    return float("inf") if isinstance(x, float) else INF


def summed(term: Term, first: Vector, second: Vector) -> Number:
    checkpoint()
    return total(term(p, q) for p, q in zip(first, second, strict=True))


def hockey_stick_term(gamma: Number, p: Number, q: Number) -> Number:
    return maximum(p - gamma * q, 0)


def hockey_stick(gamma: Number, first: Vector, second: Vector) -> Number:
    """E_gamma = sum (p - gamma q)_+, for gamma >= 1."""
    return summed(lambda p, q: hockey_stick_term(gamma, p, q), first, second)


def total_variation(first: Vector, second: Vector) -> Number:
    return hockey_stick(1, first, second)


def kl_term(p: Number, q: Number) -> Number:
    if p == 0:
        return p
    if q == 0:
        return infinity_like(p)
    ratio = p / q
    overflows = isinstance(ratio, float) and not 1e-300 < ratio < 1e300
    return p * (log(p) - log(q) if overflows else log(ratio))


def _centred_kl_term(p: Number, q: Number) -> Number:
    """The KL term, with q - p added for floats: the same sum, with nothing left to cancel."""
    if not isinstance(difference := p - q, float):
        return kl_term(p, q)
    if abs(difference) >= q / 100:
        return kl_term(p, q) - difference
    return q * sum(float(-difference / q) ** n / (n * (n - 1)) for n in range(2, 10))


def kl(first: Vector, second: Vector) -> Number:
    return summed(_centred_kl_term, first, second)


def entropy(masses: Vector, counts: Sequence[int]) -> Number:
    """Entry x is spread evenly over counts[x] letters."""
    return -total(
        kl_term(mass, mass * 0 + count) for mass, count in zip(masses, counts, strict=True)
    )


def chi2_term(p: Number, q: Number) -> Number:
    if q == 0:
        return q if p == 0 else infinity_like(p)
    return (p - q) * (p - q) / q


def hellinger_term(p: Number, q: Number) -> Number:
    if isinstance(p, float) and p + q > 0:
        return (float(p - q) / (math.sqrt(p) + math.sqrt(q))) ** 2
    return p + q - 2 * sqrt(p * q)


def jensen_shannon_term(p: Number, q: Number) -> Number:
    middle = (p + q) / 2
    return (_centred_kl_term(p, middle) + _centred_kl_term(q, middle)) / 2
