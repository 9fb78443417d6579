"""Checks on the arguments that the named mechanisms share."""

import numbers
from fractions import Fraction
from typing import Any

import verify

MAX_LETTERS = 4096
MAX_ENTRIES = 1 << 22  # where the outputs outnumber the inputs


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


def require_room(inputs: int, outputs: int, most: int = MAX_ENTRIES) -> None:
    if inputs * outputs > most:
        size = f"{outputs:,}" if outputs < 10**12 else "over 10^12"
        raise verify.InputError(
            f"The matrix would have {inputs} rows of {size} entries, and the limit is {most:,} in "
            "all. Use fewer inputs, or write it as a function and audit that by sampling."
        )


def exp_of_share(eps: Any, share: Fraction) -> Fraction:
    """e^(share eps), exactly or from just below."""
    verify.exp_below(eps)  # so that an error names the value that was given
    return verify.exp_below(f"({eps}) * {share}")
