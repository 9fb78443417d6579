"""Pointwise maximal leakage of a matrix: a column's largest entry, over the output's mass."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from flint import fmpq

from verify.arithmetic import INF, Number
from verify.checker.audits.matrix_pairs import MatrixPairs
from verify.model.channels import dot, least_output_mass
from verify.model.matrices.columns import Extremes, worst_column
from verify.model.matrices.entries import Entries, SomeRows
from verify.model.matrices.peak import Peak


class Leakage(MatrixPairs):
    """Its ratio is e to the PML, over the priors with a floor or under one prior."""

    def __init__(self, table: Entries, floor: Number = 0, prior: Sequence[fmpq] = ()) -> None:
        super().__init__(table)
        self.floor, self.prior = floor, prior

    def _ratio(self, exactly: bool) -> Peak:
        if not self.prior:
            if self.floor == 0:
                return super()._ratio(exactly)
            return _floor_ratio(self.table, self.floor, exactly)
        support = [i for i, mass in enumerate(self.prior) if mass != 0]  # those that can occur
        table = self.table if len(support) == len(self.prior) else SomeRows(self.table, support)
        peak = _prior_ratio(table, [self.prior[i] for i in support], exactly)
        return replace(peak, rows=tuple(support[i] for i in peak.rows))

    def masses(self, peak: Peak) -> None:
        """The lower end of the ratio is already that of one input and one output."""


def _floor_ratio(table: Entries, c: Number, exactly: bool) -> Peak:
    """e^eps for PML over the priors with every mass at least c."""
    inputs, known = table.shape[0], dict[bytes, Number]()
    tops = Extremes(table, True)

    def exact(y: int) -> tuple[Number, tuple[int, ...]]:
        top, first = tops(y)
        if (key := np.sort(table.codes[:, y]).tobytes()) not in known:
            counts = Counter((row[y], size) for row, size in map(table.weights, range(inputs)))
            values = [fmpq(*entry) for entry in counts]
            mean = dot(list(counts.values()), values) / inputs
            known[key] = top / least_output_mass(c, inputs, mean, min(values))
        return known[key], (first,)

    masses = float(c) * table.floats.sum(axis=0) + float(1 - c * inputs) * table.column_min
    return worst_column(table, masses, inputs + 6, exact, exactly, compared=1)


def _prior_ratio(table: Entries, prior: Sequence[fmpq], exactly: bool) -> Peak:
    """e^eps for PML under one prior, as in `model.known_inputs.leakage_under`."""
    tops = Extremes(table, True)

    def exact(y: int) -> tuple[Number, tuple[int, ...]]:
        top, first = tops(y)
        mass = dot(prior, [table.entry(i, y) for i in range(len(prior))])
        return (top / mass if mass else INF), (first,)

    masses = np.array([int(w.p) / int(w.q) for w in prior]) @ table.floats
    return worst_column(table, masses, len(prior) + 6, exact, exactly, compared=1)
