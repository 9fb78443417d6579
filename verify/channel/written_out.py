"""The matrix of a composite mechanism, for the uses that need every entry."""

import math
from contextlib import suppress
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from verify.channel.composite import Independent, Objects, Structure, Whole
from verify.channel.grid import MAX_COLUMNS, MAX_ENTRIES, Grid
from verify.channel.stochastic import stochastic
from verify.channel.table import Table
from verify.checker.audits.factored_pairs import FactoredPairs
from verify.errors import InputError
from verify.model.matrices.entries import MAX_ROUNDING, SMALL, TINY, Indices

_MOST_PRODUCTS = 256  # past that, a matrix that can be written out is the quicker
_MOST_ROW_PAIRS = 256  # in the distinct factors; likewise
_FEW_FLOATS = 1 << 20


class _Exact(NamedTuple):
    """Entry (x, y) is values[places[x, y]], so a product that repeats is computed once."""

    values: Objects
    places: Indices


def count_text(count: int) -> str:
    if count < 10**12:
        return str(count)
    return (
        f"2^{count.bit_length() - 1}"
        if count.bit_count() == 1
        else f"about 10^{math.log10(count):.0f}"
    )


def is_writable(inputs: int, outputs: int) -> bool:
    return outputs <= MAX_COLUMNS and inputs * outputs <= MAX_ENTRIES


def written_out(structure: Structure, rows: Indices) -> Table:
    """Of those inputs."""
    if not is_writable(len(rows), structure.size):
        raise InputError(
            f"This needs the whole matrix, and there are {len(rows)} rows of "
            f"{count_text(structure.size)} entries. The limits are {MAX_COLUMNS} columns and "
            f"{MAX_ENTRIES} entries. Use fewer factors, or a measure between two inputs: epsilon, "
            "delta, profile, tradeoff, curve or contraction('TV')."
        )
    found = _cells(structure, rows, not structure.rounding)
    cells = found.values[found.places].tolist() if isinstance(found, _Exact) else found
    table = stochastic(Grid(cells, "the combined mechanism"))
    table.is_enclosure = structure.is_enclosure
    table.rounding += structure.rounding if structure.is_enclosure else 0
    return table.with_rounding(min(structure.rounding, MAX_ROUNDING))


def _cells(structure: Structure, rows: Indices, exact: bool) -> Any:
    if isinstance(structure, Whole):
        if not exact:
            return structure.table.floats[rows]
        used, inverse = np.unique(rows, return_inverse=True)
        entries = np.array([structure.table.row(x) for x in used.tolist()], object)
        return _distinct(entries.ravel(), np.arange(entries.size).reshape(entries.shape)[inverse])
    own = zip(structure.parts, structure.codes[:, rows], strict=True)
    parts = [_cells(part, codes, exact) for part, codes in own]
    if isinstance(structure, Independent):
        return reduce(_exact_product if exact else _float_product, parts)
    if not exact:
        weights = structure.choice.table.floats[0]
        return np.hstack(list(map(_float_product, weights[:, None, None], parts)))
    values = [w * part.values for w, part in zip(_weights(structure.choice), parts, strict=True)]
    starts = np.cumsum([0, *map(len, values[:-1])])
    places = [part.places + start for part, start in zip(parts, starts, strict=True)]
    return _distinct(np.concatenate(values), np.hstack(places))


def _weights(choice: Whole) -> Objects:
    return np.array(choice.table.row(0), object)[:, None]


def _distinct(values: Objects, places: Indices) -> _Exact:
    numbers: dict[tuple[int, int], int] = {}
    keys = np.array([numbers.setdefault((int(x.p), int(x.q)), len(numbers)) for x in values])
    return _Exact(values[np.unique(keys, return_index=True)[1]], keys[places])


def _exact_product(left: _Exact, right: _Exact) -> _Exact:
    both = left.places[:, :, None] * len(right.values) + right.places[:, None, :]
    used, places = np.unique(both, return_inverse=True)
    first, second = np.divmod(used, len(right.values))
    return _distinct(left.values[first] * right.values[second], places.reshape(len(both), -1))


def _float_product(left: Any, right: Any) -> Any:
    def by_rows(first: Any, second: Any) -> Any:
        return (first[:, :, None] * second[:, None, :]).reshape(len(second), -1)

    return kept_positive(by_rows, left, right)


def kept_positive(multiply: Any, left: Any, right: Any) -> Any:
    """A product of floats must not underflow to 0, which would be an infinite leak."""
    cells = multiply(left, right)
    if cells.all():
        return cells
    return np.maximum(cells, TINY * (multiply(np.sign(left), np.sign(right)) > 0))


def factored_pairs(
    structure: Structure, inputs: int, pairs: Indices | None
) -> FactoredPairs | None:
    """The law under those pairs, or None where the written-out matrix serves better."""
    few = _FEW_FLOATS if structure.rounding else SMALL
    if isinstance(structure, Whole) or inputs * structure.size <= few:
        return None
    if not is_writable(inputs, structure.size):
        return FactoredPairs(structure.law, pairs)
    with suppress(InputError):  # past a limit that the matrix does not have
        if sum(table.shape[0] ** 2 for table in structure.law.tables) <= _MOST_ROW_PAIRS:
            law = FactoredPairs(structure.law, pairs)
            return law if len(law.classes.products) <= _MOST_PRODUCTS else None
    return None
