"""Divergences between two distributions on one alphabet, in nats."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import TypeAlias

from verify.arithmetic import INF, Number, log, maximum, power, sqrt, total

Vector: TypeAlias = Sequence[Number]
Matrix: TypeAlias = Sequence[Vector]
# One letter's share of an f-divergence, q f(p/q): convex and homogeneous of degree 1.
Term: TypeAlias = Callable[[Number, Number], Number]


def infinity_like(x: Number) -> Number:
    return float("inf") if isinstance(x, float) else INF


def summed(term: Term, first: Vector, second: Vector) -> Number:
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
    return infinity_like(p) if q == 0 else p * log(p / q)


def chi2_term(p: Number, q: Number) -> Number:
    if q == 0:
        return q if p == 0 else infinity_like(p)
    return (p - q) * (p - q) / q


def hellinger_term(p: Number, q: Number) -> Number:
    return p + q - 2 * sqrt(p * q)


def jensen_shannon_term(p: Number, q: Number) -> Number:
    middle = (p + q) / 2
    return (kl_term(p, middle) + kl_term(q, middle)) / 2


def renyi_term(alpha: Number, p: Number, q: Number) -> Number:
    """p^alpha q^(1 - alpha): convex for alpha > 1, concave for alpha < 1."""
    if p == 0:
        return p
    if q == 0:
        return infinity_like(p) if alpha > 1 else q
    return q * power(p / q, alpha)


def renyi(alpha: Number, first: Vector, second: Vector) -> Number:
    if alpha == 1:
        return summed(kl_term, first, second)
    return log(summed(lambda p, q: renyi_term(alpha, p, q), first, second)) / (alpha - 1)


def max_ratio(first: Vector, second: Vector, delta: Number = 0) -> Number:
    """exp(D_max^delta): the largest (P(B) - delta) / Q(B) over events B, and at least 0.

    It is the least ratio r with P(B) <= r Q(B) + delta for all B. For each r the worst B holds
    the letters of highest likelihood ratio, so only those nested events are tried.
    """
    letters = list(zip(first, second, strict=True))
    unmatched = total(p for p, q in letters if q == 0) if any(q == 0 for q in second) else 0
    if unmatched > delta:
        return infinity_like(unmatched)
    letters = sorted(((p, q) for p, q in letters if q != 0), key=lambda x: -x[0] / x[1])
    masses = zip(accumulate(p for p, _ in letters), accumulate(q for _, q in letters), strict=True)
    return maximum(0, *((unmatched + p - delta) / q for p, q in masses))


def max_divergence(first: Vector, second: Vector, delta: Number = 0) -> Number:
    return log(max_ratio(first, second, delta))
