"""Bisection, on floats or on rationals."""

from collections.abc import Callable
from typing import TypeVar

from flint import fmpq

T = TypeVar("T", float, fmpq)


def bisected(
    is_below: Callable[[T], object], low: T, high: T, halvings: int, tolerance: float = 0
) -> tuple[T, T]:
    """A bracket around the point up to which `is_below` holds. Neither given end is tested.

    It stops early once its width is at most `tolerance` times its upper end.
    """
    for _ in range(halvings):
        if high - low <= tolerance * high:
            break
        middle = (low + high) / 2
        low, high = (middle, high) if is_below(middle) else (low, middle)
    return low, high
