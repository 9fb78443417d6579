"""Exact numbers as Python users, JSON and people read them."""

import math
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from verify.arithmetic import (
    Interval,
    Number,
    Real,
    above,
    below,
    float_above,
    float_below,
    is_infinite,
    rational,
    to_text,
)

_SHORT = 24  # characters; a longer exact value is shown as a decimal


class Exact(Fraction):
    """A Fraction that prints briefly and takes a float's format specifications."""

    __slots__ = ()

    def __repr__(self) -> str:
        return brief(rational(self))

    def __format__(self, specification: str, /) -> str:
        return format(float(self), specification) if specification else str(self)


def to_python(value: Any) -> Any:
    """A rational as a Fraction and infinity as a float. Other exact numbers have float()."""
    if isinstance(value, tuple | list):
        return tuple(map(to_python, value))
    if isinstance(value, fmpq):
        return Exact(int(value.p), int(value.q))
    return float(value) if is_infinite(value) else value


def lower_to_python(value: Number | None) -> Exact | float | None:
    return None if value is None else to_python(below(value))


def upper_to_python(value: Number | None) -> Exact | float | None:
    return None if value is None else to_python(above(value))


def json_float(value: float) -> float | str:
    return value if math.isfinite(value) else str(value)


def json_lower(value: Number | None) -> float | str | None:
    return None if value is None else json_float(float_below(value))


def json_upper(value: Number | None) -> float | str | None:
    return None if value is None else json_float(float_above(value))


def decimal(value: Number, digits: int = 10) -> str:
    if is_infinite(value):
        return to_text(value)
    middle = (below(value) + above(value)) / 2 if isinstance(value, Real | Interval) else value
    if 1e-300 < abs(nearest := float_below(middle)) < 1e300 or middle == 0:
        return f"{nearest:.{digits}g}"
    return str(arb(middle).str(digits, radius=False))


def _short_text(value: Number) -> str | None:
    if isinstance(value, Interval) or (isinstance(value, Real) and len(value.steps()) > 6):
        return None
    return text if len(text := to_text(value)) <= _SHORT else None


def brief(value: Number) -> str:
    """The exact value if it is short, and otherwise ~ and a decimal."""
    return _short_text(value) or f"~{decimal(value)}"


def with_decimal(value: Number) -> str:
    text = _short_text(value)
    if text is None or text == decimal(value):
        return text or f"~{decimal(value, 15)}"
    return f"{text} ({decimal(value)})"
