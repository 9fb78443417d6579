"""The mutual information under eps-LDP, by generating the sets on which columns are high.

The prices come from a problem that is solved to the end, in which all but the heaviest inputs are
one divisible item. If there is such an item, the mechanism comes from a second problem, which
looks for real sets that are as good.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np
from flint import fmpq

from verify.model.matrices.entries import Floats
from verify.privacy.cones.cone import Cone
from verify.reductions.design import knapsack
from verify.solvers.design.budget import Budget, Found
from verify.solvers.design.master import Columns, Master, Prices, generate
from verify.solvers.design.rounding import ColumnInformation, rounded_to_subsets
from verify.solvers.design.tangents import as_prices
from verify.solvers.floats import floats

_HEAVY = 16  # inputs, when the rest are divisible
_HALVINGS = 56


def best_subsets(prior: Sequence[fmpq], cone: Cone, outputs: int | None, budget: Budget) -> Found:
    p, term = floats(prior), ColumnInformation(max(float(cone.b), 1e-300), float(1 - cone.b))
    order = [x for part in knapsack.split(prior) for x in part if prior[x]]
    heavy = order if len(order) <= knapsack.EXACT_UP_TO else order[:_HEAVY]
    divisible = order[len(heavy) :]
    limit = float(cone.weight_limit(outputs))
    master, prices, bound = _relaxed(_Halves.of(p[heavy], p[divisible].sum(), term), limit, budget)
    covering, place = np.zeros(len(p)), np.zeros(len(p), dtype=int)
    covering[heavy], place[heavy] = prices.covering[: len(heavy)], range(len(heavy))
    if not divisible:
        return Found(as_prices(covering / term.rise), [master.matrix[place]])
    covering[divisible] = prices.covering[-1] * p[divisible] / p[divisible].sum()
    even = _even_bound(prior, term)
    options = Prices(covering, bound), Prices(even * term.rise * p, even), _by_members(p, term)
    best = min(options, key=attrgetter("total"))
    matrix = rounded_to_subsets(p, heavy, divisible, master.used, best, term, budget)
    return Found(as_prices(best.covering / term.rise), [matrix])


def _by_members(p: Floats, term: ColumnInformation) -> Prices:
    """Each input pays its part of the best set that could hold it."""
    low, high, z = 0.0, float(min(np.log(len(p)), term.rise**2 / term.b)), 0.5
    for _ in range(_HALVINGS):
        total = (low + high) / 2
        for _ in range(3):  # towards the mass with the most gain for each unit
            z = min(max(term.peak((term(z) - term.b * total) / z), 1e-300), 1)
        masses = np.maximum(p, z)
        covering = p * (term(masses) - term.b * total) / masses
        low, high = (total, high) if covering.sum() > term.rise * total else (low, total)
    return Prices(covering, high)


def _even_bound(prior: Sequence[fmpq], term: ColumnInformation) -> float:
    """The bound from prices in proportion to the prior, if few masses of sets are possible."""
    masses, scale = knapsack.whole_masses(prior)
    if scale > knapsack.SMALL_SCALE:
        return np.inf
    sums = np.arange(scale + 1) == 0
    for mass in masses:
        sums = sums | np.roll(sums, mass)
    return term.best_rate(np.flatnonzero(sums) / scale)


@dataclass(frozen=True)
class _Halves:
    """Every set of heavy inputs, as a set from each half."""

    p: Floats
    divisible: float
    term: ColumnInformation
    sets: tuple[Floats, Floats]
    masses: Floats
    terms: Floats

    @staticmethod
    def of(p: Floats, divisible: float, term: ColumnInformation) -> "_Halves":
        first, second = _all_sets(len(p) // 2), _all_sets(len(p) - len(p) // 2)
        masses = np.add.outer(first @ p[: len(p) // 2], second @ p[len(p) // 2 :])
        return _Halves(p, divisible, term, (first, second), masses, term(masses))

    def price(self, prices: Prices) -> tuple[Columns, float]:
        """For each set of the first half, the best column that has it; and the largest excess."""
        (first, second), terms, taken = self.sets, self.terms, None
        gains = terms - second @ prices.covering[first.shape[1] : len(self.p)]
        if self.divisible:
            peak = self.term.peak(prices.covering[-1] / self.divisible)
            taken = np.clip((peak - self.masses) / self.divisible, 0, 1)
            terms = self.term(self.masses + taken * self.divisible)
            gains += terms - self.terms - taken * prices.covering[-1]
        pairs = np.arange(len(first)), gains.argmax(axis=1)
        parts = [first, second[pairs[1]], *([] if taken is None else [taken[pairs]])]
        columns = Columns(np.full(len(first), self.term.b), np.column_stack(parts), terms[pairs])
        return columns, prices.excess(columns).max()


def _all_sets(size: int) -> Any:
    return (np.arange(2**size)[:, None] >> np.arange(size) & 1).astype(float)


def _relaxed(halves: _Halves, weight: float, budget: Budget) -> tuple[Master, Prices, float]:
    p, rise = np.append(halves.p, [halves.divisible] * bool(halves.divisible)), halves.term.rise
    rate = halves.term.best_rate(np.linspace(0, 1, 4097))
    master = Master(len(p), rise, rate, weight)
    master.add(halves.term.columns(np.eye(len(p)), p))
    return master, *generate(master, halves.price, Prices(rate * rise * p, rate), budget)
