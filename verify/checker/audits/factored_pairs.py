"""The largest likelihood ratio and the largest E_gamma between neighbours of a factored law.

The output names its branch, whose probability is the same for every input. So a pair's E_gamma is
the mean of the branches', and its largest ratio is the largest of theirs.
"""

from collections import Counter
from typing import Any

import numpy as np
from flint import fmpq

from verify.arithmetic import Number, float_above, float_below, log, total
from verify.checker.audits.classes import classify
from verify.checker.audits.factored import Factored
from verify.checker.audits.letters import ExactProduct, Powers, exact_cost, likeliest
from verify.checker.audits.losses import UNDERFLOW, Losses
from verify.checker.audits.product_losses import ProductLosses
from verify.model.matrices.entries import ULP, Floats, Indices
from verify.model.matrices.peak import Peak, RatioTest, binary

_EXACT_COST = 1 << 13
_PATIENCE = 32  # how much more work a claim at the boundary gets


class FactoredPairs:
    """The given ordered pairs of inputs, or all. A class is named by its position k."""

    def __init__(self, law: Factored, pairs: Indices | None) -> None:
        self.law, self.classes = law, classify(law, pairs)
        self._products = ProductLosses(self.classes)
        self._weights = np.array([float_above(w) for w in self.classes.weights])
        self._losses: dict[tuple[int, bool], Losses] = {}
        self._exact: dict[int, ExactProduct] = {}
        self._costs: dict[int, int] = {}
        self._ratio = self._largest_ratio()

    @property
    def is_enclosure(self) -> bool:
        return any(table.is_enclosure for table in self.law.tables)

    @property
    def rounding(self) -> float:
        """Equal rows cancel with their rounding, but equal enclosures may hold unequal rows."""
        count = self.law.coordinates if self.is_enclosure else self.classes.products.shape[1]
        most = max(table.rounding for table in self.law.tables)
        return count * most + max(branch.rounding for branch in self.law.branches)

    def masses(self, peak: Peak) -> tuple[Number, Number] | None:
        return peak.test.masses if peak.test else None

    def entry_sizes(self, peak: Peak) -> list[list[float]]:
        least = min(t.floats.min(initial=1, where=t.floats > 0) for t in self.law.tables)
        return [[float(least)] * self.classes.products.shape[1]] * 2

    def pair(self, k: int) -> tuple[int, ...]:
        return tuple(self.classes.inputs[k].tolist())

    def branches(self, k: int) -> dict[int, fmpq]:
        """The products in class k, with their probabilities."""
        found: dict[int, Any] = Counter()
        for i, weight in zip(self.classes.mixtures[k].tolist(), self.classes.weights, strict=True):
            found[i] += weight
        return found

    def powers(self, product: int) -> Powers:
        counts = Counter(self.classes.products[product].tolist())
        return [(self.classes.factors[factor], n) for factor, n in counts.items()]

    def ratio(self, patient: bool = False) -> Peak:
        """e^eps at delta = 0, exactly."""
        return self._ratio

    def _largest_ratio(self) -> Peak:
        lows, highs = self._products.largest(-1), self._products.largest(1)
        rivals = np.flatnonzero(highs >= lows.max())[: 1 if lows.max() == np.inf else None]
        best = max(rivals.tolist(), key=lambda product: likeliest(self.powers(product))[0])
        ratio = likeliest(self.powers(best))[0]
        return self.reaching(int((self.classes.mixtures == best).any(axis=1).argmax()), ratio)

    def reaching(self, k: int, ratio: Number) -> Peak:
        """The outputs of class k at that ratio, which none of them may exceed."""
        tops = ((weight, *likeliest(self.powers(i))) for i, weight in self.branches(k).items())
        p = total(weight * mass for weight, top, mass in tops if top == ratio)
        return Peak(ratio, ratio, self.pair(k), test=RatioTest(ratio, True, (p, p / ratio)))

    def losses(self, side: int, patient: bool = False) -> Losses:
        if (side, patient) not in self._losses:
            self._losses[side, patient] = self._products.enclosed(side, _PATIENCE**patient)
        return self._losses[side, patient]

    def bounds(self, eps: float, side: int, patient: bool = False) -> Floats:
        """Each class's E at e^eps, from below (-1) or from above (1)."""
        means = self.losses(side, patient).excess(eps)[self.classes.mixtures] @ self._weights
        return np.clip(means * (1 + side * (len(self._weights) + 4) * ULP) + side * UNDERFLOW, 0, 1)

    def excess(self, gamma: Number, patient: bool = False) -> Peak:
        """The largest E_gamma, for gamma >= 1."""
        if self._ratio.high <= gamma:
            return Peak(fmpq(0), fmpq(0), self._ratio.rows)
        lows = self.bounds(float_above(log(gamma)), -1, patient)
        highs = self.bounds(float_below(log(gamma)), 1, patient)
        k = int(lows.argmax())
        if self.is_affordable(rivals := np.flatnonzero(highs >= lows[k]), patient):
            peaks = [self._exact_excess(rival, gamma) for rival in rivals.tolist()]
            return max(peaks, key=lambda peak: peak.low)
        return Peak(binary(lows[k]), binary(highs.max()), self.pair(k), test=RatioTest(gamma))

    def is_affordable(
        self, classes: Indices, patient: bool = False, cost: int = _EXACT_COST
    ) -> bool:
        """Whether those classes can be evaluated exactly."""
        budget = cost * _PATIENCE**patient
        products = np.unique(self.classes.mixtures[classes]).tolist()
        if len(classes) * len(self._weights) > 16 * budget or len(products) > budget:
            return False
        return sum(map(self._cost, products)) <= budget

    def _cost(self, product: int) -> int:
        if product not in self._costs:
            self._costs[product] = exact_cost(self.powers(product))
        return self._costs[product]

    def exact(self, product: int) -> ExactProduct:
        if product not in self._exact:
            self._exact[product] = ExactProduct(self.powers(product))
        return self._exact[product]

    def _exact_excess(self, k: int, gamma: Number) -> Peak:
        masses = [(weight, self.exact(i).masses(gamma)) for i, weight in self.branches(k).items()]
        p, q = (total(weight * both[side] for weight, both in masses) for side in (0, 1))
        value = p - gamma * q
        return Peak(value, value, self.pair(k), test=RatioTest(gamma, False, (p, q)))
