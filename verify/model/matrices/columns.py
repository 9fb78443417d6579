"""The extremes of each column, and the column with the largest ratio: pure eps, or PML."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq

from verify.arithmetic import INF, Number
from verify.model.matrices.entries import Entries, Floats
from verify.model.matrices.peak import Peak, binary

UNDERFLOW = 1e-280  # below this a float's relative error is not known, so the column is exact
# For an output: the ratio, and the rows that it compares.
ExactRatio = Callable[[int], tuple[Number, tuple[int, ...]]]


class Extremes:
    """The largest, or the least, entry of each column: exactly, and with its row."""

    def __init__(self, table: Entries, largest: bool) -> None:
        self.table, self.largest = table, largest
        self.edges = table.column_max if largest else table.column_min

    def _may_be(self, values: Floats, edges: Any) -> Any:
        if self.largest:
            return self.table.high(values) >= self.table.low(edges)
        return self.table.low(values) <= self.table.high(edges)

    @cached_property
    def _sure_rows(self) -> list[int]:
        """-1 for a column in which unequal entries are too close for floats."""
        near = self._may_be(self.table.floats, self.edges)
        rows = near.argmax(axis=0)
        if near.sum() == len(rows):
            return rows.tolist()
        codes = self.table.codes
        mixed = (near & (codes != codes[rows, np.arange(len(rows))])).any(axis=0)
        return np.where(mixed, -1, rows).tolist()

    def __call__(self, y: int) -> tuple[fmpq, int]:
        table = self.table
        if self.edges[y] == 0:
            return fmpq(0), int(table.floats[:, y].argmin())
        if table.prefers_exact and (row := self._sure_rows[y]) >= 0:
            return table.entry(row, y), row
        rows = np.flatnonzero(self._may_be(table.floats[:, y], self.edges[y])).tolist()
        entries = ((table.entry(i, y), i) for i in rows)
        return (max if self.largest else min)(entries, key=lambda entry: entry[0])


def largest_ratio(table: Entries, exactly: bool = False) -> Peak:
    """e^eps for pure LDP: the largest ratio of two entries in one column."""
    tops, bottoms = Extremes(table, True), Extremes(table, False)

    def exact(y: int) -> tuple[Number, tuple[int, ...]]:
        (top, first), (bottom, second) = tops(y), bottoms(y)
        return top / bottom, (first, second)

    if len(table.distinct) == 1:
        return Peak(fmpq(1), fmpq(1))
    for y in np.flatnonzero((table.column_min == 0) & (table.column_max > 0))[:1]:
        return Peak(INF, INF, _extreme_rows(table, y), np.array([y]))
    return worst_column(table, table.column_min, 0, exact, exactly)


def _extreme_rows(table: Entries, y: Any) -> tuple[int, int]:
    return int(table.floats[:, y].argmax()), int(table.floats[:, y].argmin())


def worst_column(
    table: Entries, masses: Floats, steps: int, exact: ExactRatio, exactly: bool, compared: int = 2
) -> Peak:
    """The largest column maximum over its mass, which took `steps` float operations."""
    tops, used = table.column_max, table.column_max > 0
    clear = used & (masses > UNDERFLOW)
    masses = np.where(clear, masses, 1)
    lows = np.where(clear, table.low(tops) / table.high(masses, steps), 0)
    highs = np.where(clear, table.high(tops) / table.low(masses, steps), 0)
    doubtful, y, peaks = used & ~clear, lows.argmax(), []
    if exactly or table.prefers_exact:
        doubtful |= clear & (highs >= lows[y])
    elif clear.any():
        rows = _extreme_rows(table, y)[:compared]
        peaks.append(Peak(binary(lows[y]), binary(highs.max()), rows, np.array([y])))
    for column in np.flatnonzero(doubtful).tolist():
        ratio, rows = exact(column)
        peaks.append(Peak(ratio, ratio, rows, np.array([column])))
    best = max(peaks, key=lambda peak: peak.low)
    high = best.high if peaks[0].high <= best.high else peaks[0].high
    return Peak(best.low, high, best.rows, best.event)
