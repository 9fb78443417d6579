"""Checks on the arguments that the named mechanisms share."""

import numbers
from fractions import Fraction
from typing import Any

import verify

MAX_LETTERS = 4096


def probability(name: str, value: Any) -> Fraction:
    exact = verify.fraction(value, name)
    if not 0 <= exact <= 1:
        raise verify.InputError(f"{name} = {value} must lie in [0, 1]. Change its value.")
    return exact


def count(name: str, value: Any, least: int = 2, most: int = MAX_LETTERS) -> int:
    if not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        raise verify.InputError(
            f"{name} = {value!r} must be a whole number from {least} to {most}. Change its value."
        )
    return int(value)
