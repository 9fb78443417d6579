"""Decision trees on binned columns. Those that tell inputs apart grow by likelihood-ratio tests."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from verify.auditing.samplers.blackbox.tally import Counts, Floats, Mask

Codes: TypeAlias = NDArray[np.uint8]
Proposal: TypeAlias = tuple[float, int, int]  # the gain of a split, its column and its code
BINS = 128
_FEW, _MORE = 16, 79  # splits
_HANDICAP = 1.5  # of the last column, which was fitted to these rows and is harder to read
_QUANTILES = 1 / (1 + np.exp(np.sinh(np.linspace(3.1, -3.1, BINS - 1))))  # dense in the tails


class TrainingSet(NamedTuple):
    codes: Codes  # by column and row
    labels: Counts  # of each row's input, from 0 up
    weights: Counts

    def rows(self, chosen: Mask | Counts) -> "TrainingSet":
        return TrainingSet(self.codes[:, chosen], self.labels[chosen], self.weights[chosen])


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


def split_gains(sample: TrainingSet) -> Floats:
    """The log-likelihood that each split gains, by column and code."""
    classes, bins = int(sample.labels.max()) + 1, int(sample.codes.max()) + 1
    offsets, weights = sample.labels * bins, sample.weights.astype(float)
    counts = np.array([np.bincount(offsets + c, weights, classes * bins) for c in sample.codes])
    below = counts.reshape(-1, classes, bins).cumsum(axis=2)
    total = below[:, :, -1:]
    return _likelihood(below) + _likelihood(total - below) - _likelihood(total)


def _likelihood(counts: Floats) -> Floats:
    shares = counts.clip(1) / counts.sum(axis=1, keepdims=True).clip(1)
    return (counts * np.log(shares)).sum(axis=1)


def grow(
    sample: TrainingSet, propose: Callable[[TrainingSet], Proposal], least_gains: list[float]
) -> tuple[list[Split], list[TrainingSet]]:
    """The splits, best first, for as long as each gains enough. Also the rows of the leaves."""
    splits, leaves, proposals = [], [sample], [propose(sample)]
    for least in least_gains:
        gain, column, code = best = max(proposals)
        if gain <= least:
            break
        splits.append(Split(leaf := proposals.index(best), column, code))
        above = leaves[leaf].codes[column] > code
        leaves.append(leaves[leaf].rows(above))
        leaves[leaf] = leaves[leaf].rows(~above)
        proposals[leaf] = propose(leaves[leaf])
        proposals.append(propose(leaves[-1]))
    return splits, leaves


def tell_apart(sample: TrainingSet) -> list[Split]:
    """Past a few leaves, a split must gain more than chance would give."""
    chance = math.log(len(sample.codes)) + sample.labels.max() + 3
    return grow(sample, _most_telling, [chance / 2] * _FEW + [chance] * _MORE)[0]


def _most_telling(sample: TrainingSet) -> Proposal:
    gains = split_gains(sample)
    gains[-1] /= _HANDICAP
    return gains.max(), *divmod(int(gains.argmax()), gains.shape[1])
