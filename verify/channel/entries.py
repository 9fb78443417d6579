"""Users' numbers as exact rationals."""

import math
import numbers
from decimal import Decimal
from fractions import Fraction
from functools import cache
from typing import Any

from flint import fmpq

from verify.arithmetic import INF, Number, Real, below, exp, is_infinite, rational
from verify.errors import InputError, Undecidable
from verify.language.reader import read_constant
from verify.results.numbers import to_python

_BITS = 128


def exact_value(value: Any, name: str) -> Number:
    """A number or a constant formula such as "log(6)", exactly. A float is the decimal it shows."""
    found: Number | None
    if isinstance(value, str):
        found = read_constant(value, f"value of {name}")
    elif isinstance(value, Real | fmpq):
        found = value
    elif isinstance(value, numbers.Real | Decimal):
        finite = isinstance(value, numbers.Rational) or math.isfinite(value)
        found = rational(value) if finite else None
    else:
        found = None
    if found is None or is_infinite(found):
        raise InputError(f"{name} = {value!r:.60} must be a finite number or a formula. Change it.")
    return found


def parameter(name: str, value: Any, low: Number | str = 0, high: Number | str = INF) -> Number:
    """An exact value within its limits. A limit given as text, such as "1e30", is shown so."""
    exact = exact_value(value, name)
    try:
        if _limit(low) <= exact <= _limit(high):
            return exact
    except Undecidable as error:
        raise InputError(f"{name} = {value} is past the limits: {error}. Simplify it.") from error
    domain = f"{low} <= {name}" + (f" <= {high}" if high is not INF else "")
    raise InputError(
        f"{name} = {value!s:.60} is outside its domain: {domain}. Choose a value in it."
    )


def _limit(limit: Number | str) -> Number:
    return _read_limit(limit) if isinstance(limit, str) else limit


@cache
def _read_limit(text: str) -> Number:
    return exact_value(text, "a limit")


def whole(name: str, value: Any, most: Number | str, least: int | str = 1) -> int:
    found = parameter(name, value, least, most)
    if not isinstance(found, fmpq) or found.q != 1:
        raise InputError(f"{name} = {value!s:.60} must be a whole number. Round it.")
    return int(found.p)


def exponential(eps: Any) -> Number:
    """e^eps, exactly."""
    try:
        return exp(parameter("eps", eps))
    except Undecidable as error:
        raise InputError(f"eps = {eps} is past the limits: {error}. Use a smaller one.") from error


def fraction(value: Any, name: str = "the value") -> Fraction:
    """A number or a formula as a Fraction: itself, or one just below it if it is irrational."""
    result: Fraction = to_python(below(exact_value(value, name), _BITS))
    return result


def exp_below(eps: Any) -> Fraction:
    """e^eps as a Fraction: exact for eps = "log(6)", and otherwise below it by under 1e-37 of it.

    A mechanism that is built on it has exact entries and is exactly eps-private.
    """
    return max(fraction(exponential(eps)), Fraction(1))
