"""The elementary functions, on every kind of number.

Floats and exact numbers are handled here. Any other kind (a ball, an interval, a solver's term)
brings methods of the same names.
"""

import math
from collections.abc import Iterable
from functools import reduce
from typing import Any

from flint import fmpq

from verify.arithmetic.infinity import Infinity
from verify.arithmetic.number import Number, Symbolic
from verify.arithmetic.real import Real, exact_exp, exact_log, exact_max, exact_power
from verify.errors import TooLarge, Undecidable, Undefined

_RATIONAL, _EXACT = (fmpq, int), (fmpq, Real)
_HALF = fmpq(1, 2)


def _lifted(x: Number) -> Any:
    """The number with the methods of its own kind."""
    return fmpq(x) if type(x) is int else x


def exp(x: Number) -> Number:
    if isinstance(x, float):
        return math.exp(x) if x < 709 else math.inf
    value = _lifted(x)
    return exact_exp(value) if type(value) in _EXACT else value.exp()


def log(x: Number) -> Number:
    if isinstance(x, float):
        if x < 0:
            raise Undefined("the logarithm of a negative number")
        return math.log(x) if x else -math.inf
    value = _lifted(x)
    return exact_log(value) if type(value) in _EXACT else value.log()


def power(base: Number, exponent: Number) -> Number:
    if isinstance(base, float):
        if base < 0 and not float(exponent).is_integer():
            raise Undefined("a fractional power of a negative number")
        return base ** float(exponent)
    return _power(_lifted(base), _lifted(exponent))


def _power(base: Any, exponent: Any) -> Number:
    if type(exponent) is Real and exponent.ball.contains_integer():
        exponent = _whole_if_it_is(exponent)
    if type(exponent) not in _EXACT:
        if base > 0:
            logarithm = log(base)
            is_one = Infinity in (type(logarithm), type(exponent)) and 0 in (logarithm, exponent)
            return fmpq(1) if is_one else exp(exponent * logarithm)
        if base == 0 and exponent >= 0:
            return fmpq(0 if exponent > 0 else 1)
        raise Undecidable("a varying power of a number that may not be positive")
    if type(base) in _EXACT:
        return exact_power(base, exponent)
    return base.power(exponent) if hasattr(base, "power") else base**exponent


def _whole_if_it_is(x: Real) -> Number:
    """A negative base needs to know that log(4)/log(2) is 2."""
    whole = ceiling(x)
    return whole if x == whole else x


def sqrt(x: Number) -> Number:
    return power(x, _HALF)


def _larger(left: Any, right: Any) -> Number:
    if type(left) in _RATIONAL and type(right) in _RATIONAL:
        return fmpq(right if right > left else left)
    if isinstance(left, float) or isinstance(right, float):
        return float(max(left, right))
    left, right = _lifted(left), _lifted(right)
    if hasattr(left, "max") or hasattr(right, "max"):
        return left.max(right) if hasattr(left, "max") else right.max(left)
    return max(left, right) if Infinity in (type(left), type(right)) else exact_max(left, right)


def _smaller(left: Number, right: Number) -> Number:
    if type(left) is fmpq and type(right) is fmpq:
        return min(left, right)
    negated = -left, -right
    result = _larger(*negated)
    # Hand back the argument itself where it is known, so that its text stays short.
    return left if result is negated[0] else right if result is negated[1] else -result


def maximum(*values: Number) -> Number:
    if not values:  # as in a case of a proof that has no instance, where every output has mass 0
        raise Undecidable("the largest of no numbers")
    return reduce(_larger, values)


def minimum(*values: Number) -> Number:
    return reduce(_smaller, values)


def at_most_one(x: Number) -> Number:
    """min(x, 1). On symbols, one case split is cheaper than a minimum in every formula."""
    splits = isinstance(x, Symbolic)
    return (x if x <= 1 else fmpq(1)) if splits else minimum(x, 1)


def absolute(x: Number) -> Number:
    return maximum(x, -x)


def ceiling(x: Number) -> Number:
    if isinstance(x, float):
        return float(math.ceil(x))
    if isinstance(x, Infinity):
        return x
    if isinstance(x, Real):
        nearest = fmpq(x.enclosure(200).mid().fmpq().round())
        if not nearest - 1 < x <= nearest + 1:
            raise TooLarge("ceil takes numbers of up to 200 binary digits")
        return nearest if x <= nearest else nearest + 1
    value = _lifted(x)
    return fmpq(value.ceil()) if type(value) is fmpq else value.ceil()


def total(values: Iterable[Number]) -> Number:
    """A sum that is never a bare int, whose quotients would be floats."""
    return _lifted(sum(values))


def is_infinite(x: Number | None) -> bool:
    return isinstance(x, Infinity) or (isinstance(x, float) and math.isinf(x))
