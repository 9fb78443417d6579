"""Look for the largest quotient n/d in a finite set, by Dinkelbach's iteration."""

from collections.abc import Callable
from typing import Any

from flint import fmpq


def level(best: Callable[[fmpq], tuple[Any, ...]], start: fmpq) -> fmpq:
    """An r at which `best`, which maximises n - r d, gives that quotient, if it exceeds `start`."""
    earlier = ratio = start
    while (found := best(ratio))[0] > ratio * found[1]:
        earlier, ratio = ratio, found[0] / found[1]
    return earlier
