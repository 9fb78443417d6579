"""The largest E_gamma between two neighbouring rows: delta(eps), eta_TV and eta_gamma."""

from dataclasses import replace

from flint import fmpq

from verify.arithmetic import Number, float_below, maximum
from verify.model.matrices import columns
from verify.model.matrices.entries import Entries, Indices
from verify.model.matrices.pair import (
    Gamma,
    enclosed_pair,
    exact_pair,
    least_overlapping,
    pair_below,
    pairs_above,
    without_repeats,
)
from verify.model.matrices.peak import Peak, binary
from verify.model.matrices.screen import Screen, Survivors

# How many entries of tied pairs are looked at one by one. Past that, the value is enclosed.
FLOAT_BUDGET, EXACT_BUDGET, PATIENT_BUDGET = 1 << 20, 1 << 25, 1 << 31
_PAIR_COST = 128  # of handling one pair, in entries


class PairSearch:
    """Over the given ordered pairs, or over all. Each gamma must be no smaller than the last."""

    def __init__(self, table: Entries, pairs: Indices | None = None, patient: bool = False) -> None:
        pairs = table.representatives if pairs is None else pairs
        self.table, self.pairs, self.patient = table, pairs, patient
        self.exactly = table.prefers_exact or patient
        budget = PATIENT_BUDGET if patient else EXACT_BUDGET if self.exactly else FLOAT_BUDGET
        self.most = max(budget // (table.shape[1] + _PAIR_COST), 4)
        self.screen = Screen(table) if pairs is None else None

    def largest(self, exact_gamma: Number, enough: Number = 0, probe: bool = False) -> Peak:
        """Pairs below `enough` may be left out. A probe looks at a few rows only."""
        gamma, least = Gamma(exact_gamma), float_below(enough)
        if self.screen is None:
            assert self.pairs is not None
            return self._among(gamma, Survivors(tuple(self.pairs[0].tolist())), self.pairs, least)
        found = self.screen.survivors(gamma, least, self.most, probe)
        if found.pairs is not None:
            return self._among(gamma, found, found.pairs, least)
        if found.floor == 0 and columns.largest_ratio(self.table, self.exactly).high <= exact_gamma:
            return Peak(fmpq(0), fmpq(0), found.best)
        return self._enclosed(gamma, found.best, found.ceiling)

    def _among(self, gamma: Gamma, found: Survivors, pairs: Indices, least: float) -> Peak:
        if self.exactly and self.screen is not None:
            pairs = without_repeats(self.table, pairs)
        highs = pairs_above(self.table, gamma, pairs)
        if not len(pairs) or not highs.any():
            return self._enclosed(gamma, found.best, found.floor, whole=True)
        best = tuple(pairs[highs.argmax()].tolist())
        if not self.exactly:
            return self._enclosed(gamma, best, highs.max())
        floor = max(pair_below(self.table, gamma, *best)[0], least)
        rivals = pairs[(highs >= floor) & (highs > 0)]
        if len(rivals) > 4 and floor > 0.99:
            rivals = least_overlapping(self.table, gamma, rivals)
        rest = without_repeats(self.table, rivals).tolist() or [best]
        return max((exact_pair(self.table, gamma, *pair) for pair in rest), key=lambda x: x.low)

    def _enclosed(
        self, gamma: Gamma, best: tuple[int, ...], ceiling: float, whole: bool = False
    ) -> Peak:
        if not self.exactly:
            return enclosed_pair(self.table, gamma, best[0], best[1], ceiling)
        peak = exact_pair(self.table, gamma, *best)
        return peak if whole else replace(peak, high=maximum(peak.low, binary(min(ceiling, 1))))
