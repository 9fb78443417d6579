"""The largest likelihood ratio and the largest E_gamma between neighbouring rows of a matrix."""

from verify.arithmetic import Number
from verify.checker.audits.neighbour_ratio import ratio_between
from verify.model.matrices import columns
from verify.model.matrices.entries import Entries, Indices
from verify.model.matrices.hockey_stick import PairSearch
from verify.model.matrices.peak import Peak


class MatrixPairs:
    """The given ordered pairs of rows, or all. Patience makes a value of exact entries exact."""

    def __init__(self, table: Entries, pairs: Indices | None = None) -> None:
        self.table, self.pairs = table, pairs
        self.rounding, self.is_enclosure = table.rounding, table.is_enclosure
        self._ratios: dict[bool, Peak] = {}
        self._last: dict[bool, tuple[Number, Peak]] = {}

    def ratio(self, patient: bool = False) -> Peak:
        if (exactly := patient and not self.rounding) not in self._ratios:
            self._ratios[exactly] = self._ratio(exactly)
        return self._ratios[exactly]

    def _ratio(self, exactly: bool) -> Peak:
        if self.pairs is None:
            return columns.largest_ratio(self.table, exactly)
        return ratio_between(self.table, self.pairs, exactly)

    def excess(self, gamma: Number, patient: bool = False) -> Peak:
        exactly = patient and not self.rounding
        if exactly not in self._last or self._last[exactly][0] is not gamma:
            self._last[exactly] = gamma, PairSearch(self.table, self.pairs, exactly).largest(gamma)
        return self._last[exactly][1]

    def masses(self, peak: Peak) -> tuple[Number, Number] | None:
        return self.table.mass(peak.rows[0], peak.event), self.table.mass(peak.rows[1], peak.event)

    def entry_sizes(self, peak: Peak) -> list[list[float]]:
        entries = self.table.floats[:, peak.event]
        other = entries[peak.rows[1]] if len(peak.rows) == 2 else entries.mean(axis=0)
        positive = (row[row > 0] for row in (entries[peak.rows[0]], other))
        return [[float(row.mean())] if len(row) else [] for row in positive]
