"""Mechanisms built from others. Exact entries stay exact."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from verify.channel.grid import MAX_ROWS, Grid, check_size, is_sequence
from verify.channel.labels import Labels, Numbering, are_chosen, checked_labels, matching, merged
from verify.channel.stochastic import stochastic
from verify.channel.table import Table
from verify.channel.written_out import kept_positive
from verify.errors import InputError
from verify.model.matrices.entries import Indices


def cascade(first: Any, second: Any) -> Grid:
    left, right = _entries(first.table, second.table)
    order = matching(second.inputs, first.labels, "inputs of the second", "outputs of the first")
    check_size(len(first), second.shape[1], "the cascade")
    if left.dtype == object:
        cells = (fmpq_mat(left.tolist()) * fmpq_mat(right[order].tolist())).tolist()
    else:
        cells = kept_positive(np.matmul, left, right[order])
    return Grid(cells, "the cascade", first.inputs, second.labels)


def mixture(first: Any, second: Any, weight: fmpq) -> Grid:
    order = matching(second.inputs, first.inputs, "inputs of the second", "inputs of the first")
    left, right = _entries(first.table, second.table)
    outputs, places = merged(first.labels, second.labels)
    check_size(len(first), len(outputs), "the mixture")
    weights = np.array([weight, 1 - weight], dtype=left.dtype)
    cells = np.zeros((len(first), len(outputs)), dtype=left.dtype)
    cells[:, : first.shape[1]] += left * weights[:1]
    cells[:, places] += right[order] * weights[1:]
    kept = cells.tolist() if cells.dtype == object else cells
    return Grid(kept, "the mixture", first.inputs, outputs)


def _entries(*tables: Table) -> list[Any]:
    if any(table.rounding for table in tables):
        return [table.floats for table in tables]
    return [np.array([t.row(i) for i in range(t.shape[0])], dtype=object) for t in tables]


def paired(first: Labels, second: Labels) -> tuple[Labels, Indices]:
    """The inputs of a product, and the row that each gives to either factor."""
    if len(first) * len(second) > MAX_ROWS:
        raise InputError(
            f"The product has {len(first) * len(second)} inputs, and the limit is {MAX_ROWS}. "
            "Use smaller alphabets."
        )
    kind = tuple if are_chosen(first) or are_chosen(second) else Numbering
    return kind(product(first, second)), np.indices((len(first), len(second))).reshape(2, -1)


def shared_inputs(inputs: Sequence[Labels]) -> Indices:
    """For each mechanism, its row for each input of the first."""
    orders: dict[int, Indices] = {}
    for j, own in enumerate(inputs):
        if id(own) not in orders:
            names = f"inputs of mechanism {j + 1}", "inputs of the first"
            order = matching(own, inputs[0], *names)
            orders[id(own)] = np.array(order, np.min_scalar_type(len(own)))
    return np.array([orders[id(own)] for own in inputs])


def choice(weights: Any, keys: Labels | None, count: int) -> tuple[Table, Labels]:
    """The probabilities of a public choice as one row, and its labels."""
    if isinstance(weights, Mapping) and keys is not None and weights.keys() == set(keys):
        weights = [weights[key] for key in keys]
    row = [fmpq(1, count)] * count if weights is None else weights
    if not is_sequence(row) or len(row := list(row)) != count:
        raise InputError(f"weights = {weights!r:.60} must be {count} probabilities. Change it.")
    table = stochastic(Grid([row], "the weights", is_vector=True))
    return table, checked_labels(keys, count, "choices")


def checked_codes(codes: Any, sizes: Sequence[int]) -> Indices:
    """The user's table with one row for each input, turned to have one for each factor."""
    try:
        table = np.asarray(codes)
    except ValueError:  # ragged
        table = np.empty(0)
    if table.shape[1:] != (len(sizes),) or table.dtype.kind not in "biuf" or not len(table):
        raise InputError(
            f"codes = {codes!r:.60} must be a table of whole numbers, with one row for each input "
            f"and one column for each of the {len(sizes)} factors. Change it."
        )
    if len(table) > MAX_ROWS:
        raise InputError(f"codes has {len(table)} rows, and the limit is {MAX_ROWS}. Use fewer.")
    least, most = table.min(axis=0), table.max(axis=0)
    is_whole = table.dtype.kind != "f" or (table == np.round(table)).all(axis=0)
    for j in np.flatnonzero(~((least >= 0) & (most < sizes) & is_whole))[:1]:
        x = np.isin(table[:, j], range(sizes[j])).argmin()
        raise InputError(
            f"codes[{x}][{j}] = {table[x, j]} must be a row of factor {j}, from 0 to "
            f"{sizes[j] - 1}. Change it."
        )
    return np.ascontiguousarray(table.T, np.min_scalar_type(max(sizes)))
