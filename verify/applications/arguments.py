"""Users' numbers, read exactly and held to their ranges."""

from functools import cache
from typing import Any

from flint import fmpq

from verify.arithmetic import Number
from verify.channel.entries import exact_value
from verify.errors import InputError

SMALLEST, LARGEST = "1e-30", "1e30"
MAX_EPS = "1e6"


@cache
def _limit(text: str) -> Number:
    return exact_value(text, "a limit")


def between(name: str, value: Any, low: str, high: str) -> Number:
    found = exact_value(value, name)
    if not _limit(low) <= found <= _limit(high):
        raise InputError(
            f"{name} = {value!s:.60} must satisfy {low} <= {name} <= {high}. Change its value."
        )
    return found


def positive(name: str, value: Any) -> Number:
    return between(name, value, SMALLEST, LARGEST)


def whole(name: str, value: Any, most: str, least: str = "1") -> int:
    found = between(name, value, least, most)
    if not isinstance(found, fmpq) or found.q != 1:
        raise InputError(f"{name} = {value!s:.60} must be a whole number. Round it.")
    return int(found.p)


def target_delta(delta: Any) -> Number:
    target = between("delta", delta, "0", "1")
    if target == 0 or target == 1:
        raise InputError(
            f"delta = {delta} must satisfy 0 < delta < 1: no Gaussian noise reaches 0, and 1 "
            "needs none. Choose a value between them."
        )
    return target
