"""A function of a few draws that takes finitely many values, listed cell by cell.

The values are real Python and NumPy objects, computed by the real operations, so their types and
their rounding are those of a real run.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verify.auditing.samplers.outputs import key_of
from verify.auditing.samplers.tracing.symbolic.walk import Edges, Interval, Walk

MAX_CELLS = 20_000
MAX_AXES = 4
_PLAIN = {bool, int, float, str, bytes, Fraction}


def is_plain(value: Any) -> bool:
    """Whether it is a scalar that cannot change."""
    return type(value) in _PLAIN or issubclass(type(value), np.number | np.bool_ | np.str_)


@dataclass(eq=False)
class ValueTable:
    axes: tuple[Edges, ...]  # one for each draw
    values: NDArray[np.object_]
    code: int = 0

    @cached_property
    def kinds(self) -> set[type]:
        return set(map(type, self.values.flat))

    @cached_property
    def keys(self) -> NDArray[np.intp]:
        """Equal numbers for values that nothing tells apart."""
        numbers: dict[Any, int] = {}
        found = [numbers.setdefault(key_of(value), len(numbers)) for value in self.values.flat]
        return np.array(found).reshape(self.values.shape)

    def settled(self, draws: Sequence[int], walk: Walk) -> Any:
        """Its value on this path. A draw that no longer matters is left alone."""
        cell: tuple[int, ...] = ()
        for draw, edges in zip(draws, self.axes, strict=True):
            matters = not cell or (self.keys[cell] != self.keys[cell][0]).any()
            cell += (walk.narrow(draw, edges) if matters else 0,)
        return self.values[cell]


def table_of(edges: Edges, values: Sequence[Any]) -> ValueTable:
    return ValueTable((edges,), np.fromiter(values, object, len(values)))


def cells_within(edges: Edges, interval: Interval) -> list[tuple[int, Any, Any]]:
    """The cells that meet the interval, each with the ends of its part of it."""
    low, high = interval
    cells = range(bisect_right(edges, low) - 1, bisect_left(edges, high))
    return [(i, max(edges[i], low), min(edges[i + 1], high)) for i in cells]


def tabulate(
    function: Callable[..., Any], operands: Sequence[Any], places: Sequence[Sequence[int]]
) -> ValueTable | None:
    """The function of tables and constants, or None if that is too large or not plain.

    `places` numbers the draws of each operand, so that a shared draw has one axis.
    """
    axes = _common_axes(operands, places)
    if len(axes) > MAX_AXES or math.prod(len(edges) - 1 for edges in axes) > MAX_CELLS:
        return None
    spread = [_spread(operand, at, axes) for operand, at in zip(operands, places, strict=True)]
    table = ValueTable(axes, np.frompyfunc(function, len(spread), 1)(*spread))
    samples = dict(zip(map(type, table.values.flat), table.values.flat, strict=True))
    return table if all(map(is_plain, samples.values())) else None


def _common_axes(operands: Sequence[Any], places: Sequence[Sequence[int]]) -> tuple[Edges, ...]:
    axes: dict[int, Edges] = {}
    for operand, at in zip(operands, places, strict=True):
        for axis, place in enumerate(at):
            edges = operand.axes[axis]
            known = axes.setdefault(place, edges)
            axes[place] = known if known == edges else tuple(sorted({*known, *edges}))
    return tuple(axes[place] for place in range(len(axes)))


def _spread(operand: Any, at: Sequence[int], axes: Sequence[Edges]) -> NDArray[np.object_]:
    if not at:
        return np.fromiter([operand], object, 1)
    indices = []
    for edges, place in zip(operand.axes, at, strict=True):
        finer = axes[place]
        cells: Any = np.arange(len(finer) - 1)
        if finer != edges:
            cells = np.array([bisect_right(edges, edge) - 1 for edge in finer[:-1]])
        indices.append(cells.reshape([-1 if i == place else 1 for i in range(len(axes))]))
    return operand.values[tuple(indices)]


def simplified(table: ValueTable) -> tuple[Any, tuple[int, ...]]:
    """Without the edges at which nothing changes, and the axes that are left. It may be a value."""
    keys, values, axes = table.keys, table.values, []
    for axis, edges in enumerate(table.axes):
        changes = np.moveaxis(np.diff(keys, axis=axis) != 0, axis, 0)
        kept = [0, *(np.flatnonzero(changes.any(axis=tuple(range(1, keys.ndim)))) + 1).tolist()]
        keys, values = keys.take(kept, axis), values.take(kept, axis)
        axes.append((*(edges[i] for i in kept), edges[-1]))
    left = tuple(axis for axis, edges in enumerate(axes) if len(edges) > 2)
    if not left:
        return values.flat[0], ()
    return ValueTable(tuple(axes[axis] for axis in left), values.squeeze()), left
