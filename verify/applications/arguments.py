"""The ranges of the applications' arguments."""

from typing import Any

from verify.arithmetic import Number
from verify.channel.entries import parameter
from verify.errors import InputError

SMALLEST, LARGEST = "1e-30", "1e30"
MAX_EPS = "1e6"


def positive(name: str, value: Any) -> Number:
    return parameter(name, value, SMALLEST, LARGEST)


def target_delta(delta: Any) -> Number:
    target = parameter("delta", delta, "0", "1")
    if target == 0 or target == 1:
        raise InputError(
            f"delta = {delta} must satisfy 0 < delta < 1: no Gaussian noise reaches 0, and 1 "
            "needs none. Choose a value between them."
        )
    return target
