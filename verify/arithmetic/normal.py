"""The standard normal distribution function, its density and its inverse."""

import math
from collections.abc import Callable

from flint import fmpq

from verify.arithmetic.functions import exp, maximum, minimum, power
from verify.arithmetic.infinity import INF, Infinity
from verify.arithmetic.interval import Interval
from verify.arithmetic.number import Number
from verify.arithmetic.real import MAX_EXPONENT, Real
from verify.errors import TooLarge, Undecidable, Undefined

_HALF = fmpq(1, 2)


def normal_cdf(x: Number) -> Number:
    if isinstance(x, float):
        return math.erfc(-x / math.sqrt(2)) / 2
    if isinstance(x, Infinity):
        return fmpq(x > 0)
    if hasattr(x, "normal_cdf"):
        return x.normal_cdf()
    if not isinstance(x, fmpq | Real | int):
        return _rising(normal_cdf, x)
    if x * x > 2 * MAX_EXPONENT:
        raise TooLarge(f"Phi takes arguments up to sqrt({2 * MAX_EXPONENT}) in size")
    if isinstance(x, Real) and x.op == "probit":
        return x.args[0]
    return _HALF if x == 0 else Real("Phi", x) if x < 0 else 1 - Real("Phi", -x)


def normal_density(x: Number) -> Number:
    peak = 1 / math.sqrt(2 * math.pi) if isinstance(x, float) else Real("phi", fmpq(0))
    return exp(-power(x, fmpq(2)) / 2) * peak


def probit(x: Number) -> Number:
    if hasattr(x, "probit"):
        return x.probit()
    if isinstance(x, Interval):
        is_partial = x.partial or x.low < 0 or x.high > 1
        return _rising(probit, Interval(maximum(x.low, 0), minimum(x.high, 1), is_partial))
    if not isinstance(x, float | fmpq | Real | int | Infinity):
        return _rising(probit, x)
    if not 0 <= x <= 1:
        raise Undefined("the probit of a number that is no probability")
    if isinstance(x, float):
        from statistics import NormalDist

        return NormalDist().inv_cdf(x) if 0 < x < 1 else math.copysign(math.inf, x - 0.5)
    if x > _HALF:
        return -probit(1 - x)
    return -INF if x == 0 else fmpq(0) if x == _HALF else Real("probit", x)


def _rising(function: Callable[[Number], Number], x: Number) -> Interval:
    if not isinstance(x, Interval):
        raise Undecidable("Phi or probit of a symbol")
    return Interval(function(x.low), function(x.high), x.partial)
