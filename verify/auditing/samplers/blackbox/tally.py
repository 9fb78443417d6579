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


class Tally:
    """One row for each input, and one column for each output in the order of first sight."""

    def __init__(self, inputs: int) -> None:
        self.columns: dict[Key, int] = {}
        self.draws: Counts = np.zeros(inputs, np.int64)
        self._table: Counts = np.zeros((inputs, 16), np.int64)

    @property
    def counts(self) -> Counts:
        return self._table[:, : len(self.columns)]

    @property
    def is_full(self) -> bool:
        return len(self.columns) > MAX_OUTPUTS or self.counts.size > MAX_CELLS

    @property
    def unique_share(self) -> float:
        """The share of the draws whose output their input gave only once."""
        return float(np.count_nonzero(self.counts == 1) / self.draws.sum())

    def add(self, index: int, outputs: Counter[Key]) -> None:
        columns = self.columns
        places = [columns.setdefault(key, len(columns)) for key in outputs]
        if len(columns) > self._table.shape[1]:
            self._table = np.pad(self._table, ((0, 0), (0, len(columns) // 2 + len(places))))
        self._table[index, places] += list(outputs.values())
        self.draws[index] += outputs.total()
