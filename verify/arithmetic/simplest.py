"""Short rationals."""

from functools import reduce

from flint import fmpq


def simplest_between(low: fmpq, high: fmpq) -> fmpq:
    """The rational of least denominator in [low, high], by continued fractions."""
    if low <= 0:
        return fmpq(0) if high >= 0 else -simplest_between(-high, -low)
    terms = []
    while low.ceil() > high:
        terms.append(whole := low.floor())
        low, high = 1 / (high - whole), 1 / (low - whole)
    return reduce(lambda tail, term: term + 1 / tail, reversed(terms), fmpq(low.ceil()))


def simplest_near(value: fmpq, tolerance: fmpq) -> fmpq:
    """The simplest rational within a relative tolerance."""
    reach = abs(value) * tolerance
    return simplest_between(value - reach, value + reach)
