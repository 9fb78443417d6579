"""The entries of a stochastic matrix, exactly and as floats with a known error."""

import operator
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.intp]
ULP = 2.0**-52  # twice the relative error of one float operation
TINY = 2.0**-1074  # the least positive float, and a bound on the error of an underflow
CACHE_BYTES = 1 << 18  # of the second level
MAX_ROUNDING = 0.01
SMALL = 1 << 12  # entries; a float matrix up to this size is evaluated exactly


def chunks(items: Any, bytes_each: int) -> Iterator[Any]:
    """A few items at a time, so that the work on them stays in the processor's cache."""
    step = max(CACHE_BYTES // max(bytes_each, 1), 1)
    return (items[start : start + step] for start in range(0, len(items), step))


class Entries:
    """Row i is `weights(i)` divided by its sum. That rational matrix is the mechanism.

    `cells` is rows of integers, or an array of floats that a subclass turns into integers. An entry
    of `floats` is within `error` of its size, plus TINY, of the true entry, and is 0 only where
    that is 0.

    `rounding` is another matter: how far, relative to its size, an entry may be from the number
    that its author meant. It is 0 for exact entries. With `is_enclosure`, a proof must hold for
    every matrix that is so near.
    """

    is_enclosure = False

    def __init__(self, cells: Any, error: float = ULP, rounding: float = 0.0) -> None:
        self.cells, self.error, self.rounding = cells, error, rounding
        self.shape = len(cells), len(cells[0])
        self.row_bytes = 8 * self.shape[1]  # as floats
        self.from_floats = isinstance(cells, np.ndarray)
        self._known: dict[int, tuple[Sequence[int], int]] = {}

    def _integers(self, i: int) -> Sequence[int]:
        return self.cells[i]

    @property
    def prefers_exact(self) -> bool:
        """Whether measures are evaluated exactly. For a large float matrix they are enclosed."""
        return not self.from_floats or self.shape[0] * self.shape[1] <= SMALL

    def weights(self, i: int) -> tuple[Sequence[int], int]:
        """Row i as integers, and their sum."""
        if i not in self._known:
            row = self._integers(i)
            self._known[i] = row, sum(row)
        return self._known[i]

    def row(self, i: int) -> tuple[fmpq, ...]:
        weights, total = self.weights(i)
        values = {weight: fmpq(weight, total) for weight in set(weights)}
        return tuple(map(values.__getitem__, weights))

    def entry(self, i: int, y: int) -> fmpq:
        weights, total = self.weights(i)
        return fmpq(weights[y], total)

    def mass(self, i: int, event: Indices) -> fmpq:
        weights, total = self.weights(i)
        return fmpq(sum(map(weights.__getitem__, event.tolist())), total)

    @cached_property
    def floats(self) -> Floats:
        if self.from_floats and not self.prefers_exact:
            return self.cells
        found = np.array([_quotients(*self.weights(i)) for i in range(self.shape[0])])
        found.flags.writeable = False
        return found

    def low(self, values: Floats, steps: int = 0) -> Floats:
        """Below the true entries that `values` stand for, with room for more float operations."""
        return np.maximum(values * (1 - self.error - (steps + 2) * ULP) - 2 * TINY, 0)

    def high(self, values: Floats, steps: int = 0) -> Floats:
        return np.where(values > 0, values * (1 + self.error + (steps + 2) * ULP) + 2 * TINY, 0)

    @cached_property
    def codes(self) -> NDArray[np.int32]:
        """A number for each entry. Entries with the same number are equal."""
        numbers: dict[tuple[int, int], int] = {}
        found = np.empty(self.shape, np.int32)
        for i, (weights, total) in enumerate(map(self.weights, range(self.shape[0]))):
            known = {w: numbers.setdefault((w, total), len(numbers)) for w in set(weights)}
            found[i] = list(map(known.__getitem__, weights))
        return found

    @cached_property
    def distinct(self) -> Indices:
        """The rows, without plain repeats. A weighted sum rules most repeats out at once."""
        rows = range(self.shape[0])
        if len(set((self.floats @ np.cos(np.arange(self.shape[1]))).tolist())) == len(rows):
            return np.arange(len(rows))
        first: dict[Any, int] = {}
        for i in rows:
            key = self.cells[i].tobytes() if self.from_floats else tuple(self.weights(i)[0])
            first.setdefault(key, i)
        return np.array(list(first.values()))

    @cached_property
    def representatives(self) -> Indices | None:
        """Pairs that stand for all pairs, if each row is the last one turned by one place.

        Turning two rows together changes no divergence, so the second may be taken as row 0.
        """
        inputs, outputs = self.shape

        def row(i: int) -> Any:
            return self.cells[i] if self.from_floats else list(self.weights(i)[0])

        if inputs != outputs or inputs < 16:
            return None
        twice = np.tile(row(0), 2) if self.from_floats else row(0) * 2
        equal = np.array_equal if self.from_floats else operator.eq
        if all(equal(row(i), twice[inputs - i : 2 * inputs - i]) for i in range(1, inputs)):
            return np.column_stack([np.arange(1, inputs), np.zeros(inputs - 1, np.intp)])
        return None

    @cached_property
    def column_max(self) -> Floats:
        return self.floats.max(axis=0)

    @cached_property
    def column_min(self) -> Floats:
        return self.floats.min(axis=0)


class SomeRows(Entries):
    def __init__(self, whole: Entries, rows: Sequence[int]) -> None:
        cells = whole.cells[rows] if whole.from_floats else [whole.cells[i] for i in rows]
        super().__init__(cells, whole.error, whole.rounding)
        self.whole, self.rows, self.floats = whole, rows, whole.floats[rows]

    def _integers(self, i: int) -> Sequence[int]:
        return self.whole.weights(self.rows[i])[0]


def _quotients(weights: Sequence[int], total: int) -> Floats:
    if total < 2**53:
        return np.array(weights, dtype=float) / total
    values = {weight: weight / total or TINY * (weight > 0) for weight in set(weights)}
    return np.fromiter(map(values.__getitem__, weights), float, len(weights))
