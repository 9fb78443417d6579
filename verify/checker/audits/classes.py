"""Sort the pairs of inputs of a factored law into classes that have the same divergences.

A coordinate on which two inputs use the same row multiplies p and q alike, so it cancels. The
order of the other coordinates only renames outputs, and so does that of equally likely branches.
A pair's class is therefore a multiset of branches, each a multiset of pairs of unequal rows.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np
from flint import fmpq

from verify.checker.audits.factored import Factored
from verify.checker.audits.letters import ALIKE, Letters, letters_of
from verify.errors import InputError
from verify.model.matrices.entries import Entries, Indices

MAX_COMPARISONS = 1 << 30  # pairs of inputs, times the coordinates on which they may differ
MAX_CLASSES = 1 << 25  # numbers in their description
MAX_LETTERS = 1 << 24  # over the distinct pairs of rows
_CHUNK = 1 << 18


@dataclass(frozen=True, eq=False)
class Classes:
    """Class k holds the pair inputs[k]. With probability weights[b] it is product mixtures[k, b].

    A row of `products` lists positions in `factors`, where 0 is for two equal rows.
    """

    products: Indices
    mixtures: Indices
    inputs: Indices
    weights: tuple[fmpq, ...]
    factors: tuple[Letters, ...] = ()


class _Rows:
    """numbers[x, b, j] names a row by its entries. `places` lists where x's is not the usual."""

    def __init__(self, law: Factored) -> None:
        branches = sorted(law.branches, key=lambda branch: branch.weight)
        self.weights = tuple(branch.weight for branch in branches)
        self.known: dict[tuple[int, ...], int] = {}
        entries = sum(math.prod(table.shape) for table in law.tables)
        _require(entries, MAX_LETTERS, "entries in its factors")
        names = {id(table): self._named(table) for table in law.tables}
        shape = len(branches), law.coordinates, law.inputs
        numbers = np.zeros(shape, np.min_scalar_type(len(self.known)))
        for b, branch in enumerate(branches):
            for j, table in enumerate(branch.tables):
                numbers[b, j] = names[id(table)][branch.codes[j]]
        usual = np.sort(numbers, kind="stable")[..., law.inputs // 2]
        self.numbers = np.ascontiguousarray(numbers.transpose(2, 0, 1))
        self.unusual = self.numbers != usual
        most = max(int(self.unusual.sum(axis=2).max()), 1)
        self.places = np.array([np.argsort(~x, kind="stable")[:, :most] for x in self.unusual])
        self.width = min(2 * most, law.coordinates)

    def _named(self, table: Entries) -> Indices:
        rows = (tuple(table.weights(i)[0]) for i in range(table.shape[0]))
        return np.array([self.known.setdefault(row, len(self.known)) for row in rows])

    def differing(self, pairs: Indices) -> Indices:
        """For each pair and branch: a number for each pair of unequal rows, and otherwise 0."""
        x, z = pairs.T
        if self.width == self.numbers.shape[2]:
            return self._paired(self.numbers[x], self.numbers[z], True)
        starts = np.arange(0, self.numbers[0].size, self.numbers.shape[2])[:, None]
        of_x, of_z = (inputs[:, None, None] * self.numbers[0].size + starts for inputs in (x, z))
        halves = []
        for places, wanted in ((self.places[x], True), (self.places[z], False)):
            first, second = self.numbers.take(of_x + places), self.numbers.take(of_z + places)
            halves.append(self._paired(first, second, self.unusual.take(of_x + places) == wanted))
        return np.concatenate(halves, axis=2)

    def _paired(self, first: Indices, second: Indices, counted: Any) -> Indices:
        kind = np.min_scalar_type(len(self.known) ** 2)
        return (first.astype(kind) * len(self.known) + second) * (counted & (first != second))


def classify(law: Factored, pairs: Indices | None) -> Classes:
    """Of the given ordered pairs, or of all."""
    rows, found, size = _Rows(law), [], 0
    for chunk in _chunks(rows, pairs):
        products = rows.differing(chunk).reshape(-1, rows.width)
        mixtures = np.arange(len(products)).reshape(len(chunk), -1)
        found.append(part := _merged(Classes(products, mixtures, chunk, rows.weights)))
        size += part.products.size + part.mixtures.size
        _require(size, MAX_CLASSES, "numbers to describe the unlike pairs of inputs")
    return _by_letters(_merged(_joined(found)), list(rows.known))


def _chunks(rows: _Rows, pairs: Indices | None) -> Iterator[Indices]:
    inputs = np.sort(distinct_rows(rows.numbers.reshape(len(rows.numbers), -1))[0])
    count, each = len(inputs) ** 2 if pairs is None else len(pairs), len(rows.weights) * rows.width
    _require(count * each, MAX_COMPARISONS, "comparisons of coordinates")
    for start in range(0, count, step := max(_CHUNK // each, 1)):
        span = np.arange(start, min(start + step, count))
        yield (
            inputs[np.column_stack(np.divmod(span, len(inputs)))] if pairs is None else pairs[span]
        )


def _require(needed: int, limit: int, what: str) -> None:
    if needed > limit:
        raise InputError(
            f"The mechanism needs more than the limit of {limit:,} {what}. "
            "Use fewer inputs, or give `neighbours`."
        )


def distinct_rows(rows: Indices) -> tuple[Indices, Indices]:
    """The first position of each distinct row, and which of those each row equals."""
    base, width = int(rows.max()) + 1, rows.shape[1]
    if width * base.bit_length() < 63:
        keys = (rows @ base ** np.arange(width)).astype(np.min_scalar_type(base**width))
    else:
        keys = np.ascontiguousarray(rows).view(f"V{rows[0].nbytes}").ravel()
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return first, inverse


def _merged(classes: Classes) -> Classes:
    products = np.sort(classes.products, kind="stable")
    kept, numbers = distinct_rows(products)
    mixtures, start = numbers[classes.mixtures], 0
    for count in (len(list(run)) for _, run in groupby(classes.weights)):
        mixtures[:, start : (start := start + count)].sort()
    first = np.sort(distinct_rows(mixtures)[0])
    width = max(int(np.count_nonzero(products[kept], axis=1).max()), 1)
    unpadded = products[kept, -width:] if classes.factors else products[kept]
    return replace(
        classes, products=unpadded, mixtures=mixtures[first], inputs=classes.inputs[first]
    )


def _joined(parts: list[Classes]) -> Classes:
    offsets = np.cumsum([0, *(len(part.products) for part in parts[:-1])])
    return Classes(
        np.concatenate([part.products for part in parts]),
        np.concatenate([part.mixtures + at for part, at in zip(parts, offsets, strict=True)]),
        np.concatenate([part.inputs for part in parts]),
        parts[0].weights,
    )


def _by_letters(classes: Classes, rows: list[tuple[int, ...]]) -> Classes:
    """Pairs of rows with the same letters, in any order, are one factor."""
    numbers, inverse = np.unique(classes.products, return_inverse=True)
    pairs = [divmod(number, len(rows)) for number in numbers.tolist()]
    _require(sum(len(rows[i]) for i, _ in pairs), MAX_LETTERS, "entries in unlike pairs of rows")
    factors = {ALIKE: 0}
    names = [factors.setdefault(letters_of(rows[i], rows[j]), len(factors)) for i, j in pairs]
    products = np.array(names)[inverse].reshape(classes.products.shape)
    return _merged(replace(classes, products=products, factors=tuple(factors)))
