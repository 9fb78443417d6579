"""The best mixture of the columns found so far, and the prices that it sets on the rest.

A column is low + rise * shape, with rise = 1 - b. The shapes must cover every input equally, which
keeps the program sparse, and well scaled however small eps is.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from verify.model.matrices.entries import Floats
from verify.solvers.design.budget import Budget
from verify.solvers.highs import Model, Sparse

_NEGLIGIBLE = 1e-13


class Columns(NamedTuple):
    lows: Floats
    shapes: Floats  # one row for each column
    terms: Floats

    def chosen(self, which: Any) -> "Columns":
        return Columns(*(part[which] for part in self))


class Prices(NamedTuple):
    """A column costs low * total + covering . shape + fixed."""

    covering: Floats
    total: float
    fixed: float = 0.0

    def excess(self, columns: Columns) -> Floats:
        return columns.terms - columns.lows * self.total - columns.shapes @ self.covering

    def towards(self, other: "Prices", step: float) -> "Prices":
        covering = self.covering + step * (other.covering - self.covering)
        return Prices(covering, self.total + step * (other.total - self.total))


class Master:
    def __init__(self, inputs: int, rise: float, scale: float, weight: float = np.inf) -> None:
        self.inputs, self.rise, self.scale, self.weight = inputs, rise, scale, weight
        self.model = Model(growing=True)
        self.model.add_rows([*np.zeros(inputs), 1, weight], [True] * (inputs + 1) + [False])
        self.model.add_columns([0.0], Sparse.of(np.array([[-1.0] * inputs + [rise, 0]])))
        self.columns = Columns(np.zeros(0), np.zeros((0, inputs)), np.zeros(0))
        self.seen: set[bytes] = set()
        self.add(Columns(np.ones(1), np.zeros((1, inputs)), np.zeros(1)))
        self.value = 0.0
        self.weights: Floats = np.ones(1)
        self.prices = Prices(np.zeros(inputs), 0.0)

    def add(self, columns: Columns) -> bool:
        """Whether any was new."""
        entries = np.column_stack([columns.shapes, columns.lows, np.ones(len(columns.lows))])
        keys = {row.tobytes(): i for i, row in enumerate(entries)}
        new = [i for key, i in keys.items() if key not in self.seen]
        self.seen.update(keys)
        self.model.add_columns(columns.terms[new] / self.scale, Sparse.of(entries[new]))
        pairs = zip(self.columns, columns.chosen(new), strict=True)
        self.columns = Columns(*map(np.concatenate, pairs))
        return bool(new)

    def add_gaining(self, columns: Columns) -> bool:
        gains = self.prices.excess(columns) - self.prices.fixed
        best = np.argsort(-gains)[: 2 * self.inputs]
        return self.add(columns.chosen(best[gains[best] > _NEGLIGIBLE * self.scale]))

    def solve(self, budget: Budget) -> bool:
        if (solved := self.model.solve(budget.left)) is None:
            return False
        duals = solved.duals * self.scale
        self.value, self.weights = solved.value * self.scale, solved.values[1:]
        self.prices = Prices(duals[:-2], duals[-2], duals[-1])
        return True

    @property
    def used(self) -> Columns:
        return self.columns.chosen(np.flatnonzero(self.weights > 0))

    @property
    def matrix(self) -> Floats:
        used = self.used
        return (used.lows + self.rise * used.shapes.T) * self.weights[self.weights > 0]


def generate(
    master: Master,
    price: Callable[[Prices], tuple[Columns, float]],
    best: Prices,
    budget: Budget,
    smoothing: float = 0.7,
) -> tuple[Prices, float]:
    """Add columns until none gains. Returns the best prices, and the bound that they give.

    `price` finds good columns and bounds the excess of all. It is asked between the best prices
    yet and the master's, which swing.
    """
    step, bound = 0.0, np.inf
    while bound - master.value > _NEGLIGIBLE * master.scale and (step == 0 or budget.left):
        prices = best.towards(master.prices, step)
        columns, excess = price(prices)
        if (found := prices.total + master.weight * max(excess, 0)) < bound:
            best, bound = prices, found
        is_new = master.add_gaining(columns) if step else master.add(columns) or True
        if (is_new and not master.solve(budget)) or (not is_new and step == 1):
            break
        step = 1 - smoothing if is_new else min(2 * step, 1.0)
    return best, bound
