"""Arguments that are either a value or a strategy. A value is checked at once, not on a draw."""

import numbers
from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeVar

from hypothesis import strategies as st

from verify.channel.entries import fraction
from verify.errors import InputError

T = TypeVar("T")
MAX_SIZE = 256


def each(value: Any, read: Callable[[Any], T]) -> st.SearchStrategy[T]:
    return value.map(read) if isinstance(value, st.SearchStrategy) else st.just(read(value))


def size(name: str, value: Any, least: int = 1) -> st.SearchStrategy[int]:
    def read(given: Any) -> int:
        if not isinstance(given, numbers.Integral) or not least <= int(given) <= MAX_SIZE:
            raise InputError(
                f"{name} = {given!r:.60} must be a whole number from {least} to {MAX_SIZE}. "
                "Change its value."
            )
        return int(given)

    return each(value, read)


def number(name: str, value: Any, least: int = 0, most: Any = 1) -> st.SearchStrategy[Fraction]:
    def read(given: Any) -> Fraction:
        if not least <= (exact := fraction(given, name)) <= most:
            raise InputError(f"{name} = {given} must lie in [{least}, {most}]. Change its value.")
        return exact

    return each(value, read)


def require_floor(name: str, floor: Fraction, letters: int) -> None:
    if floor * letters > 1:
        raise InputError(f"{name} = {floor} must be at most 1/{letters}. Use a smaller one.")
