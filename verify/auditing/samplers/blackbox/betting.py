"""A test that may be stopped at any time: bet against the claim, and watch the wealth.

A line (a, delta) claims that P_x(S) <= a P_z(S) + delta for all neighbours x, z and events S.
Before each round, earlier draws alone fix some pairs (x, z), say C of them, and an event S for
each. A pair may be listed many times, with the same event or others, which gives outputs weights.
It does not matter how they are chosen, so any learner will do. Let f_x(y) count the listed pairs
that have x first and y in S, less a times those that have x second and y in S. Adding up their
inequalities, the line implies that the means E f_x sum to at most C delta.

Earlier draws also fix the numbers n_x of fresh draws, centres c_x that sum to C delta, and a stake
s >= 0 that keeps every factor below positive. The round multiplies the wealth by

    F = product over x, and over x's fresh outputs y, of 1 + s (f_x(y) - c_x) / n_x.

Given the past the draws are independent, so by 1 + u <= e^u the mean of F is at most
exp(s sum_x (E f_x - c_x)). That is at most 1 if the line holds, whatever was chosen.

The gambler starts with 1 in reserve, and moves a part of it into play before each round. If the
line holds, reserve plus wealth is a non-negative supermartingale, so by Ville's inequality it ever
reaches 1/alpha with probability at most alpha. There is one gambler for all pairs and events, so
there is no union bound to pay for.

A ladder is a sequence of ever weaker lines, each with its own gambler. A line counts as rejected
only once all before it are. To reject any true line, the first true one must be rejected, which
has probability at most alpha: the last rejected line is a lower confidence bound.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from verify.auditing.samplers.blackbox.tally import Counts, Floats

_RELEASED = 1 / 32  # of the reserve, each round
_MOST_LOST = 0.98  # of the wealth, on one draw
_MULTIPLES = np.array([[2.5], [1.5], [1], [0.5]])  # of the stake that is best for normal payoffs


class Forecast(NamedTuple):
    """Each input's outputs fall into classes, on which f = gains - a losses."""

    pairs: int
    inputs: Counts  # of each class, in order, counting from 0 with none left out
    gains: Counts
    losses: Counts
    chances: Floats
    held_out: tuple[float, float]  # the mean gains and losses, without the luck that chose them

    def by_input(self, values: Floats) -> Floats:
        """For each class, the sum over the classes of its input."""
        starts = np.flatnonzero(np.diff(self.inputs, prepend=-1))
        return np.add.reduceat(values, starts, axis=-1)[..., self.inputs]

    def excess(self, a: Floats, delta: Floats) -> Floats:
        return self.held_out[0] - a * self.held_out[1] - self.pairs * delta


def log_payoff(a: Floats, delta: Floats, forecast: Forecast, fresh: Counts) -> Floats:
    """log F for each line. Of the fresh counts, the bet sees only each input's total."""
    returns = _returns(a, delta, forecast, forecast.by_input(fresh.astype(float)))
    return np.log1p(returns) @ fresh


def _returns(a: Floats, delta: Floats, forecast: Forecast, n: Floats) -> Floats:
    """s (f - c) / n by line and class, for the stake that the forecast says grows fastest."""
    chances, f = forecast.chances, forecast.gains - a[:, None] * forecast.losses
    means = forecast.by_input(chances * f)
    noise = forecast.by_input(chances * (f - means) ** 2) / n + 1e-100
    excess = f @ chances - forecast.pairs * delta
    stake = (excess.clip(0) / (noise @ chances))[:, None]
    returns = stake * (f - (means - stake * noise)) / n
    multiples = np.minimum(_MULTIPLES, _MOST_LOST / (-returns.min(axis=1)).clip(1e-100))
    growth = np.log1p(multiples[:, :, None] * returns) @ (n * chances)
    trust = (forecast.excess(a, delta) / excess.clip(1e-100)).clip(0, 1)
    return returns * (multiples[growth.argmax(axis=0), range(len(a))] * trust)[:, None]


class Ladder:
    """Lines from the strongest to the weakest, with the log of the wealth won against each."""

    def __init__(self, a: ArrayLike, delta: ArrayLike, alpha: float) -> None:
        self.a, self.delta = np.broadcast_arrays(np.asarray(a, float), np.asarray(delta, float))
        self.wealth: Floats = np.full(len(self.a), -np.inf)
        self.rejected = 0  # how many lines, from the first on
        self._reserve, self._goal = 0.0, -math.log(alpha)

    @property
    def frontier(self) -> tuple[float, float]:
        """The strongest line that still stands."""
        rung = min(self.rejected, len(self.a) - 1)
        return float(self.a[rung]), float(self.delta[rung])

    def play(self, forecast: Forecast, fresh: Counts) -> Floats:
        """The log payoffs. A gambler who has reached the goal, or expects to lose, sits out."""
        playing = (self.wealth < self._goal) & (forecast.excess(self.a, self.delta) > 0)
        payoff = np.zeros(len(self.a))
        if playing.any():
            payoff[playing] = log_payoff(self.a[playing], self.delta[playing], forecast, fresh)
        self.wealth = np.logaddexp(self.wealth, self._reserve + math.log(_RELEASED)) + payoff
        self._reserve += math.log1p(-_RELEASED)
        self.rejected = int(np.logical_and.accumulate(self.wealth >= self._goal).sum())
        return payoff
