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

    def pairs(self) -> tuple[int, Counts]:
        """How many pairs there are, and which of them each triple belongs to."""
        found, places = np.unique(self.first << 32 | self.second, return_inverse=True)
        return len(found), places

    def entries(self, cells: int) -> tuple[Counts, Counts, Counts]:
        """The flat places in a table of inputs by cells that the triples read, and for each triple
        which of them are its first input's and its second's.
        """
        flat = np.r_[self.first, self.second] * cells + np.tile(self.cell, 2)
        entries, places = np.unique(flat, return_inverse=True)
        return entries, places[: len(self.cell)], places[len(self.cell) :]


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
        _, pairs = self.triples.pairs()
        best = pairs == np.bincount(pairs, rates[first, cell] - a * rates[second, cell]).argmax()
        x, z, cells = int(first[best][0]), int(second[best][0]), cell[best]
        return x, z, cells[np.argsort(-rates[x, cells], kind="stable")]


class Classes:
    """Made before a round's draws. Each input has a class, its first, for all cells in no event."""

    def __init__(self, bet: Bet) -> None:
        self._partition, shape = bet.partition, bet.partition.counts.shape
        entries, *sides = bet.triples.entries(shape[1])
        self._entries = np.unravel_index(entries, shape)
        self._inputs, owners = np.unique(self._entries[0], return_inverse=True)
        # A class is an input with its gains and losses, each of which is less than the inputs.
        size, kinds = len(self._inputs), (shape[0],) * 3
        gains, losses = (np.bincount(side, minlength=len(entries)) for side in sides)
        rest = np.arange(size) * shape[0] ** 2
        codes = np.r_[rest, np.ravel_multi_index((owners, gains, losses), kinds)]
        codes, classes = np.unique(codes, return_inverse=True)
        self._rest, self._classes = classes[:size], classes[size:]
        self._before = self._counts()
        inputs, gains, losses = np.unravel_index(codes, kinds)
        chances = (self._before + 0.5) / np.bincount(inputs, self._before + 0.5)[inputs]
        pairs, _ = bet.triples.pairs()
        self.forecast = Forecast(pairs, inputs, gains, losses, chances, bet.held_out)

    def _counts(self) -> Counts:
        counts = np.bincount(self._classes, self._partition.counts[self._entries]).astype(np.int64)
        in_events = np.add.reduceat(counts, self._rest)
        counts[self._rest] = self._partition.draws[self._inputs] - in_events
        return counts

    def fresh(self) -> Counts:
        """The draws made since, by class."""
        return self._counts() - self._before
