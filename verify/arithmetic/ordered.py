"""What the exact number types share: comparisons that are certain, or that raise."""

from typing import Any

from verify.errors import Undecidable


class Ordered:
    """Gives the six comparisons to a type that defines `compare`."""

    __slots__ = ()

    def compare(self, other: Any) -> Any:
        """The sign of self - other, or NotImplemented for a type that this one does not know."""
        raise NotImplementedError

    def _sign_in(self, other: Any, signs: tuple[int, ...]) -> Any:
        sign = self.compare(other)
        return sign if sign is NotImplemented else sign in signs

    def __lt__(self, other: Any) -> Any:
        return self._sign_in(other, (-1,))

    def __le__(self, other: Any) -> Any:
        return self._sign_in(other, (-1, 0))

    def __gt__(self, other: Any) -> Any:
        return self._sign_in(other, (1,))

    def __ge__(self, other: Any) -> Any:
        return self._sign_in(other, (0, 1))

    def __eq__(self, other: Any) -> Any:
        return self._sign_in(other, (0,))

    def __ne__(self, other: Any) -> Any:
        return self._sign_in(other, (-1, 1))

    def __abs__(self: Any) -> Any:
        return self if self >= 0 else -self

    def __int__(self) -> int:
        raise Undecidable("a number that is not known to be whole")

    def __bool__(self) -> bool:
        return bool(self != 0)
