"""The mutual information under (eps, c)-PML, from rays that are high on the start of an order."""

from collections.abc import Sequence
from operator import attrgetter

import numpy as np
from flint import fmpq

from verify.arithmetic.bisection import bisected
from verify.model.matrices.entries import Floats
from verify.privacy.cones.cone import Cone
from verify.reductions.design.profiles import profiles, slopes
from verify.solvers.design.budget import Budget, Found
from verify.solvers.design.master import Columns, Master, Prices, generate
from verify.solvers.design.tangents import as_prices
from verify.solvers.floats import floats

_MOST_COLUMNS = 64  # in a round
_MIXES = (0, 0.5, 1, 1.5, 2)
_HALVINGS = 14


def _x_log_x(x: Floats) -> Floats:
    return x * np.log(np.where(x > 0, x, 1))


class _Prefixes:
    """One order of the inputs for each slope, and one ray of each profile for each order."""

    def __init__(self, prior: Sequence[fmpq], cone: Cone) -> None:
        self.p, self.rise = floats(prior), float(1 - cone.b)
        self.slopes = floats(slopes(prior, cone))[:, None]
        sizes, self.lows, self.extras, self.drops = floats(list(profiles(cone))).T
        self.sizes = sizes.astype(int)

    def price(self, prices: Prices) -> tuple[Columns, float]:
        alpha = prices.covering / self.rise
        orders = np.argsort(alpha - self.slopes * self.p, axis=1)
        masses, costs = (self._dots(vector[orders]) for vector in (self.p, alpha))
        terms = self._dots(self.p[orders], entropic=True) - _x_log_x(masses)
        bounds = self.slopes * masses - costs + np.exp(self.drops - self.slopes - 1) - self.drops
        best, every = (terms - costs).argmax(axis=0), np.arange(len(self.sizes))
        kept = np.argsort((costs - terms)[best, every])[:_MOST_COLUMNS]
        ranks, sizes = orders[best[kept]].argsort(axis=1), self.sizes[kept, None]
        shapes = (ranks < sizes) * (1 - self.lows[kept, None])
        shapes += (ranks == sizes) * self.extras[kept, None]
        columns = Columns(self.lows[kept], shapes / self.rise, terms[best[kept], kept])
        return columns, float(bounds.min(axis=0).max())

    def _dots(self, rows: Floats, entropic: bool = False) -> Floats:
        """Each row against each profile's entries s, or against s log s."""
        levels = floats([np.ones(len(self.lows)), self.lows, self.lows + self.extras])
        top, low, next_one = _x_log_x(levels) if entropic else levels
        sums, at = rows.cumsum(axis=1), rows[:, self.sizes]
        through = sums[:, self.sizes]
        return top * (through - at) + next_one * at + low * (sums[:, -1:] - through)


def _covering(prefixes: _Prefixes, mix: float) -> Prices:
    """The least prices that cover every ray, among multiples of one mix of prior and uniform."""
    shape = prefixes.rise * ((1 - mix) * prefixes.p + mix / len(prefixes.p))

    def falls_short(total: float) -> bool:
        return not prefixes.price(Prices(total * shape, total))[1] <= 0

    high = bisected(falls_short, 0.0, float(np.log(len(shape))), _HALVINGS)[1]
    return Prices(high * shape, high)


def by_prefixes(prior: Sequence[fmpq], cone: Cone, outputs: int | None, budget: Budget) -> Found:
    prefixes, limit = _Prefixes(prior, cone), float(cone.weight_limit(outputs))
    rate = prefixes.price(Prices(0 * prefixes.p, 0.0))[0].terms.max() or 1.0
    master = Master(len(prior), prefixes.rise, rate, limit)
    start = min(
        (_covering(prefixes, mix) for mix in _MIXES if budget.left or not mix),
        key=attrgetter("total"),
    )
    best = generate(master, prefixes.price, start, budget, smoothing=0.9)[0]
    return Found(as_prices(best.covering / prefixes.rise), [master.matrix])
