"""A monotone function of one draw, kept as the list of the real operations that compute it.

Rounding is monotone, so a sum, product or quotient with a constant is monotone in floats too. The
same is assumed of the platform's log, exp and powers. Bisection then finds the very draw at which
a comparison or an integer part changes.
"""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from math import copysign, log  # the module's own names have stand-ins during a trace
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from verify.auditing.samplers.tracing.symbolic.walk import GRID, Edges, Interval


def sign_of(value: Any) -> float:
    return copysign(1.0, value)


def at_least(value: Any, bound: Any) -> Any:
    """Like np.maximum, but -0.0 stays as it is at a bound of 0.0."""
    return np.where(value == bound, value, np.maximum(value, bound))[()]


def at_most(value: Any, bound: Any) -> Any:
    return np.where(value == bound, value, np.minimum(value, bound))[()]


_ALIASES = {
    "add": (operator.add, np.add),
    "sub": (operator.sub, np.subtract),
    "mul": (operator.mul, np.multiply),
    "div": (operator.truediv, np.true_divide),
    "neg": (operator.neg, np.negative),
    "same": (operator.pos, np.positive, float, np.float64),
    "abs": (abs, np.absolute, np.fabs, math.fabs),
    "pow": (operator.pow, np.power, math.pow, np.square, np.sqrt, math.sqrt),
    "log": (math.log, np.log),
    "log1p": (math.log1p, np.log1p),
    "monotone": (math.exp, np.exp, math.log2, np.log2, math.log10, np.log10, np.float32),
    "whole": (int, round, math.floor, math.ceil, math.trunc, np.floor, np.ceil, np.rint, np.trunc),
    "decimals": (np.round,),
    "floordiv": (operator.floordiv, np.floor_divide),
    "sign": (np.sign, sign_of),
    "cast": (np.int64, np.int32),
    "below": (operator.lt, operator.le, np.less, np.less_equal),
    "above": (operator.gt, operator.ge, np.greater, np.greater_equal),
    "equal": (operator.eq, np.equal),
    "unequal": (operator.ne, np.not_equal),
    "finite": (math.isnan, math.isinf, math.isfinite, np.isnan, np.isinf, np.isfinite),
    "max": (max, np.maximum, at_least),
    "min": (min, np.minimum, at_most),
}
OPERATIONS: dict[Any, str] = {f: name for name, each in _ALIASES.items() for f in each}


class CurveStep(NamedTuple):
    function: Callable[..., Any]
    before: tuple[Any, ...] = ()  # the constant operands on each side of the random one
    after: tuple[Any, ...] = ()

    @property
    def name(self) -> str:
        return OPERATIONS.get(self.function, "")

    @property
    def constants(self) -> tuple[Any, ...]:
        return *self.before, *self.after

    def __call__(self, value: Any) -> Any:
        return self.function(*self.before, value, *self.after)


@dataclass(eq=False)
class Curve:
    family: str  # "integer", "uniform", "laplace", or "float" for any float
    size: int
    source: Callable[[int], Any]
    steps: tuple[CurveStep, ...] = ()
    code: int = 0
    example: Any = None  # one of its values

    def __call__(self, draw: int) -> Any:
        value = self.source(draw)
        for function, before, after in self.steps:
            value = function(*before, value, *after)
        return value

    def then(self, step: CurveStep) -> "Curve":
        return replace(self, steps=(*self.steps, step), code=0, example=None)

    def ends(self, interval: Interval) -> tuple[Any, Any]:
        return self(int(interval[0])), self(last_of(interval))

    @property
    def has_tail(self) -> bool:
        is_logged = any(step.name in ("log", "log1p") for step in self.steps)
        return is_logged or self.family == "laplace"

    def can_give(self, value: Any, interval: Interval) -> bool:
        low, high = interval[0], interval[1] - 1
        first, last = self.ends(interval)
        while low < high:
            middle = (low + high) // 2
            is_short = self(middle) < value if first <= last else self(middle) > value
            low, high = (middle + 1, high) if is_short else (low, middle)
        return bool(self(low) == value)


def last_of(interval: Interval) -> int:
    return int(fmpq(interval[1]).ceil()) - 1


def steps_of(
    key: Callable[[int], Any], interval: Interval, size: int, most: int
) -> tuple[Edges, list[int]] | None:
    """The edges at which a key changes, and a draw in each cell; None if there are over `most`.

    The key must not come back to a value that it has left.
    """
    low, high = int(interval[0]), last_of(interval)
    starts, pending = [low], [(low, key(low), high, key(high))]
    while pending and len(starts) <= most:
        left, at_left, right, at_right = pending.pop()
        if at_left != at_right and right == left + 1:
            starts.append(right)
        elif at_left != at_right:
            at_middle = key(middle := (left + right) // 2)
            pending += [(middle, at_middle, right, at_right), (left, at_left, middle, at_middle)]
    return None if len(starts) > most else ((0, *starts[1:], size), starts)


def _laplace(draw: int) -> float:
    """NumPy's formula. It redraws a uniform 0, so there is one value fewer."""
    u = (draw + 1) / GRID
    return -log(2.0 - u - u) if u >= 0.5 else log(u + u)


def _any_float(draw: int) -> float:
    """The floats up to 2^200 in size, in order."""
    place = draw - _FLOATS
    return copysign(np.int64(abs(place)).view(np.float64), place)


_FLOATS = int(np.float64(2.0**200).view(np.int64))


def standard(family: str) -> Curve:
    sources: dict[str, tuple[int, Callable[[int], Any]]] = {
        "uniform": (GRID, lambda draw: draw / GRID),
        "laplace": (GRID - 1, _laplace),
        "float": (2 * _FLOATS + 1, _any_float),
    }
    return Curve(family, *sources[family])
