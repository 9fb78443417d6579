"""Several suspects in one bet. Where many pairs leak alike, each draw then tells on all of them."""

import math
from collections.abc import Sequence

import numpy as np

from verify.auditing.samplers.blackbox.betting import Forecast
from verify.auditing.samplers.blackbox.suspects import Suspect
from verify.auditing.samplers.blackbox.tally import Counts, Floats, Tally

_WORTH_POOLING = -0.5  # standard errors


def _signs(suspects: Sequence[Suspect]) -> tuple[list[int], Counts, Counts]:
    """The inputs involved, and how many events hold each cell with that input first, or second."""
    inputs = sorted({x for suspect in suspects for x in (suspect.first, suspect.second)})
    gains, losses = np.zeros((2, len(inputs), len(suspects[0].cells)), np.int64)
    for suspect in suspects:
        gains[inputs.index(suspect.first)] += suspect.cells
        losses[inputs.index(suspect.second)] += suspect.cells
    return inputs, gains, losses


class Pool:
    """Suspects on one view, the most striking first. Class 0 is outside all their events."""

    def __init__(self, suspects: Sequence[Suspect], tally: Tally) -> None:
        self.suspects, self.view = suspects, suspects[0].view
        self.inputs, gains, losses = _signs(suspects)
        base = len(suspects) + 1
        codes, classes = np.unique(np.r_[0, (gains * base + losses).ravel()], return_inverse=True)
        self._classes, self._size = classes[1:].reshape(gains.shape), len(codes)
        possible = self._by_class(np.ones_like(gains), gains.shape[1] + 1) > 0
        past = (self.counts(tally) if len(suspects) > 1 else self._held_out(tally)) + possible / 2
        chances = past / past.sum(axis=1, keepdims=True)
        self.forecast = Forecast(len(suspects), codes // base, codes % base, chances)

    def _by_class(self, counts: Counts, totals: Counts | int) -> Counts:
        rows = zip(self._classes, counts, strict=True)
        table = np.array([np.bincount(c, row[: len(c)], self._size) for c, row in rows], np.int64)
        table[:, 0] += totals - table.sum(axis=1)  # outputs that are newer than the events
        return table

    def counts(self, tally: Tally) -> Counts:
        """All draws so far, by input and class."""
        return self._by_class(self.view.counts(tally, self.inputs), tally.draws[self.inputs])

    def _held_out(self, tally: Tally) -> Floats:
        """The counts of a single suspect, without the luck that made it one."""
        suspect, table = self.suspects[0], np.zeros((2, self._size))
        for x, hits in zip((suspect.first, suspect.second), suspect.held_out, strict=True):
            row = self.inputs.index(x)
            table[row, self._classes[row].max()] += hits
            table[row, 0] += tally.draws[x] - hits
        return table

    def weights(self, inputs: int, a: float) -> Floats:
        """Shares of the draws in proportion to each input's noise, were the line just met."""
        squares = np.zeros(inputs)
        for suspect in self.suspects:
            p = suspect.rate
            squares[[suspect.first, suspect.second]] += 1, min((a - p) / (1 - p), 25)
        return np.sqrt(squares) / np.sqrt(squares).sum()


def best_pool(
    ranked: Sequence[Suspect], tally: Tally, pairs: int, a: float, delta: float
) -> tuple[Pool, float]:
    """The first so many suspects that together break the line by the most standard errors."""
    best, score = ranked[:1], ranked[0].score - _luck(1, pairs)
    alike = [s for s in ranked if s.view == ranked[0].view and s.score > _WORTH_POOLING]
    if len(alike) > 1 and tally.draws.min() >= 20 * len(alike[0].cells):
        for size in range(2, len(alike) + 1):
            if (joint := _score(alike[:size], tally, a, delta) - _luck(size, pairs)) > score:
                best, score = alike[:size], joint
    return Pool(best, tally), score


def _luck(size: int, pairs: int) -> float:
    """Roughly the score that picking the best of so many pairs gives with no leak at all."""
    return 0.7 * math.sqrt(2 * size * math.log(max(pairs / size, 1)))


def _score(suspects: Sequence[Suspect], tally: Tally, a: float, delta: float) -> float:
    inputs, gains, losses = _signs(suspects)
    f, draws = gains - a * losses, tally.draws[inputs]
    rates = suspects[0].view.counts(tally, inputs) / draws[:, None]
    means = (rates * f).sum(axis=1)
    variances = (rates * f * f).sum(axis=1) - means**2 + (f * f).max(axis=1) / draws
    return float(means.sum() - len(suspects) * delta) / math.sqrt(
        (variances / draws).sum() + 1e-300
    )
