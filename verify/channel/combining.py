"""Mechanisms built from two others. Exact entries stay exact."""

from collections.abc import Sequence
from itertools import product as pairs
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from verify.channel.grid import Grid, Labels, check_size
from verify.channel.table import TINY, Table
from verify.errors import InputError


def cascade(first: Any, second: Any) -> Grid:
    order = _matched(first.outputs, second.inputs, "outputs of the first mechanism")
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

    order = _matched(first.inputs, second.inputs, "inputs of the first mechanism")
    check_size(len(first), first.shape[1] * second.shape[1], "the joint release")
    left, right = _entries(first.table, second.table)
    cells = _as_cells(_kept_positive(by_rows, left, right[order]))
    return Grid(cells, "the joint release", first.inputs, _paired(first.outputs, second.outputs))


def mixture(first: Any, second: Any, weight: fmpq) -> Grid:
    order = _matched(first.inputs, second.inputs, "inputs of the first mechanism")
    outputs = {y: j for j, y in enumerate(dict.fromkeys(first.outputs + second.outputs))}
    check_size(len(first), len(outputs), "the mixture")
    left, right = _entries(first.table, second.table)
    weights = np.array([weight, 1 - weight], dtype=left.dtype)
    cells = np.zeros((len(first), len(outputs)), dtype=left.dtype)
    cells[:, : first.shape[1]] += left * weights[:1]
    cells[:, [outputs[y] for y in second.outputs]] += right[order] * weights[1:]
    return Grid(_as_cells(cells), "the mixture", first.inputs, tuple(outputs))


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
    return tuple(pairs(first, second))


def _matched(labels: Labels, inputs: Labels, what: str) -> Sequence[int]:
    """The second mechanism's row for each label: by name if the names agree, else by position."""
    if len(labels) != len(inputs):
        raise InputError(
            f"There are {len(labels)} {what} and {len(inputs)} inputs of the second. "
            "Give the second one row for each."
        )
    positions = {str(x): i for i, x in enumerate(inputs)}
    if len(positions) == len(inputs) and positions.keys() == set(map(str, labels)):
        return [positions[str(x)] for x in labels]
    return list(range(len(inputs)))
