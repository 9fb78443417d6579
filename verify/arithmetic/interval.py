"""Intervals with exact ends, for a quantity that is only known to lie between two numbers."""

from collections.abc import Callable
from typing import Any

from flint import fmpq

from verify.arithmetic import functions
from verify.arithmetic.functions import is_infinite, maximum, minimum
from verify.arithmetic.infinity import INF
from verify.arithmetic.number import Number, Varying
from verify.arithmetic.ordered import Ordered
from verify.errors import Undecidable, Undefined


class Interval(Varying):
    """Encloses a formula's value wherever that value is defined.

    A comparison is True if it holds throughout, False if it fails throughout, and raises
    Undecidable otherwise. `partial` says that the formula may be undefined somewhere inside.
    """

    __slots__ = ("high", "low", "partial")

    def __init__(self, low: Number, high: Number, partial: bool = False) -> None:
        self.low, self.high, self.partial = low, high, partial

    @staticmethod
    def of(value: Number) -> "Interval":
        if isinstance(value, Interval):
            return value
        if hasattr(value, "power") and not isinstance(value, Ordered):
            raise Undecidable("a number that is only known numerically meets a varying one")
        if not isinstance(value, int | fmpq | Ordered):
            raise TypeError(f"an interval has exact ends, not {type(value).__name__}")
        value = fmpq(value) if isinstance(value, int) else value
        return Interval(value, value)

    def __repr__(self) -> str:
        return f"Interval({self.low}, {self.high})"

    def __float__(self) -> float:
        return (float(self.low) + float(self.high)) / 2

    def _unbounded(self) -> bool:
        return is_infinite(self.low) or is_infinite(self.high)

    def _join(self, other: "Interval", low: Number, high: Number) -> "Interval":
        partial = self.partial or other.partial or self._unbounded() or other._unbounded()
        return Interval(low, high, partial)

    def __neg__(self) -> "Interval":
        return Interval(-self.high, -self.low, self.partial)

    def __abs__(self) -> "Interval":
        return Interval(
            maximum(self.low, -self.high, 0), maximum(self.high, -self.low), self.partial
        )

    def __add__(self, other: Number) -> "Interval":
        other = Interval.of(other)
        low = _or_else(lambda: self.low + other.low, -INF)
        return self._join(other, low, _or_else(lambda: self.high + other.high, INF))

    def __sub__(self, other: Number) -> "Interval":
        return self + -Interval.of(other)

    def __rsub__(self, other: Number) -> "Interval":
        return -self + other

    def __mul__(self, other: Number) -> "Interval":
        other = Interval.of(other)
        corners = [_product(x, y) for x in (self.low, self.high) for y in (other.low, other.high)]
        return self._join(other, minimum(*corners), maximum(*corners))

    def __truediv__(self, other: Number) -> "Interval":
        return self * Interval.of(other).reciprocal()

    def __rtruediv__(self, other: Number) -> "Interval":
        return self.reciprocal() * other

    __radd__ = __add__
    __rmul__ = __mul__

    def reciprocal(self) -> "Interval":
        if self.low > 0 or self.high < 0:
            return Interval(1 / self.high, 1 / self.low, self.partial)
        if self.low == 0 and self.high == 0:
            raise Undefined("division by 0")
        low = 1 / self.high if self.low == 0 else -INF
        return Interval(low, 1 / self.low if self.high == 0 else INF, partial=True)

    def _nonnegative_part(self) -> "Interval":
        if self.high < 0:
            raise Undefined("a logarithm or a root of a negative number")
        return self if self.low >= 0 else Interval(fmpq(0), self.high, partial=True)

    def _increasing(self, function: Callable[[Number], Number]) -> "Interval":
        return Interval(function(self.low), function(self.high), self.partial)

    def exp(self) -> "Interval":
        return self._increasing(functions.exp)

    def log(self) -> "Interval":
        return self._nonnegative_part()._increasing(functions.log)

    def ceil(self) -> "Interval":
        return self._increasing(functions.ceiling)

    def power(self, exponent: Number) -> "Interval":
        if exponent < 0:
            return self.power(-exponent).reciprocal()
        if not (isinstance(exponent, fmpq) and exponent.q == 1):
            return self._nonnegative_part()._increasing(lambda x: functions.power(x, exponent))

        def signed(x: Number) -> Number:
            return functions.power(x, exponent) if x >= 0 else -functions.power(-x, exponent)

        if exponent.p % 2:
            return self._increasing(signed)
        return abs(self)._increasing(signed)

    def max(self, other: Number) -> "Interval":
        other = Interval.of(other)
        low, high = maximum(self.low, other.low), maximum(self.high, other.high)
        return Interval(low, high, self.partial or other.partial)

    def __le__(self, other: Number) -> bool:
        other = Interval.of(other)
        if self.high <= other.low:
            return True
        if self.low > other.high:
            return False
        raise Undecidable("two enclosures overlap")

    def __ge__(self, other: Number) -> bool:
        return Interval.of(other) <= self

    def __lt__(self, other: Number) -> bool:
        return not self >= other

    def __gt__(self, other: Number) -> bool:
        return not self <= other

    def __eq__(self, other: Any) -> bool:
        return self <= other and self >= other


def _or_else(compute: Callable[[], Number], fallback: Number) -> Number:
    try:
        return compute()
    except Undefined:
        return fallback


def _product(x: Number, y: Number) -> Number:
    """A corner of a product of intervals. Next to 0 * inf, the other corners give the extremes."""
    return _or_else(lambda: x * y, fmpq(0))
