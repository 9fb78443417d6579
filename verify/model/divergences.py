"""Divergences between two distributions on one alphabet, in nats."""

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from typing import TypeAlias

from verify.arithmetic import INF, Number, log, maximum, power, sqrt, total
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
    if len(letters) > 16 and type(delta) is int and delta == 0:  # one letter is the best event
        return maximum(0, *(p / q for p, q in letters if q != 0))
    letters = sorted(((p, q) for p, q in letters if q != 0), key=lambda x: -x[0] / x[1])
    masses = zip(accumulate(p for p, _ in letters), accumulate(q for _, q in letters), strict=True)
    return maximum(0, *((unmatched + p - delta) / q for p, q in masses))


def max_divergence(first: Vector, second: Vector, delta: Number = 0) -> Number:
    return log(max_ratio(first, second, delta))
