"""Measures that read one column at a time: pure eps, PML, maximal leakage and Doeblin's."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from flint import fmpq

from verify.arithmetic import INF, Number, total
from verify.channel.measures.measure import Peak, binary
from verify.channel.table import ULP, Floats, Table
from verify.model.channels import dot, least_output_mass

_UNDERFLOW = 1e-280  # below this a float's relative error is not known, so the column is exact
# For an output: the ratio, and the rows that it compares.
ExactRatio = Callable[[int], tuple[Number, tuple[int, ...]]]


def extreme(table: Table, y: int, largest: bool) -> tuple[fmpq, int]:
    """The largest or the least entry of a column, and its row."""
    column, edge = table.floats[:, y], (table.column_max if largest else table.column_min)[y]
    if edge == 0:
        return fmpq(0), int(column.argmin())
    near = (
        table.high(column) >= table.low(edge) if largest else table.low(column) <= table.high(edge)
    )
    rows = np.flatnonzero(near)
    if len(rows) > 8 and table.prefers_exact:
        rows = rows[np.unique(table.codes[rows, y], return_index=True)[1]]
    entries = ((table.entry(i, y), i) for i in rows.tolist())
    return (max if largest else min)(entries, key=lambda entry: entry[0])


def largest_ratio(table: Table, exactly: bool = False) -> Peak:
    """e^eps for pure LDP: the largest ratio of two entries in one column."""

    def exact(y: int) -> tuple[Number, tuple[int, ...]]:
        (top, first), (bottom, second) = extreme(table, y, True), extreme(table, y, False)
        return top / bottom, (first, second)

    for y in np.flatnonzero((table.column_min == 0) & (table.column_max > 0))[:1]:
        return Peak(INF, INF, _extreme_rows(table, y), np.array([y]))
    return _worst_column(table, table.column_min, 0, exact, exactly)


def floor_ratio(table: Table, c: Number, exactly: bool = False) -> Peak:
    """e^eps for PML over the priors with every mass at least c."""
    inputs, known = table.shape[0], dict[frozenset[Any], Number]()

    def exact(y: int) -> tuple[Number, tuple[int, ...]]:
        counts = Counter((row[y], size) for row, size in map(table.weights, range(inputs)))
        top, first = extreme(table, y, True)
        if (key := frozenset(counts.items())) not in known:
            values = [fmpq(*entry) for entry in counts]
            mean = dot(list(counts.values()), values) / inputs
            known[key] = top / least_output_mass(c, inputs, mean, min(values))
        return known[key], (first,)

    masses = float(c) * table.floats.sum(axis=0) + float(1 - c * inputs) * table.column_min
    return _worst_column(table, masses, inputs + 6, exact, exactly, compared=1)


def prior_ratio(table: Table, prior: Sequence[fmpq], exactly: bool = False) -> Peak:
    """e^eps for PML under one prior, as in `model.known_inputs.leakage_under`."""

    def exact(y: int) -> tuple[Number, tuple[int, ...]]:
        top, first = extreme(table, y, True)
        mass = dot(prior, [table.entry(i, y) for i in range(len(prior))])
        return (top / mass if mass else INF), (first,)

    masses = np.array([int(w.p) / int(w.q) for w in prior]) @ table.floats
    return _worst_column(table, masses, len(prior) + 6, exact, exactly, compared=1)


def _extreme_rows(table: Table, y: Any) -> tuple[int, int]:
    return int(table.floats[:, y].argmax()), int(table.floats[:, y].argmin())


def _worst_column(
    table: Table, masses: Floats, steps: int, exact: ExactRatio, exactly: bool, compared: int = 2
) -> Peak:
    """The largest column maximum over its mass, which took `steps` float operations."""
    tops, used = table.column_max, table.column_max > 0
    clear = used & (masses > _UNDERFLOW)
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


def sum_of_extremes(table: Table, largest: bool) -> Peak:
    """Of the maxima, e to the maximal leakage. Of the minima, Doeblin's coefficient."""
    outputs = table.shape[1]
    if table.prefers_exact:
        value = total(extreme(table, y, largest)[0] for y in range(outputs))
        return Peak(value, value)
    edges = table.column_max if largest else table.column_min
    low, high = table.low(edges).sum(), table.high(edges).sum()
    return Peak(binary(low * (1 - outputs * ULP)), binary(high * (1 + outputs * ULP)))
