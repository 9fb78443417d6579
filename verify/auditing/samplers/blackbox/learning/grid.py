"""Small cells of similar outputs, which share their evidence. This finds slight, smooth leaks.

The cells are cut without a look at the inputs, so the draws that cut them can be counted in them.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from verify.auditing.samplers.blackbox.learning.tree import BINS, Proposal, Split, TrainingSet, grow
from verify.auditing.samplers.blackbox.tally import Counts, Floats

_CELLS = 256
_REACH = 2  # of the kernel, in mean distances between cells
_PRIORS = np.geomspace(1e-3, 1e3, 25)[:, None, None]  # variances of a relative rate


def cut(sample: TrainingSet) -> tuple[list[Split], Floats]:
    """Halve the cell whose ranks spread most, again and again. Also says how alike cells are."""
    counts = np.array([np.bincount(codes, minlength=BINS) for codes in sample.codes])
    ranks = partial(np.take_along_axis, counts.cumsum(axis=1) - counts / 2, axis=1)

    def widest(cell: TrainingSet) -> Proposal:
        spreads = (values := ranks(cell.codes)).var(axis=1) * len(cell.labels)
        axis = values[column := int(spreads.argmax())]
        return spreads.sum(), column, int(cell.codes[column, axis <= axis.mean()].max())

    splits, cells = grow(sample, widest, [0] * (_CELLS - 1))
    centres = np.array([ranks(cell.codes).mean(axis=1) for cell in cells])
    distances = abs(centres[:, None] - centres).sum(axis=2)
    return splits, np.exp(-distances / (_REACH * distances.mean() + 1e-9))


def smoother(kernel: Floats, counts: Counts) -> Callable[[Counts], Floats]:
    """Regression by a Gaussian process, of each input's rates relative to those of all inputs.

    In the kernel's eigenvectors, that shrinks each coefficient. The likeliest prior says how far.
    """
    roots = np.sqrt(counts.sum(axis=0) / counts.sum())
    values, vectors = np.linalg.eigh(roots[:, None] * kernel * roots)

    def smoothed(seen: Counts) -> Floats:
        draws = seen.sum(axis=1, keepdims=True).clip(1)
        expected = draws * seen.sum(axis=0) / draws.sum()
        scores = (seen - expected) / roots @ vectors
        noise = draws * (1 - draws / draws.sum())
        variances = 1 + _PRIORS * noise * values.clip(0)
        best = (scores**2 / noise / variances + np.log(variances)).sum(axis=2).argmin(axis=0)
        shrunk = scores * (1 - 1 / variances[best, range(len(seen))])
        return (expected + shrunk @ vectors.T * roots).clip(0)

    return smoothed
