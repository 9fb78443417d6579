"""Find a point of (0, 1) by its log odds, in floats or in balls. The result is only a guess."""

import math
from collections.abc import Callable

from flint import arb

from verify.arithmetic import Number

FARTHEST = 150.0
_MAX_STEPS = 200


def from_log_odds(odds: float | arb) -> tuple[float | arb, float | arb]:
    """The point and its distance to 1."""
    ratio = math.exp(odds) if isinstance(odds, float) else odds.exp()
    return ratio / (1 + ratio), 1 / (1 + ratio)


def root(
    rising: Callable[[Number], tuple[Number, Number]], odds: float | arb, tolerance: float
) -> float | arb:
    """Where a function that rises with the log odds is 0, or the end that comes closest.

    `rising` gives the value and the slope. Newton's method, with bisection wherever that is slow.
    """
    low, high = 0 * odds - FARTHEST, 0 * odds + FARTHEST
    last: Number = 4 * FARTHEST
    untried = {False, True}  # downwards and upwards, until the root is passed
    for _ in range(_MAX_STEPS):
        value, slope = rising(odds)
        upwards = bool(value < 0)
        low, high = (odds, high) if upwards else (low, odds)
        untried.discard(not upwards)
        step = -value / slope if slope > 0 else math.inf
        if not (abs(step) < last / 2 and (low <= odds + step <= high or abs(step) < tolerance)):
            stride = min(high - odds if upwards else odds - low, 2 + abs(odds))
            outwards = stride if upwards else -stride
            step = outwards if upwards in untried else (low + high) / 2 - odds
        odds, last = odds + step, abs(step)
        odds = odds if isinstance(odds, float) else arb(odds).mid()
        if last < tolerance:
            break
    return odds
