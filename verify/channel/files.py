"""Users' distributions and plain matrices, from files or from memory."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from flint import fmpq

from verify.channel.formats import read_grid
from verify.channel.grid import Grid, grid_of, vector_grid
from verify.channel.labels import Labels, Unlabelled, checked_labels
from verify.channel.readings import Kind, Layout
from verify.channel.stochastic import stochastic
from verify.errors import InputError

_TOTALS = ("total", "totals", "grand total", "sum", "all")


@dataclass(frozen=True)
class Distribution:
    """Exact masses that sum to 1. It iterates over them."""

    masses: tuple[fmpq, ...]
    labels: Labels
    notes: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[fmpq]:
        return iter(self.masses)

    def __len__(self) -> int:
        return len(self.masses)


@dataclass(frozen=True)
class PlainMatrix:
    """Exact entries of any sign. It iterates over its rows."""

    rows: tuple[tuple[fmpq, ...], ...]
    row_labels: Labels
    column_labels: Labels

    def __iter__(self) -> Iterator[tuple[fmpq, ...]]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def rearranged(self, rows: Sequence[int], columns: Sequence[int]) -> list[list[fmpq]]:
        return [[self.rows[i][j] for j in columns] for i in rows]


def as_distribution(value: Any, name: str, inputs: Labels | None = None) -> Distribution:
    """Probabilities or counts: a sequence, an array, a pandas Series, a dict or a file."""
    if isinstance(value, Distribution):
        return value
    if isinstance(value, str | os.PathLike):
        return _distribution(read_grid(value, "distribution", Layout(inputs=inputs, name=name)))
    return _distribution(vector_grid(value, name))


def as_matrix(
    value: Any,
    name: str,
    inputs: Labels | None = None,
    kind: Kind = "matrix",
    *,
    are_queries: bool = False,
) -> PlainMatrix:
    """Nested sequences, an array, a DataFrame, a dict of rows or a file.

    A total of queries is a query too, so its row is kept.
    """
    if is_file := isinstance(value, str | os.PathLike):
        grid = read_grid(value, kind, Layout(inputs=inputs, name=name))
    else:
        grid = grid_of(value, name)
    exact = map(grid.integers, range(grid.shape[0]))
    matrix = PlainMatrix(
        tuple(tuple(fmpq(n, scale) for n in numerators) for numerators, scale in exact),
        _labels(grid.row_labels, grid.shape[0], f"rows of {grid.source}"),
        _labels(grid.column_labels, grid.shape[1], f"columns of {grid.source}"),
    )
    return _without_totals(matrix, not are_queries) if is_file else matrix


def _labels(given: Labels | None, count: int, what: str) -> Labels:
    return Unlabelled(range(count)) if given is None else checked_labels(given, count, what)


def _without_totals(matrix: PlainMatrix, of_rows_too: bool) -> PlainMatrix:
    """A last column called All may be an action, unless there is such a row too."""
    rows, down, across = matrix.rows, matrix.row_labels, matrix.column_labels
    if of_rows_too and all(_ends_in_total(down, column) for column in zip(*rows, strict=True)):
        rows, down = rows[:-1], down[:-1]
    may_be_total = str(across[-1]).lower() != "all" or len(down) < len(matrix)
    if may_be_total and all(_ends_in_total(across, row) for row in rows):
        rows, across = tuple(row[:-1] for row in rows), across[:-1]
    return PlainMatrix(rows, down, across)


def _ends_in_total(labels: Labels, entries: Sequence[Any]) -> bool:
    """Whether the last entry is a spreadsheet's sum of the others, to within 2%."""
    is_named = len(labels) > 2 and str(labels[-1]).lower() in _TOTALS
    return is_named and abs(sum(entries[:-1]) - entries[-1]) * 50 <= abs(entries[-1])


def _distribution(grid: Grid) -> Distribution:
    if min(grid.shape) > 1:
        raise InputError(
            f"There are {grid.shape[0]} rows of {grid.shape[1]} numbers in {grid.source}, and a "
            "distribution is one row or one column. Keep only that, and one list of labels."
        )
    labels = grid.column_labels if len(grid.cells) == 1 else grid.row_labels
    line = Grid([[cell for row in grid.cells for cell in row]], grid.source, is_vector=True)
    labels = _labels(labels, line.shape[1], f"entries of {grid.source}")
    counts, scale = line.integers(0)
    if _ends_in_total(labels, counts):
        labels, line = labels[:-1], replace(line, cells=[line.cells[0][:-1]])
        counts, scale = line.integers(0)
    if scale == 1 and min(counts) >= 0 and (total := sum(counts)) > 1:
        return Distribution(tuple(fmpq(count, total) for count in counts), labels)
    table = stochastic(line)
    return Distribution(table.row(0), labels, table.notes)
