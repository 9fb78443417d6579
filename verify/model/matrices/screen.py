"""Narrow all pairs of rows down to those that may have the largest E_gamma.

The kernel's sum of min(p, gamma q) exceeds the sum for the floats that it was given by at most
its precision's error, and those floats are within the table's error of the entries. Together
that is the slack. A pair is dropped only when its value plus the slack is below a value that
another pair certainly has. Dropping it is the proof, so the sums are trusted. Hints only say which
rows go first and whether a quicker pass is made: every row still open gets the last pass.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from verify.hints import screening
from verify.model.matrices.entries import TINY, Entries, Floats, Indices, chunks
from verify.model.matrices.overlaps import Coarse, KernelMatrix, each_strip, is_compiled, scaled
from verify.model.matrices.pair import Gamma, excess_above, pair_below, pairs_above

_FEW = 1 << 20  # pairs times outputs; up to here one pass in double precision is quickest
_SMALL_VALUE = 0.02
_MANY_ROWS = 32


@dataclass
class Survivors:
    """`best` certainly reaches `floor`, and no pair that was asked about exceeds `ceiling`."""

    best: tuple[int, int]
    floor: float = 0.0
    ceiling: float = 0.0
    pairs: Indices | None = None  # None when there are too many to list


class Screen:
    """Remembers a ceiling for each row as q. It may be asked again, with a gamma no smaller."""

    def __init__(self, table: Entries) -> None:
        self.table, self.names = table, table.distinct
        self.floats = (
            table.floats if len(self.names) == table.shape[0] else table.floats[self.names]
        )
        self.ceilings = np.ones(len(self.names))
        self._halved = False  # the ceilings cover only later rows as p, as gamma = 1 allows

    @cached_property
    def _double(self) -> KernelMatrix:
        return KernelMatrix(self.floats, float)

    @cached_property
    def _quicker(self) -> list[KernelMatrix]:
        coarse = [Coarse(self.floats)] if is_compiled(self.floats) else []
        return [*coarse, KernelMatrix(self.floats, np.float32)]

    def _slack(self, gamma: Gamma, matrix: KernelMatrix) -> float:
        return matrix.error + 1.01 * self.table.error + self.table.shape[1] * (gamma.low * TINY)

    def survivors(self, gamma: Gamma, enough: float, most: int, probe: bool = False) -> Survivors:
        """List up to `most` pairs. Those below `enough` are of no interest, and are left out."""
        if self._halved and gamma.high > 1:
            self.ceilings, self._halved = np.ones(len(self.names)), False
        found = Survivors((0, min(1, self.table.shape[0] - 1)))
        if probe:
            return self._list(gamma, self._probes(), found, enough, most)
        if len(self._open(found, enough)) * self.floats.size > _FEW:
            self._narrow(gamma, found, enough)
        return self._list(gamma, self._open(found, enough), found, enough, most)

    def _open(self, found: Survivors, enough: float) -> Indices:
        return np.flatnonzero((self.ceilings >= max(found.floor, enough)) & (self.ceilings > 0))

    def _probes(self) -> Indices:
        return np.unique(screening.probes(self.ceilings).astype(np.intp) % len(self.names))

    def _narrow(self, gamma: Gamma, found: Survivors, enough: float) -> None:
        """Use each quicker precision, unless the probes are too nearly tied for it."""
        if 2 ** min(self.table.shape[1], 64) <= len(self.names):
            self._apply_events(gamma)
        probes = self._probes()
        self._lower_ceilings(gamma, probes, self._double, found)
        if max(found.floor, enough) < _SMALL_VALUE:
            self._apply_envelope(gamma, found, enough)
        for matrix in self._quicker if len(self._open(found, enough)) > _MANY_ROWS else ():
            rows, floor = self._open(found, enough), max(found.floor, enough)
            is_clear = screening.tells_apart(matrix.blur, floor, self.ceilings[probes])
            if len(rows) > _MANY_ROWS and is_clear:
                self._lower_ceilings(gamma, rows, matrix, found)

    def _offer(self, gamma: Gamma, found: Survivors, p: int, q: int) -> None:
        pair = int(self.names[p]), int(self.names[q])
        if (low := pair_below(self.table, gamma, *pair)[0]) > found.floor:
            found.best, found.floor = pair, low

    def _apply_events(self, gamma: Gamma) -> None:
        """With few outputs there are fewer events than rows, and each has one likeliest row."""
        outputs, values = self.table.shape[1], np.zeros(len(self.names))
        events = (np.arange(2**outputs)[:, None] >> np.arange(outputs) & 1).astype(float)
        for start in range(0, len(events), 16):
            masses = events[start : start + 16] @ self.floats.T
            excess = masses.max(axis=1, keepdims=True) - scaled(masses, gamma.low)
            values = np.maximum(values, excess.max(axis=0))
        self.ceilings = np.minimum(self.ceilings, values + 2 * self._slack(gamma, self._double))

    def _apply_envelope(self, gamma: Gamma, found: Survivors, enough: float) -> None:
        """No p exceeds the largest entries of the columns. This is sharp where E_gamma is small.

        A value that is lost in the kernel's slack is looked for by the definition instead.
        """
        for rows in chunks(self._open(found, enough), self.table.row_bytes):
            highs = excess_above(self.table, gamma, self.table.column_max, self.floats[rows])
            self.ceilings[rows] = np.minimum(self.ceilings[rows], highs)
        self._lower_ceilings(gamma, self._probes(), self._double, found)
        q = int(self.ceilings.argmax())
        if max(found.floor, enough) < min(self.ceilings[q], 1e3 * self._slack(gamma, self._double)):
            pairs = np.column_stack([self.names, np.full_like(self.names, self.names[q])])
            self._offer(gamma, found, int(pairs_above(self.table, gamma, pairs).argmax()), q)

    def _lower_ceilings(
        self, gamma: Gamma, rows: Indices, matrix: KernelMatrix, found: Survivors
    ) -> None:
        def best_partners(those: Indices, first: int, sums: Floats) -> tuple[Any, ...]:
            return those, first + sums.argmin(axis=1), 1 - sums.min(axis=1) / matrix.scale

        slack = self._slack(gamma, matrix)
        for those, partners, values in self._strips(gamma, rows, matrix, best_partners):
            self.ceilings[those] = np.minimum(self.ceilings[those], values + slack)
            if values.max() > found.floor:
                self._offer(gamma, found, partners[values.argmax()], those[values.argmax()])

    def _strips(self, gamma: Gamma, rows: Indices, matrix: KernelMatrix, summarise: Any) -> Any:
        halved = gamma.high == 1 and len(rows) > _MANY_ROWS
        self._halved |= halved
        return each_strip(matrix, gamma.low, rows, summarise, halved)

    def _list(
        self, gamma: Gamma, rows: Indices, found: Survivors, enough: float, most: int
    ) -> Survivors:
        slack, listed = self._slack(gamma, self._double), [(np.empty((0, 2), np.intp), np.empty(0))]
        count = 0
        for those, first, sums in self._strips(gamma, rows, self._double, lambda *strip: strip):
            highs = 1 + slack - sums.min(axis=1)
            self.ceilings[those] = np.minimum(self.ceilings[those], highs)
            if highs[top := highs.argmax()] > found.floor + 4 * slack:
                self._offer(gamma, found, first + sums[top].argmin(), those[top])
            if count <= most:
                q, p = np.nonzero(sums <= 1 + slack - max(found.floor, enough))
                listed.append((np.column_stack([first + p, those[q]]), 1 + slack - sums[q, p]))
                count += len(q)
        found.ceiling = float(self.ceilings[rows].max(initial=found.floor))
        if count <= most:
            pairs, highs = map(np.concatenate, zip(*listed, strict=True))
            found.pairs = self.names[pairs[(highs >= found.floor) & (pairs[:, 0] != pairs[:, 1])]]
        return found
