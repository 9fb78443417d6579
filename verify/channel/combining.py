"""Mechanisms built from two others. Exact entries stay exact."""

from itertools import product as pairs
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from verify.channel.grid import Grid, check_size
from verify.channel.labels import Labels, Numbering, are_chosen, matching, merged
from verify.channel.table import Table
from verify.model.matrices.entries import TINY


def cascade(first: Any, second: Any) -> Grid:
    order = matching(second.inputs, first.outputs, "inputs of the second", "outputs of the first")
    check_size(len(first), second.shape[1], "the cascade")
    if first.is_exact and second.is_exact:
        rows = [second.rows[i] for i in order]
        cells = (fmpq_mat(list(first.rows)) * fmpq_mat(rows)).tolist()
    else:
        left, right = _entries(first.table, second.table)
        cells = _kept_positive(np.matmul, left, right[order])
    return Grid(cells, "the cascade", first.inputs, second.outputs)


def product(first: Any, second: Any) -> Grid:
    check_size(len(first) * len(second), first.shape[1] * second.shape[1], "the product")
    cells = _kept_positive(np.kron, *_entries(first.table, second.table))
    inputs, outputs = _paired(first.inputs, second.inputs), _paired(first.outputs, second.outputs)
    return Grid(_as_cells(cells), "the product", inputs, outputs)


def joint(first: Any, second: Any) -> Grid:
    def by_rows(left: Any, right: Any) -> Any:
        return (left[:, :, None] * right[:, None, :]).reshape(len(left), -1)

    order = matching(second.inputs, first.inputs, "inputs of the second", "inputs of the first")
    check_size(len(first), first.shape[1] * second.shape[1], "the joint release")
    left, right = _entries(first.table, second.table)
    cells = _as_cells(_kept_positive(by_rows, left, right[order]))
    return Grid(cells, "the joint release", first.inputs, _paired(first.outputs, second.outputs))


def mixture(first: Any, second: Any, weight: fmpq) -> Grid:
    order = matching(second.inputs, first.inputs, "inputs of the second", "inputs of the first")
    outputs, places = merged(first.outputs, second.outputs)
    check_size(len(first), len(outputs), "the mixture")
    left, right = _entries(first.table, second.table)
    weights = np.array([weight, 1 - weight], dtype=left.dtype)
    cells = np.zeros((len(first), len(outputs)), dtype=left.dtype)
    cells[:, : first.shape[1]] += left * weights[:1]
    cells[:, places] += right[order] * weights[1:]
    return Grid(_as_cells(cells), "the mixture", first.inputs, outputs)


def _entries(*tables: Table) -> list[Any]:
    if any(table.rounding for table in tables):
        return [table.floats for table in tables]
    return [np.array([t.row(i) for i in range(t.shape[0])], dtype=object) for t in tables]


def _kept_positive(multiply: Any, left: Any, right: Any) -> Any:
    """A product of floats must not underflow to 0, which would be an infinite leak."""
    cells = multiply(left, right)
    if cells.dtype == object or cells.all():
        return cells
    return np.maximum(cells, TINY * (multiply(np.sign(left), np.sign(right)) > 0))


def _as_cells(cells: Any) -> Any:
    return cells.tolist() if cells.dtype == object else cells


def _paired(first: Labels, second: Labels) -> Labels:
    return (tuple if are_chosen(first) or are_chosen(second) else Numbering)(pairs(first, second))
