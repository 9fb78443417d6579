"""Arguments that are either a value or a strategy. A value is checked at once, not on a draw."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeVar

from hypothesis import strategies as st

from verify.channel.entries import fraction, parameter, whole
from verify.errors import InputError

T = TypeVar("T")
MAX_SIZE = 256


def each(value: Any, read: Callable[[Any], T]) -> st.SearchStrategy[T]:
    return value.map(read) if isinstance(value, st.SearchStrategy) else st.just(read(value))


def size(name: str, value: Any, least: int = 1) -> st.SearchStrategy[int]:
    return each(value, lambda given: whole(name, given, MAX_SIZE, least))


def number(name: str, value: Any, least: int = 0, most: Any = 1) -> st.SearchStrategy[Fraction]:
    return each(value, lambda given: fraction(parameter(name, given, least, most)))


def require_floor(name: str, floor: Fraction, letters: int) -> None:
    if floor * letters > 1:
        raise InputError(f"{name} = {floor} must be at most 1/{letters}. Use a smaller one.")
