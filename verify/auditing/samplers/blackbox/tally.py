"""How often each input gave each output."""

from collections import Counter
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from verify.auditing.samplers.outputs import Key

Counts: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
MAX_OUTPUTS = 100_000
MAX_CELLS = 8_000_000
_TELLING = 10  # draws of an output that only one input gives


class Tally:
    """One row for each input, and one column for each output in the order of first sight."""

    def __init__(self, inputs: int) -> None:
        self.columns: dict[Key, int] = {}
        self.draws: Counts = np.zeros(inputs, np.int64)
        self._table: Counts = np.zeros((inputs, 16), np.int64)
        self._balanced: Floats = np.zeros((inputs, 16))

    @property
    def counts(self) -> Counts:
        return self._table[:, : len(self.columns)]

    @property
    def balanced(self) -> Floats:
        """The counts, weighted so that every input has the same total in each round."""
        return self._balanced[:, : len(self.columns)]

    @property
    def is_full(self) -> bool:
        return len(self.columns) > MAX_OUTPUTS or self.counts.size > MAX_CELLS

    @property
    def unique_share(self) -> float:
        """The share of the draws whose output their input gave only once."""
        return float(np.count_nonzero(self.counts == 1) / self.draws.sum())

    def exclusive(self, related: Mask, delta: float) -> tuple[int, Key] | None:
        """An input and an output that it alone gave, more often than chance and delta explain."""
        counts, allowed = self.counts, delta * self.draws[:, None]
        alone = (counts == counts.sum(axis=0)) & related.any(axis=1, keepdims=True)
        found = np.argwhere(alone & (counts >= _TELLING + allowed + 4 * np.sqrt(allowed)))
        return (int(found[0, 0]), list(self.columns)[found[0, 1]]) if len(found) else None

    def add(self, index: int, outputs: Counter[Key], weight: float) -> None:
        columns = self.columns
        places = [columns.setdefault(key, len(columns)) for key in outputs]
        if len(columns) > self._table.shape[1]:
            more = (0, 0), (0, len(columns) // 2 + len(places))
            self._table, self._balanced = np.pad(self._table, more), np.pad(self._balanced, more)
        counts = np.fromiter(outputs.values(), np.int64)
        self._table[index, places] += counts
        self._balanced[index, places] += weight * counts
        self.draws[index] += outputs.total()
