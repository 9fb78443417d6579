"""The mutual information under eps-LDP, by generating the sets on which columns are high.

The prices come from a problem that is solved to the end, in which all but the heaviest inputs are
one divisible heap of sand. If there is sand, the mechanism comes from a second problem, which
looks for real sets that are as good.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np
from flint import fmpq

from verify.reductions.design import knapsack
from verify.reductions.design.columns import weight_limit
from verify.reductions.design.cones import Cone
from verify.solvers.design.budget import Budget, Found
from verify.solvers.design.master import Columns, Master, Prices, generate
from verify.solvers.design.model import Floats
from verify.solvers.design.sets import Worth, realised
from verify.solvers.design.shares import as_prices, floats

_HEAVY = 16  # inputs, when there is sand
_HALVINGS = 56


def best_subsets(prior: Sequence[fmpq], cone: Cone, outputs: int | None, budget: Budget) -> Found:
    p, worth = floats(prior), Worth(max(float(cone.b), 1e-300), float(1 - cone.b))
    order = [x for part in knapsack.split(prior) for x in part if prior[x]]
    heavy = order if len(order) <= knapsack.EXACT_UP_TO else order[:_HEAVY]
    sand = order[len(heavy) :]
    limit = float(weight_limit(cone, outputs))
    master, prices, bound = _relaxed(_Halves.of(p[heavy], p[sand].sum(), worth), limit, budget)
    covering, place = np.zeros(len(p)), np.zeros(len(p), dtype=int)
    covering[heavy], place[heavy] = prices.covering[: len(heavy)], range(len(heavy))
    if not sand:
        return Found(as_prices(covering / worth.rise), [master.matrix[place]])
    covering[sand] = prices.covering[-1] * p[sand] / p[sand].sum()
    even = _even_bound(prior, worth)
    options = Prices(covering, bound), Prices(even * worth.rise * p, even), _by_members(p, worth)
    best = min(options, key=attrgetter("total"))
    matrix = realised(p, heavy, sand, master.used, best, worth, budget)
    return Found(as_prices(best.covering / worth.rise), [matrix])


def _by_members(p: Floats, worth: Worth) -> Prices:
    """Each input pays its share of the best set that could hold it."""
    low, high, z = 0.0, float(min(np.log(len(p)), worth.rise**2 / worth.b)), 0.5
    for _ in range(_HALVINGS):
        total = (low + high) / 2
        for _ in range(3):  # towards the mass with the most gain for each unit
            z = min(max(worth.peak((worth(z) - worth.b * total) / z), 1e-300), 1)
        masses = np.maximum(p, z)
        covering = p * (worth(masses) - worth.b * total) / masses
        low, high = (total, high) if covering.sum() > worth.rise * total else (low, total)
    return Prices(covering, high)


def _even_bound(prior: Sequence[fmpq], worth: Worth) -> float:
    """The bound from prices in proportion to the prior, if few masses of sets are possible."""
    masses, scale = knapsack.whole_masses(prior)
    if scale > knapsack.SMALL_SCALE:
        return np.inf
    sums = np.arange(scale + 1) == 0
    for mass in masses:
        sums = sums | np.roll(sums, mass)
    return worth.best_rate(np.flatnonzero(sums) / scale)


@dataclass(frozen=True)
class _Halves:
    """Every set of heavy inputs, as a set from each half."""

    p: Floats
    sand: float
    worth: Worth
    sets: tuple[Floats, Floats]
    masses: Floats
    worths: Floats

    @staticmethod
    def of(p: Floats, sand: float, worth: Worth) -> "_Halves":
        first, second = _all_sets(len(p) // 2), _all_sets(len(p) - len(p) // 2)
        masses = np.add.outer(first @ p[: len(p) // 2], second @ p[len(p) // 2 :])
        return _Halves(p, sand, worth, (first, second), masses, worth(masses))

    def price(self, prices: Prices) -> tuple[Columns, float]:
        """For each set of the first half, the best column that has it; and the largest excess."""
        (first, second), worths, taken = self.sets, self.worths, None
        gains = worths - second @ prices.covering[first.shape[1] : len(self.p)]
        if self.sand:
            peak = self.worth.peak(prices.covering[-1] / self.sand)
            taken = np.clip((peak - self.masses) / self.sand, 0, 1)
            worths = self.worth(self.masses + taken * self.sand)
            gains += worths - self.worths - taken * prices.covering[-1]
        pairs = np.arange(len(first)), gains.argmax(axis=1)
        parts = [first, second[pairs[1]], *([] if taken is None else [taken[pairs]])]
        columns = Columns(np.full(len(first), self.worth.b), np.column_stack(parts), worths[pairs])
        return columns, prices.excess(columns).max()


def _all_sets(size: int) -> Any:
    return (np.arange(2**size)[:, None] >> np.arange(size) & 1).astype(float)


def _relaxed(halves: _Halves, weight: float, budget: Budget) -> tuple[Master, Prices, float]:
    p, rise = np.append(halves.p, [halves.sand] * bool(halves.sand)), halves.worth.rise
    rate = halves.worth.best_rate(np.linspace(0, 1, 4097))
    master = Master(len(p), rise, rate, weight)
    master.add(halves.worth.columns(np.eye(len(p)), p))
    return master, *generate(master, halves.price, Prices(rate * rise * p, rate), budget)
