"""Look for the peak of a concave function on (0, 1), by the log odds of its argument.

It is Newton's method, with bisection wherever that is slow. It runs on floats, on balls, and on
arrays that hold many searches at once.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

_FARTHEST = 220.0
_MAX_STEPS = 200


def _either(condition: bool, first: Any, second: Any) -> Any:
    return first if condition else second


class Bracket(NamedTuple):
    """The log odds to try next, the ends between which the peak is, and the last step's length."""

    odds: Any
    low: Any = -_FARTHEST
    high: Any = _FARTHEST
    last: Any = 4 * _FARTHEST

    def after(self, slope: Any, fall: Any, where: Callable[..., Any] = _either) -> "Bracket":
        """The function has that slope here, which falls at that rate with the log odds."""
        odds, low, high, last = self
        upwards, size, stride = slope > 0, abs(slope), 2 + abs(odds)
        low, high, end = where(upwards, (odds, high, high), (low, odds, low))
        room = abs(end - odds)
        cautious = where(abs(end) < _FARTHEST, room / 2, where(room < stride, room, stride))
        is_quick = (size < fall * last / 2) & (size <= fall * room)
        step = where(is_quick, size / where(is_quick, fall, 1), cautious)
        return Bracket(where(upwards, odds + step, odds - step), low, high, step)


def peak(derivatives: Callable[[Any], tuple[Any, Any]], start: Any, tolerance: float) -> Any:
    """The log odds of the peak, or of a point next to the end at which it is."""
    bracket = Bracket(start)
    for _ in range(_MAX_STEPS):
        bracket = bracket.after(*derivatives(bracket.odds))
        if bracket.last < tolerance:
            break
    return bracket.odds
