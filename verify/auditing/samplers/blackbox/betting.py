"""A test that may be stopped at any time: bet against the claim, and watch the wealth.

A line (a, delta) claims that P_x(S) <= a P_z(S) + delta for all neighbours x, z and events S.
Before each round, earlier draws alone fix some triples (x, z, S), say C of them. Let f_x(y) count
the triples that have x first and y in S, less a times those that have x second and y in S. Adding
up their inequalities, the line implies that the means E f_x sum to at most C delta.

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
_CAUTIONS = np.array([1, 0.8, 0.6, 0.4, 0.2])


class Forecast(NamedTuple):
    """Each input's outputs fall into classes, on which f = gains - a losses."""

    triples: int
    gains: Counts
    losses: Counts
    chances: Floats  # inputs by classes; positive wherever a draw can land


def log_payoff(a: Floats, delta: Floats, forecast: Forecast, fresh: Counts) -> Floats:
    """log F for each line. Of the fresh counts, the bet sees only each input's total."""
    returns = _returns(a, delta, forecast, fresh.sum(axis=1))
    return (fresh * np.log1p(returns)).sum(axis=(1, 2))


def _returns(a: Floats, delta: Floats, forecast: Forecast, draws: Counts) -> Floats:
    """s (f - c) / n by line, input and class: the bet that is best under a normal approximation,
    scaled down to what the forecast says grows fastest.
    """
    chances, n = forecast.chances, draws[:, None]
    f = forecast.gains - a[:, None, None] * forecast.losses
    means = (chances * f).sum(axis=2, keepdims=True)
    noise = (chances * (f - means) ** 2).sum(axis=2, keepdims=True) / n + 1e-300
    excess = means.sum(axis=1, keepdims=True) - forecast.triples * delta[:, None, None]
    stake = np.maximum(excess, 0) / noise.sum(axis=1, keepdims=True)
    returns = np.where(chances > 0, stake * (f - (means - stake * noise)) / n, 0)
    returns /= np.maximum(-returns.min(axis=(1, 2), keepdims=True) / _MOST_LOST, 1)
    growth = (n * chances * np.log1p(np.multiply.outer(_CAUTIONS, returns))).sum(axis=(2, 3))
    return returns * _CAUTIONS[growth.argmax(axis=0), None, None]


class Ladder:
    """Lines from the strongest to the weakest, with the log of the wealth won against each."""

    def __init__(self, a: ArrayLike, delta: ArrayLike, alpha: float) -> None:
        self.a, self.delta = np.broadcast_arrays(np.asarray(a, float), np.asarray(delta, float))
        self.wealth: Floats = np.full(len(self.a), -np.inf)
        self._peak, self._reserve, self._goal = self.wealth, 0.0, -math.log(alpha)

    def play(self, forecast: Forecast, fresh: Counts) -> Floats:
        payoff = log_payoff(self.a, self.delta, forecast, fresh)
        self.wealth = np.logaddexp(self.wealth, self._reserve + math.log(_RELEASED)) + payoff
        self._reserve += math.log1p(-_RELEASED)
        self._peak = np.maximum(self._peak, self.wealth)
        return payoff

    @property
    def rejected(self) -> int:
        """How many lines, from the first on, are rejected."""
        return int(np.logical_and.accumulate(self._peak >= self._goal).sum())
