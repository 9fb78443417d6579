"""Pointwise maximal leakage of a matrix: a column's largest entry, over the output's mass."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from flint import fmpq

from verify.arithmetic import INF, Number, float_above, float_below
from verify.checker.audits.matrix_pairs import MatrixPairs
from verify.model.channels import dot, least_output_mass
from verify.model.matrices.columns import Extremes, worst_column
from verify.model.matrices.entries import Entries, Floats, SomeRows
from verify.model.matrices.peak import Peak, binary


class Leakage(MatrixPairs):
    """Its ratio is e to the PML, over the priors with a floor or under one prior.

    An event is one output. P is its largest entry, and Q is its least mass under those priors.
    """

    def __init__(self, table: Entries, floor: Number = 0, prior: Sequence[fmpq] = ()) -> None:
        super().__init__(table)
        self.floor, self.prior = floor, [mass for mass in prior if mass != 0]
        self._inputs = [i for i, mass in enumerate(prior) if mass != 0]  # those that can occur
        is_part = len(self.prior) < len(prior)
        self._rows = SomeRows(table, self._inputs) if is_part else table
        self._steps = self._rows.shape[0] + 6  # float operations for one mass
        self._tops = Extremes(self._rows, True)

    def _ratio(self, exactly: bool) -> Peak:
        if not self.prior and self.floor == 0:
            return super()._ratio(exactly)

        known: dict[bytes, Number] = {}  # under a floor, the order of a column does not matter

        def exact(y: int) -> tuple[Number, tuple[int, ...]]:
            top, first = self._tops(y)
            key = b"%d" % y if self.prior else np.sort(self._rows.codes[:, y]).tobytes()
            if key not in known:
                known[key] = top / mass if (mass := self._mass(y)) != 0 else INF
            return known[key], (first,)

        return self._placed(worst_column(self._rows, self._masses, self._steps, exact, exactly, 1))

    def excess(self, gamma: Number, patient: bool = False) -> Peak:
        """The largest P - gamma Q. An error of the floats is allowed for on both sides."""
        rows, tops, masses = self._rows, self._rows.column_max, self._masses
        lows = rows.low(tops, 2) - _times(float_above(gamma), rows.high(masses, self._steps + 2))
        highs = rows.high(tops, 2) - _times(float_below(gamma), rows.low(masses, self._steps + 2))
        y = int(lows.argmax())
        ends = (binary(max(float(end), 0.0)) for end in (lows[y], highs.max()))
        return self._placed(Peak(next(ends), next(ends), (self._tops(y)[1],), np.array([y])))

    def masses(self, peak: Peak) -> tuple[Number, Number] | None:
        """Of many floats, the lower end of a peak is already that of one input and output."""
        if not self._rows.prefers_exact:
            return None
        [y] = peak.event.tolist()
        return self._tops(y)[0], self._mass(y)

    def _placed(self, peak: Peak) -> Peak:
        return replace(peak, rows=(self._inputs[peak.rows[0]],)) if self.prior else peak

    @cached_property
    def _masses(self) -> Floats:
        rows, c = self._rows, self.floor
        if self.prior:
            return np.array([int(w.p) / int(w.q) for w in self.prior]) @ rows.floats
        return float(c) * rows.floats.sum(axis=0) + float(1 - c * rows.shape[0]) * rows.column_min

    def _mass(self, y: int) -> Number:
        rows, inputs = self._rows, self._rows.shape[0]
        if self.prior:
            return dot(self.prior, [rows.entry(i, y) for i in range(inputs)])
        counts = Counter((row[y], size) for row, size in map(rows.weights, range(inputs)))
        values = [fmpq(*entry) for entry in counts]
        mean = dot(list(counts.values()), values) / inputs
        return least_output_mass(self.floor, inputs, mean, min(values))


def _times(gamma: float, masses: Floats) -> Floats:
    """A mass of 0 stays 0, even if gamma is too large for a float."""
    return np.multiply(gamma, masses, out=np.zeros_like(masses), where=masses > 0)
