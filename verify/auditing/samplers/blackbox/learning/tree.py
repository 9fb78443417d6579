"""A decision tree that tells inputs apart, grown by likelihood-ratio tests on binned columns."""

import heapq
import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from verify.auditing.samplers.blackbox.tally import Counts, Floats

Codes: TypeAlias = NDArray[np.uint8]
BINS = 128
_FEW_LEAVES, _MOST_LEAVES = 16, 96
_MANY_ROWS, _GRID_LEAVES = 50_000, 128
_HANDICAP = 1.5  # of the last column, which was fitted to these rows and is harder to read
_QUANTILES = 1 / (1 + np.exp(np.sinh(np.linspace(3.1, -3.1, BINS - 1))))  # dense in the tails


class Sample(NamedTuple):
    codes: Codes  # by column and row
    labels: Counts  # of each row's input, from 0 up
    weights: Counts

    def rows(self, chosen: NDArray[np.bool_]) -> "Sample":
        return Sample(self.codes[:, chosen], self.labels[chosen], self.weights[chosen])


class Split(NamedTuple):
    """The rows of the leaf whose code in the column is above `code` move to a new leaf."""

    leaf: int
    column: int
    code: int


def bin_edges(values: Floats) -> Floats:
    """Few distinct values get a bin each. A value's code is the number of edges below it."""
    ordered = np.sort(values)
    distinct = ordered[:-1][ordered[:-1] != ordered[1:]]
    if len(distinct) < BINS:
        return distinct
    return np.unique(ordered[(_QUANTILES * len(ordered)).astype(int)])


def split_gains(sample: Sample) -> Floats:
    """The log-likelihood that each split gains, by column and code."""
    classes, bins = int(sample.labels.max()) + 1, int(sample.codes.max()) + 1
    offsets, weights = sample.labels * bins, sample.weights.astype(float)
    counts = np.array([np.bincount(offsets + c, weights, classes * bins) for c in sample.codes])
    below = counts.reshape(-1, classes, bins).cumsum(axis=2)
    total = below[:, :, -1:]
    return _likelihood(below) + _likelihood(total - below) - _likelihood(total)


def _likelihood(counts: Floats) -> Floats:
    shares = counts.clip(1) / counts.sum(axis=1, keepdims=True).clip(1)
    result: Floats = (counts * np.log(shares)).sum(axis=1)
    return result


def grow(sample: Sample) -> list[Split]:
    """The best split first. Past a few leaves, it must gain more than chance would give.

    A needless split costs little, since an event can hold both of its sides.
    """
    by_chance = math.log(len(sample.codes)) + sample.labels.max() + 3
    splits: list[Split] = []
    queue = [_best_split(sample, 0)]
    while len(splits) + 1 < _MOST_LEAVES:
        if -queue[0][0] < (by_chance if len(splits) >= _FEW_LEAVES else by_chance / 2):
            break
        _, split, rows = heapq.heappop(queue)
        splits.append(split)
        above = rows.codes[split.column] > split.code
        heapq.heappush(queue, _best_split(rows.rows(~above), split.leaf))
        heapq.heappush(queue, _best_split(rows.rows(above), len(splits)))
    if len(sample.labels) >= _MANY_ROWS:
        _halve({split.leaf: rows for _, split, rows in queue}, splits)
    return splits


def _halve(leaves: dict[int, Sample], splits: list[Split]) -> None:
    """Split the largest leaves near their middles, though these rows show no leak in them.

    A leaf counts all later draws, which may show a leak that is too slight for these.
    """
    while leaves and len(splits) + 1 < _GRID_LEAVES:
        rows = leaves.pop(leaf := max(leaves, key=lambda leaf: len(leaves[leaf].labels)))
        gains = split_gains(rows)
        sizes = np.array([np.bincount(codes, minlength=gains.shape[1]) for codes in rows.codes])
        tilts = abs(sizes.cumsum(axis=1) / len(rows.labels) - 0.5)
        middles = tilts.argmin(axis=1)  # one split for each column, so that chance favours none
        gains = np.where(tilts.min(axis=1) < 0.3, gains[range(len(gains)), middles], -np.inf)[:-1]
        if gains.max(initial=-np.inf) > -np.inf:
            code = int(middles[column := int(gains.argmax())])
            splits.append(Split(leaf, column, code))
            above = rows.codes[column] > code
            leaves[leaf], leaves[len(splits)] = rows.rows(~above), rows.rows(above)


def _best_split(sample: Sample, leaf: int) -> tuple[float, Split, Sample]:
    gains = split_gains(sample)
    gains[-1] /= _HANDICAP
    column, code = map(int, np.unravel_index(gains.argmax(), gains.shape))
    return -gains[column, code], Split(leaf, column, code), sample
