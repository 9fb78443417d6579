"""What an operation makes of tables and curves, where that needs no fork."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from verify.auditing.samplers.outputs import key_of
from verify.auditing.samplers.tracing.symbolic.curves import Curve, CurveStep, steps_of
from verify.auditing.samplers.tracing.symbolic.noise import line_of, real
from verify.auditing.samplers.tracing.symbolic.tables import (
    MAX_CELLS,
    ValueTable,
    is_plain,
    simplified,
    table_of,
    tabulate,
)
from verify.auditing.samplers.tracing.symbolic.walk import Edges, Interval, Walk

# A rule or a plain value, and the places of its draws among those of the operands.
Derived: TypeAlias = tuple[Any, tuple[int, ...]]
COMPARISONS = ("below", "above", "equal", "unequal")
TURN_AT_ZERO = ("abs", "pow", "log", "sign")
WHOLE = ("whole", "decimals", "cast", "floordiv")
_SMOOTH = ("add", "sub", "mul", "div", "neg", "same", "abs", "pow", "log", "log1p", "monotone")


@dataclass(frozen=True)
class Quantile:
    """Turns a fresh uniform draw into a discrete one. `cells` takes the walk and the parameters."""

    cells: Callable[..., tuple[Edges, Sequence[Any]]]

    def __call__(self, *operands: Any) -> Any:
        raise TypeError("a quantile needs a draw")


def of_tables(
    function: Callable[..., Any], operands: Sequence[Any], places: Sequence[Sequence[int]]
) -> Derived | None:
    table = tabulate(function, operands, places)
    return simplified(table) if table else None


def of_curve(curve: Curve, step: CurveStep, interval: Interval, walk: Walk) -> Derived | None:
    if isinstance(step.function, Quantile):
        return simplified(table_of(*step.function.cells(walk, *step.after)))
    if step.name in COMPARISONS:
        return _compared(curve, step, interval, walk)
    if step.name == "finite":
        return step(curve.ends(interval)[0]), ()
    if step.name == "sign" and walk.ideal and not is_whole(curve):
        return None  # a real number is never exactly 0
    if step.name == "sign" or _is_monotone(curve, step, interval):
        if step.name not in (*WHOLE, "sign"):
            return curve.then(step), (0,)
        return _rounded(curve, step, interval, walk)
    whole = listed(curve, interval, walk) if is_whole(curve) else None
    return of_tables(step.__call__, [whole], [(0,)]) if whole else None


def is_whole(curve: Curve) -> bool:
    """Whether it takes values that can be counted, and is no stand-in for a real number."""
    return curve.family == "integer" or any(step.name in WHOLE for step in curve.steps)


def _is_monotone(curve: Curve, step: CurveStep, interval: Interval) -> bool:
    name, (first, last) = step.name, curve.ends(interval)
    if name not in (*_SMOOTH, *WHOLE) or (name in ("floordiv", "log") and step.before):
        return False
    if name == "pow" and step.before and step.before[0] <= 0:
        return False
    if (name in TURN_AT_ZERO or (name == "div" and step.before)) and (first < 0) != (last < 0):
        return False
    if any(isinstance(c, str | bytes | complex) for c in step.constants):
        return False
    ends = value_or_nan(step, first), value_or_nan(step, last)
    if isinstance(ends[0], np.integer) and name not in WHOLE:  # it may wrap around
        operands = (map(int, (*step.before, x, *step.after)) for x in (first, last))
        is_plain_arithmetic = name in ("add", "sub", "mul")
        return is_plain_arithmetic and all(
            getattr(operator, name)(*pair) == int(end)
            for pair, end in zip(operands, ends, strict=True)
        )
    if name == "cast" and max(abs(float(first)), abs(float(last))) >= 2**31:
        return False
    return all(not isinstance(end, complex) and math.isfinite(end) for end in ends)


def value_or_nan(step: CurveStep, value: Any) -> Any:
    try:
        with np.errstate(all="ignore"):
            return step(value)
    except (ArithmeticError, ValueError):
        return math.nan


def listed(curve: Curve, interval: Interval, walk: Walk) -> ValueTable | None:
    """The curve as a table, unless it takes too many values."""
    if curve.family == "integer" and interval[1] - interval[0] <= MAX_CELLS:
        draws = range(*interval)
        return table_of((0, *draws[1:], curve.size), list(map(curve, draws)))
    first, last = curve.ends(interval)
    if abs(float(last) - float(first)) > MAX_CELLS:
        return None
    found = steps_of(lambda draw: key_of(curve(draw)), interval, curve.size, MAX_CELLS)
    walk.has_tails |= curve.has_tail
    return table_of(found[0], list(map(curve, found[1]))) if found else None


def _rounded(curve: Curve, step: CurveStep, interval: Interval, walk: Walk) -> Derived | None:
    """An integer part stays a curve, unless an ideal draw makes its edges exact."""
    rounded = curve.then(step)
    if step.name == "sign":
        return simplified(table) if (table := listed(rounded, interval, walk)) else None
    line = walk.ideal and curve.family == "uniform" and line_of(curve.steps)
    if not line or step.after or is_whole(curve) or not (table := listed(rounded, interval, walk)):
        return rounded, (0,)
    values = (line[0] * edge / curve.size + line[1] for edge in table.axes[0][1:-1])
    halves = (real(round(2 * float(value))) / 2 for value in values)
    edges = (0, *((half - line[1]) / line[0] * curve.size for half in halves), curve.size)
    cells = [i for i in range(len(edges) - 1) if edges[i] < edges[i + 1]]
    return simplified(table_of((*(edges[i] for i in cells), curve.size), list(table.values[cells])))


def _compared(curve: Curve, step: CurveStep, interval: Interval, walk: Walk) -> Derived | None:
    [constant] = step.constants
    if isinstance(constant, str | bytes) or constant != constant:
        return step(curve.ends(interval)[0]), ()
    if walk.ideal and not is_whole(curve) and math.isfinite(constant):
        return _ideally_compared(curve, step, real(constant))

    def side(draw: int) -> Any:
        value = curve(draw)
        return (value < constant, value > constant) if "equal" in step.name else step(value)

    found = steps_of(side, interval, curve.size, 3)
    walk.has_tails |= curve.has_tail
    return found and simplified(table_of(found[0], [step(curve(draw)) for draw in found[1]]))


def _ideally_compared(curve: Curve, step: CurveStep, constant: Any) -> Derived | None:
    line = curve.family == "uniform" and line_of(curve.steps)
    if not line or not line[0]:
        return None
    edge = (constant - line[1]) / line[0] * curve.size
    kind = type(curve(0))
    values = [step(kind(math.copysign(math.inf, float(side * line[0])))) for side in (-1, 1)]
    if not 0 < edge < curve.size:
        return values[edge <= 0], ()
    return simplified(table_of((0, edge, curve.size), values))


def chosen(condition: Any, then: Any, otherwise: Any) -> Any:
    return then if condition else otherwise


def with_table(
    curve: Curve,
    step_for: Callable[[Any], CurveStep],
    table: ValueTable,
    interval: Interval,
    walk: Walk,
) -> Derived | None:
    """A comparison or a quantile whose other operand is a table, on draws after the curve's."""
    values = dict(zip(table.keys.ravel().tolist(), table.values.flat, strict=True))
    cases = [of_curve(curve, step_for(value), interval, walk) for value in values.values()]
    if len(cases) > 16 or None in cases or not all(map(is_plain, values.values())):
        return None
    positions = ValueTable(table.axes, table.keys.astype(object))
    rules, places = zip(*filter(None, cases), strict=True)
    if not any(places):
        return None
    return of_tables(
        lambda position, *options: options[position],
        [positions, *rules],
        [range(1, len(table.axes) + 1), *places],
    )
