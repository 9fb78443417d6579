"""Users' distributions and plain matrices, from files or from memory."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from flint import fmpq

from verify.channel.formats import read_grid
from verify.channel.grid import Grid, grid_of, vector_grid
from verify.channel.labels import Labels, checked_labels
from verify.channel.readings import Kind, Layout
from verify.channel.stochastic import stochastic
from verify.errors import InputError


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
    value: Any, name: str, inputs: Labels | None = None, kind: Kind = "matrix"
) -> PlainMatrix:
    """Nested sequences, an array, a DataFrame, a dict of rows or a file."""
    if isinstance(value, str | os.PathLike):
        grid = read_grid(value, kind, Layout(inputs=inputs, name=name))
    else:
        grid = grid_of(value, name)
    rows = map(grid.integers, range(grid.shape[0]))
    return PlainMatrix(
        tuple(tuple(fmpq(n, scale) for n in numerators) for numerators, scale in rows),
        checked_labels(grid.row_labels, grid.shape[0], f"rows of {grid.source}"),
        checked_labels(grid.column_labels, grid.shape[1], f"columns of {grid.source}"),
    )


def _distribution(grid: Grid) -> Distribution:
    if min(grid.shape) > 1:
        raise InputError(
            f"There are {grid.shape[0]} rows of {grid.shape[1]} numbers in {grid.source}, and a "
            "distribution is one row or one column. Keep only that, and one list of labels."
        )
    labels = grid.column_labels if len(grid.cells) == 1 else grid.row_labels
    line = Grid([[cell for row in grid.cells for cell in row]], grid.source, is_vector=True)
    if labels and len(labels) > 2 and str(labels[-1]).lower() in ("total", "sum", "all"):
        *parts, last = line.integers(0)[0]
        if abs(sum(parts) - last) * 50 <= last:  # a spreadsheet's last line
            labels, line = labels[:-1], replace(line, cells=[line.cells[0][:-1]])
    labels = checked_labels(labels, line.shape[1], f"entries of {grid.source}")
    counts, scale = line.integers(0)
    if scale == 1 and min(counts) >= 0 and (total := sum(counts)) > 1:
        return Distribution(tuple(fmpq(count, total) for count in counts), labels)
    table = stochastic(line)
    return Distribution(table.row(0), labels, table.notes)
