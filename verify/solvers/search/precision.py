"""The two arithmetics of the search: floats to explore, and exact numbers to follow a limit."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from flint import fmpq

from verify.arithmetic import Interval, Number, Real, above, below, is_infinite, log, rational
from verify.arithmetic.binary import exactly
from verify.arithmetic.simplest import simplest_between, simplest_near

_BITS = 128
_RADIUS = 1e-82  # a wider ball is computed again, more finely
_FLOAT_ERROR = fmpq(1, 2**50)


@dataclass(frozen=True, eq=False)
class Precision:
    lift: Callable[[fmpq], Number] | None  # for the evaluator
    number: Callable[[float], Number]
    exponent: Callable[[float], Number]  # a number whose exponential is as simple as may be
    down: Callable[[Number], Number]  # a float, or a rational that is not larger
    near: Callable[[Number], Number]  # a float, or a rational that is within the noise
    noise: Number  # a difference that may be nothing but rounding
    slack: Number  # by how much a hypothesis may seem to fail
    step: Number  # how far to stay from a strict bound
    cost: int
    clear_margin: float  # a claim that fails by this relative margin needs no more climbing

    def up(self, value: Number) -> Number:
        return -self.down(-value)


def shortened(value: fmpq, digits: int) -> fmpq:
    """A short number that agrees to about so many digits: a decimal if it is tiny or huge."""
    if 1e-300 < abs(size := float(value)) < 0.05 or 20 < abs(size) < 1e300:
        return rational(Decimal(f"{size:.{digits}g}")) if digits < 16 else value
    return simplest_near(value, fmpq(1, 10**digits))


@lru_cache(maxsize=4096)
def _rational(value: float) -> fmpq:
    if value == float(f"{value:.3g}"):
        return rational(value)
    return simplest_near(exactly(value), _FLOAT_ERROR)


def _logarithm(value: float) -> Number:
    """A round value as it is, and any other as the logarithm of a rational next to it."""
    if not 0 < value < 200 or value == float(f"{value:.2g}"):
        return _rational(value)
    excess = exactly(math.expm1(value))
    return log(1 + simplest_near(excess, _FLOAT_ERROR * math.ceil(value)))


def _middle(value: Number) -> Number:
    if isinstance(value, Interval):
        return _middle(value.high if is_infinite(value.low) else value.low)
    if isinstance(value, Real):
        return value.ball.mid().fmpq() if value.ball.rad() < _RADIUS else below(value, 280)
    return value


def _down(value: Number) -> Number:
    if not isinstance(value, Real | Interval) or is_infinite(low := below(value, _BITS)):
        return below(value)
    return simplest_between(low - abs(low) / 2**_BITS, low) if low != above(value) else low


FLOAT = Precision(float, float, float, float, float, 1e-13, 1e-13, 1e-12, cost=1, clear_margin=1e-7)
EXACT = Precision(
    None,
    _rational,
    _logarithm,
    _down,
    _middle,
    fmpq(1, 10**80),
    fmpq(0),
    fmpq(1, 10**24),
    cost=4,
    clear_margin=1e-300,
)
