"""Users' numbers as exact rationals."""

import math
import numbers
from decimal import Decimal
from fractions import Fraction
from typing import Any

from flint import fmpq

from verify.arithmetic import Number, Real, below, exp, is_infinite, rational
from verify.errors import InputError, Undecidable
from verify.language.reader import read_constant
from verify.results.numbers import to_python

_BITS = 128


def exact_value(value: Any, name: str) -> Number:
    """A number or a constant formula such as "log(6)", exactly. A float is the decimal it shows."""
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


def fraction(value: Any, name: str = "the value") -> Fraction:
    """A number or a formula as a Fraction: itself, or one just below it if it is irrational."""
    result: Fraction = to_python(below(exact_value(value, name), _BITS))
    return result


def exp_below(eps: Any) -> Fraction:
    """e^eps as a Fraction: exact for eps = "log(6)", and otherwise below it by under 1e-37 of it.

    A mechanism that is built on it has exact entries and is exactly eps-private.
    """
    value = exact_value(eps, "eps")
    if value < 0:
        raise InputError(f"eps = {eps} is outside its domain: 0 <= eps. Choose a value in it.")
    try:
        return max(fraction(exp(value)), Fraction(1))
    except Undecidable as error:
        raise InputError(f"eps = {eps} is past the limits: {error}. Use a smaller one.") from error
