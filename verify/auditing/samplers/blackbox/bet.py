"""Some pairs of inputs with an event each, and the classes of outputs that they pay alike on."""

from typing import NamedTuple

import numpy as np

from verify.auditing.samplers.blackbox.betting import Forecast
from verify.auditing.samplers.blackbox.tally import Counts, Floats, Partition


class Triples(NamedTuple):
    """The event of the pair (first[i], second[i]) holds the cell cell[i]."""

    first: Counts
    second: Counts
    cell: Counts


class Bet(NamedTuple):
    partition: Partition
    triples: Triples
    held_out: tuple[float, float]  # as in a Forecast
    score: float  # standard errors by which the events seem to break the line
    spreads: Floats  # of each input's payoff, in proportion to which it is best drawn

    def strongest_pair(self, a: float) -> tuple[int, int, Counts]:
        """The pair that breaks the line by most, with its cells, the most frequent first."""
        first, second, cell = self.triples
        rates = self.partition.counts / self.partition.draws.clip(1)[:, None]
        pairs = first * len(rates) + second
        found, places = np.unique(pairs, return_inverse=True)
        best = found[np.bincount(places, rates[first, cell] - a * rates[second, cell]).argmax()]
        (x, z), cells = divmod(int(best), len(rates)), cell[pairs == best]
        return x, z, cells[np.argsort(-rates[x, cells], kind="stable")]


class Classes:
    """Made before a round's draws. Each input has a class, its first, for all cells in no event."""

    def __init__(self, bet: Bet) -> None:
        (first, second, cell), self._partition = bet.triples, bet.partition
        shape, base = bet.partition.counts.shape, 2 * len(bet.partition.draws)
        flat = np.r_[first, second] * shape[1] + np.r_[cell, cell]
        entries, places = np.unique(flat, return_inverse=True)
        gains, losses = (
            np.bincount(side, minlength=len(entries)) for side in places.reshape(2, -1)
        )
        self._entries = np.unravel_index(entries, shape)
        self._inputs, owners = np.unique(self._entries[0], return_inverse=True)
        codes = np.r_[
            np.arange(len(self._inputs)) * base**2, (owners * base + gains) * base + losses
        ]
        codes, classes = np.unique(codes, return_inverse=True)
        self._rest, self._classes = np.split(classes, [len(self._inputs)])
        self._before, inputs = self._counts(), codes // base**2
        past, pairs = self._before + 0.5, len(np.unique(first * base + second))
        chances = past / np.bincount(inputs, past)[inputs]
        self.forecast = Forecast(
            pairs, inputs, codes // base % base, codes % base, chances, bet.held_out
        )

    def _counts(self) -> Counts:
        counts = np.bincount(self._classes, self._partition.counts[self._entries]).astype(np.int64)
        counts[self._rest] = self._partition.draws[self._inputs] - np.add.reduceat(
            counts, self._rest
        )
        return counts

    def fresh(self) -> Counts:
        """The draws made since, by class."""
        return self._counts() - self._before
