"""The coordinates on which two inputs of a factored law differ, for many pairs at once.

In an encoding such as a Bloom filter, most inputs use one usual row in each coordinate. Only the
few unusual places of the two inputs are then compared. If they share none, the pairs of unequal
rows are (x's, usual) and (usual, z's). So x needs only one such partner z of each kind.
"""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np

from verify.checker.audits.factored import Factored
from verify.errors import InputError
from verify.model.matrices.entries import Entries, Indices, chunks

MAX_ENTRIES = 1 << 24  # of the distinct factors, and again of their distinct pairs of rows
MAX_OVERLAPS = 1 << 34  # pairs of inputs, times the unusual places of one
MAX_COMPARISONS = 1 << 29  # pairs that are compared, times their places
_SAMPLE, _PRIME = 127, 1_000_003  # the inputs that choose the usual rows, and their spacing


class Coordinates:
    """numbers[x, b, j] names a row by its entries. `places` lists where x's is not the usual."""

    def __init__(self, law: Factored) -> None:
        branches = sorted(law.branches, key=lambda branch: branch.weight)
        self.weights = tuple(branch.weight for branch in branches)
        self.known: dict[tuple[int, ...], int] = {}
        entries = sum(math.prod(table.shape) for table in law.tables)
        require(entries, MAX_ENTRIES, "entries in its factors")
        names = {id(table): self._named(table) for table in law.tables}
        shape = len(branches), law.coordinates, law.inputs
        numbers = np.zeros(shape, np.min_scalar_type(len(self.known)))
        for b, branch in enumerate(branches):
            start = 0
            for key, run in groupby(map(id, branch.tables)):
                alike = slice(start, start := start + len(list(run)))
                numbers[b, alike] = names[key].astype(numbers.dtype).take(branch.codes[alike])
        some = np.arange(min(law.inputs, _SAMPLE)) * _PRIME % law.inputs  # any row would be right
        self._usual = np.sort(numbers.take(some, axis=2), kind="stable")[..., len(some) // 2]
        self.numbers = np.ascontiguousarray(numbers.transpose(2, 0, 1))
        self.unusual = self.numbers != self._usual
        counts = self.unusual.view(np.uint8).sum(axis=2, dtype=np.min_scalar_type(law.coordinates))
        most = max(int(counts.max()), 1)
        blocks = chunks(self.unusual, self.unusual[0].size // 4)
        self.places = np.concatenate([_places(block, most) for block in blocks])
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

    def to_compare(self, pairs: Indices | None) -> Iterator[Indices]:
        """Those pairs a few at a time. For None, enough pairs to stand for all."""
        each = len(self.weights) * self.width
        if pairs is None:
            pairs = self._standing_for_all(MAX_COMPARISONS // each)
        require(len(pairs) * each, MAX_COMPARISONS, "comparisons of coordinates")
        return (chunk.astype(np.intp) for chunk in chunks(pairs, each))

    def _standing_for_all(self, most: int) -> Indices:
        """Each input with itself, with all that share a place, and with one other of each kind."""
        inputs = np.sort(distinct_rows(self.numbers.reshape(len(self.numbers), -1))[0])
        require(
            len(inputs) ** 2 * self.places[0].size, MAX_OVERLAPS, "tests for shared coordinates"
        )
        places = self.places[inputs]
        own = self.numbers[inputs[:, None, None], np.arange(len(self.weights))[:, None], places]
        marks = self._paired(own, np.take_along_axis(self._usual[None], places, axis=2), True)
        kinds = distinct_rows(np.sort(marks).reshape(len(inputs), -1))[1]
        order = np.argsort(kinds, kind="stable")
        starts = np.flatnonzero(np.diff(kinds[order], prepend=-1))
        small = inputs.astype(np.min_scalar_type(len(self.numbers)))
        sharing = np.ascontiguousarray(self.unusual[inputs[order]].transpose(1, 2, 0))
        from_the_end = np.arange(len(inputs), 0, -1, dtype=small.dtype)
        found, count = [], 0
        for block in chunks(np.arange(len(inputs)), places.size // 4):
            shared = sharing[np.arange(len(self.weights))[:, None], places[block]]
            chosen = (shared & (marks[block] != 0)[..., None]).any(axis=(1, 2))
            apart = np.maximum.reduceat(from_the_end * ~chosen, starts, axis=1)
            rows, columns = np.nonzero(apart)
            chosen[rows, len(inputs) - apart[rows, columns].astype(np.intp)] = True
            x, z = np.divmod(np.flatnonzero(chosen), len(inputs))
            found.append(np.column_stack([small[block[x]], small[order[z]]]))
            require(count := count + len(x), most, "pairs of inputs to compare")
        return np.concatenate(found)


def _places(unusual: Any, most: int) -> Indices:
    """Where each row is true. Shorter lists are filled up with a place where it is not."""
    rows, columns = np.divmod(np.flatnonzero(unusual), unusual.shape[-1])
    ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
    places = np.repeat(unusual.argmin(axis=-1).reshape(-1, 1), most, axis=1)
    places[rows, ranks] = columns
    return places.reshape(*unusual.shape[:-1], -1)


def require(needed: int, limit: int, what: str) -> None:
    if needed > limit:
        raise InputError(
            f"The mechanism needs more than the limit of {limit:,} {what}. "
            "Use fewer inputs, or give `neighbours`."
        )


def distinct_rows(rows: Indices) -> tuple[Indices, Indices]:
    """The first position of each distinct row, and which of those each row equals."""
    base, width = int(rows.max()) + 1, rows.shape[1]
    if width * base.bit_length() < 63:
        keys = (rows.astype(np.int64) @ base ** np.arange(width)).astype(
            np.min_scalar_type(base**width)
        )
    else:
        keys = np.ascontiguousarray(rows).view(f"V{rows[0].nbytes}").ravel()
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return first, inverse
