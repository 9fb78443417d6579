"""What every arithmetic offers, so that one definition runs on all of them."""

from typing import Any, Protocol

from verify.errors import Undecidable


class Number(Protocol):
    """A float, an exact number, an interval, a Taylor model or a symbol.

    Each kind mixes with integers, rationals and its own kind. A comparison is certain, or raises
    `Undecidable`.
    """

    def __add__(self, other: Any, /) -> "Number": ...
    def __radd__(self, other: Any, /) -> "Number": ...
    def __sub__(self, other: Any, /) -> "Number": ...
    def __rsub__(self, other: Any, /) -> "Number": ...
    def __mul__(self, other: Any, /) -> "Number": ...
    def __rmul__(self, other: Any, /) -> "Number": ...
    def __truediv__(self, other: Any, /) -> "Number": ...
    def __rtruediv__(self, other: Any, /) -> "Number": ...
    def __neg__(self) -> "Number": ...
    def __abs__(self) -> "Number": ...
    def __lt__(self, other: Any, /) -> bool: ...
    def __le__(self, other: Any, /) -> bool: ...
    def __gt__(self, other: Any, /) -> bool: ...
    def __ge__(self, other: Any, /) -> bool: ...
    def __float__(self) -> float: ...
    def __int__(self) -> int: ...


class Varying:
    """The base of a number that stands for many values. It compares only where a subclass can."""

    __slots__ = ()

    def _incomparable(self, other: Any) -> bool:
        raise Undecidable("a comparison of numbers that vary")

    def __lt__(self, other: Any) -> bool:
        return self._incomparable(other)

    def __le__(self, other: Any) -> bool:
        return self._incomparable(other)

    def __gt__(self, other: Any) -> bool:
        return self._incomparable(other)

    def __ge__(self, other: Any) -> bool:
        return self._incomparable(other)

    def __float__(self) -> float:
        raise Undecidable("a number that varies has no one value")

    def __int__(self) -> int:
        raise Undecidable("a number that varies has no one value")

    def __abs__(self: Any) -> Any:
        return self if self >= 0 else -self


class Symbolic(Varying):
    """The base of a varying number whose comparisons split a proof into cases."""
