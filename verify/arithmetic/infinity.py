"""Infinity for exact arithmetic, where a float must never enter."""

from typing import Any

from flint import fmpq

from verify.arithmetic.ordered import Ordered
from verify.errors import Undefined


class Infinity(Ordered):
    """Plus or minus infinity. inf - inf, 0 * inf and inf / inf are undefined."""

    __slots__ = ("sign",)

    def __init__(self, sign: int) -> None:
        self.sign = sign

    @property
    def text(self) -> str:
        return "inf" if self.sign > 0 else "-inf"

    def __repr__(self) -> str:
        return self.text

    def __float__(self) -> float:
        return float(self.text)

    def __hash__(self) -> int:
        return hash(float(self))

    def compare(self, other: Any) -> Any:
        if not _is_scalar(other):
            return NotImplemented
        return 0 if isinstance(other, Infinity) and other.sign == self.sign else self.sign

    def __neg__(self) -> "Infinity":
        return Infinity(-self.sign)

    def __add__(self, other: Any) -> Any:
        if not _is_scalar(other):
            return NotImplemented
        if isinstance(other, Infinity) and other.sign != self.sign:
            raise Undefined("inf - inf")
        return self

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __mul__(self, other: Any) -> Any:
        if not _is_scalar(other):
            return NotImplemented
        if other == 0:
            raise Undefined("0 * inf")
        return self if other > 0 else -self

    def __truediv__(self, other: Any) -> Any:
        if isinstance(other, Infinity):
            raise Undefined("inf / inf")
        return self * other if _is_scalar(other) else NotImplemented

    def __rtruediv__(self, other: Any) -> fmpq:
        return fmpq(0)

    __radd__ = __add__
    __rmul__ = __mul__

    def exp(self) -> Any:
        return self if self.sign > 0 else fmpq(0)

    def log(self) -> "Infinity":
        if self.sign < 0:
            raise Undefined("log(-inf)")
        return self

    def power(self, exponent: Any) -> Any:
        is_whole = isinstance(exponent, fmpq) and exponent.q == 1
        if exponent == 0:
            return fmpq(1)
        if self.sign < 0 and not is_whole:
            raise Undefined("a fractional power of -inf")
        if exponent < 0:
            return fmpq(0)
        return self if self.sign > 0 or exponent.p % 2 else -self


def _is_scalar(value: Any) -> bool:
    return isinstance(value, int | fmpq | Ordered)


INF = Infinity(1)
