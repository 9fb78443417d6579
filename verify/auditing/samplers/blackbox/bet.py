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

    @property
    def pairs(self) -> Counts:
        """Which of the pairs each triple belongs to."""
        return np.unique(self.first << 32 | self.second, return_inverse=True)[1]

    def peaks(self, values: Counts) -> Counts:
        """For each pair, the largest of its triples' values."""
        peaks = np.zeros(len(values), int)
        np.maximum.at(peaks, self.pairs, values)
        return peaks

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
    weights: Counts  # in how many of its pair's nested events each triple's cell is
    held_out: tuple[float, float]  # as in a Forecast
    score: float  # standard errors by which the events seem to break the line
    spreads: Floats  # of each input's payoff, in proportion to which it is best drawn

    def strongest_pair(self, a: float) -> tuple[int, int, Counts]:
        """The pair and event that break the line by most, with the most frequent cell first."""
        (first, second, cell), pairs = self.triples, self.triples.pairs
        rates = self.partition.counts / self.partition.draws.clip(1)[:, None]
        excess = rates[first, cell] - a * rates[second, cell]
        events = (self.weights >= weight for weight in np.unique(self.weights))
        held = max(events, key=lambda held: np.bincount(pairs[held], excess[held]).max())
        sums = np.bincount(pairs, excess * held)[pairs]
        best = held & (pairs == pairs[held][sums[held].argmax()])
        x, z, cells = int(first[best][0]), int(second[best][0]), cell[best]
        return x, z, cells[np.argsort(-rates[x, cells], kind="stable")]


class InputClasses:
    """Made before a round's draws. Each input has a class, its first, for all cells in no event."""

    def __init__(self, bet: Bet) -> None:
        self._partition, shape = bet.partition, bet.partition.counts.shape
        entries, *sides = bet.triples.entries(shape[1])
        self._entries = np.unravel_index(entries, shape)
        self._inputs, owners = np.unique(self._entries[0], return_inverse=True)
        gains, losses = (np.bincount(side, bet.weights, len(entries)).astype(int) for side in sides)
        # A class is an input with its gains and losses.
        size, kinds = len(self._inputs), (shape[0], gains.max() + 1, losses.max() + 1)
        rest = np.arange(size) * kinds[1] * kinds[2]
        codes = np.r_[rest, np.ravel_multi_index((owners, gains, losses), kinds)]
        codes, classes = np.unique(codes, return_inverse=True)
        self._rest, self._classes = classes[:size], classes[size:]
        self._before = self._counts()
        inputs, gains, losses = np.unravel_index(codes, kinds)
        chances = (self._before + 0.5) / np.bincount(inputs, self._before + 0.5)[inputs]
        pairs = bet.triples.peaks(bet.weights).sum()
        self.forecast = Forecast(pairs, inputs, gains, losses, chances, bet.held_out)

    def _counts(self) -> Counts:
        counts = np.bincount(self._classes, self._partition.counts[self._entries]).astype(np.int64)
        in_events = np.add.reduceat(counts, self._rest)
        counts[self._rest] = self._partition.draws[self._inputs] - in_events
        return counts

    def fresh(self) -> Counts:
        """The draws made since, by class."""
        return self._counts() - self._before
