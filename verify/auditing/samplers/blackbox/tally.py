"""How often each input gave each output."""

import pickle
from collections import Counter
from collections.abc import Sequence
from itertools import repeat
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from verify.auditing.samplers.outputs import Key, leaves, shown

Counts: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Counted: TypeAlias = tuple[int, Counter[Key]]  # an input's index, and its outputs
MAX_OUTPUTS = 100_000
MAX_CELLS = 8_000_000
MAX_BYTES = 100_000_000  # of the outputs that are kept
_TELLING = 10  # draws of an output that only one input gives


class Partition(Protocol):
    """Outputs sorted into disjoint cells, with the draws counted by input and cell."""

    draws: Counts
    kernel: Floats | None  # how alike the cells are, if that is known

    @property
    def counts(self) -> Counts: ...

    def describe(self, cells: Sequence[int]) -> list[str]: ...


def size_of(outputs: Sequence[Key]) -> int:
    """Roughly the bytes that these take, judged by the last."""
    return len(outputs) * len(pickle.dumps(outputs[-1])) if outputs else 0


def _briefly(key: Key) -> str:
    """A long vector that is nearly all zeros is shown by the rest."""
    values = leaves(key)
    rest = [f"y[{i}] = {value!r}" for i, value in enumerate(values) if value]
    if len(values) < 8 * (len(rest) + 4):
        return shown(key)
    return f"{len(values)} zeros" + f" but for {', '.join(rest)}" * bool(rest)


class Tally:
    """The partition into single outputs, in the order of first sight, until it is full."""

    def __init__(self, inputs: int) -> None:
        self.columns: dict[Key, int] = {}
        self.draws: Counts = np.zeros(inputs, np.int64)
        self.is_full = False
        self.kernel: Floats | None = None
        self._table: Counts = np.zeros((inputs, 16), np.int64)
        self._balanced: Floats = np.zeros((inputs, 16))
        self._bytes = 0

    @property
    def counts(self) -> Counts:
        return self._table[:, : len(self.columns)]

    @property
    def balanced(self) -> Floats:
        """The counts, weighted so that every input has the same total in each round."""
        return self._balanced[:, : len(self.columns)]

    @property
    def unique_share(self) -> float:
        """The share of the counted draws whose output their input gave only once."""
        return float(np.count_nonzero(self.counts == 1) / self.counts.sum())

    def describe(self, cells: Sequence[int]) -> list[str]:
        keys = list(self.columns)
        return [_briefly(keys[cell]) for cell in cells]

    def exclusive(self, related: Mask, delta: float) -> tuple[int, int] | None:
        """An input and a cell that it alone gave, more often than chance and delta explain."""
        counts, allowed = self.counts, delta * self.draws[:, None]
        alone = (counts == counts.sum(axis=0)) & related.any(axis=1, keepdims=True)
        found = np.argwhere(alone & (counts >= _TELLING + allowed + 4 * np.sqrt(allowed)))
        return (int(found[0, 0]), int(found[0, 1])) if len(found) else None

    def add(self, index: int, outputs: Counter[Key], weight: float) -> None:
        if not self.is_full:
            self._admit([key for key in outputs if key not in self.columns])
        places = np.fromiter(map(self.columns.get, outputs, repeat(-1)), np.int64)
        known, counts = places[places >= 0], np.fromiter(outputs.values(), np.int64)[places >= 0]
        self._table[index, known] += counts
        self._balanced[index, known] += weight * counts
        self.draws[index] += outputs.total()

    def _admit(self, new: list[Key]) -> None:
        self.columns.update((key, i) for i, key in enumerate(new, len(self.columns)))
        if (size := len(self.columns)) > self._table.shape[1]:
            more = (0, 0), (0, size // 2 + len(new))
            self._table, self._balanced = np.pad(self._table, more), np.pad(self._balanced, more)
        self._bytes += size_of(new)
        self.is_full = size > MAX_OUTPUTS or self.counts.size > MAX_CELLS or self._bytes > MAX_BYTES
