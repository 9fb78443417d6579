"""The largest E_gamma between two distributions whose f-divergence is within a budget.

An event shows the masses (y, x), and merging the letters on each side of it cannot raise the
divergence. So d(y, x) = phi(y, x) + phi(1 - y, 1 - x) is within the budget too. d is convex and
least at (0, 0). Hence, if d exceeds the budget all along the line y = gamma x + s, no event lies
beyond that line, and E_gamma <= s. Along the line d is convex, so three values bound it from
below. Newton's method only chooses s and those three points.
"""

from dataclasses import dataclass
from typing import NamedTuple

from flint import arb, fmpq

from verify.arithmetic import Number, minimum
from verify.arithmetic.precision import working_precision
from verify.model import odds
from verify.model.divergences import Term

_BITS = 256
_STEP = fmpq(1, 2**80)
_MARGINS = (1e-44, 1e-20, 1e-8, 1e-2, 10.0)  # in the log odds of s


class Extreme(NamedTuple):
    """E_gamma <= bound, and an event with the masses (y, x) nearly attains it."""

    bound: fmpq
    y: fmpq
    x: fmpq


def _point(log_odds: arb) -> fmpq:
    return odds.shares(log_odds)[0].mid().fmpq()


@dataclass
class _Lines:
    term: Term
    gamma: fmpq
    lowest: arb  # the log odds of the share of its length at which d was least on the last line

    def masses(self, s: fmpq, share: fmpq) -> tuple[fmpq, fmpq]:
        return s + share * (1 - s), share * (1 - s) / self.gamma

    def d(self, s: fmpq, share: fmpq) -> Number:
        """The divergence, less its value for equal distributions."""
        y, x = self.masses(s, share)
        return self.term(y, x) + self.term(1 - y, 1 - x) - self.term(fmpq(1), fmpq(1))

    def around(self, s: fmpq, share: fmpq) -> tuple[fmpq, list[Number]]:
        step = _STEP * share * (1 - share)
        return step, [self.d(s, share + k * step) for k in (-1, 0, 1)]

    def least_share(self, s: fmpq) -> fmpq:
        def slope(log_odds: arb) -> tuple[arb, arb]:
            left, middle, right = self.around(s, _point(log_odds))[1]
            rise, bend = (odds.ball(x, 4) for x in (right - left, left - 2 * middle + right))
            return (rise / 2).mid(), (bend / _STEP).mid()

        self.lowest = odds.root(slope, self.lowest, 1e-14)
        return _point(self.lowest)

    def crossing(self, budget: fmpq) -> arb:
        """The log odds of the s whose line just touches the budget."""

        def excess(log_odds: arb) -> tuple[arb, arb]:
            share = self.least_share(s := _point(log_odds))
            here, there = (self.d(s + k * _STEP**2 * s * (1 - s), share) for k in (0, 1))
            if here <= 0:
                return arb(-1), arb(0)
            here, there = odds.ball(here, _BITS), odds.ball(there, _BITS)
            return (here / budget).log().mid(), ((there / here - 1) / _STEP**2).mid()

        return odds.root(excess, arb(0), 1e-24) if budget > 0 else arb(-odds.FARTHEST)

    def floor(self, s: fmpq) -> Number:
        """A number that d is certainly at least, on the whole line."""
        step, (left, middle, right) = self.around(s, share := self.least_share(s))
        # Beyond a neighbour that is no lower, d only rises. Up to there it is above the secants.
        reach_left = 1 if left >= middle else share / step
        reach_right = 1 if right >= middle else (1 - share) / step
        return middle + minimum(0, (middle - right) * reach_left, (middle - left) * reach_right)


def extreme(term: Term, gamma: fmpq, budget: fmpq) -> Extreme:
    """For gamma >= 1, and a budget that is measured from the value for equal distributions."""
    with working_precision(_BITS):
        lines = _Lines(term, gamma, arb(0))
        crossing = lines.crossing(budget)
        inside = lines.masses(_point(crossing - _MARGINS[0]), _point(lines.lowest))
        inside = inside if budget > 0 else (fmpq(1, 2), fmpq(1, 2))
        if crossing > odds.FARTHEST - 1:
            return Extreme(fmpq(1), *inside)
        beyond = (_point(crossing + margin) for margin in _MARGINS)
        return Extreme(next((s for s in beyond if lines.floor(s) > budget), fmpq(1)), *inside)
