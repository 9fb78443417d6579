"""Learn cells of outputs on which the inputs differ. Poor cells cost draws, and never validity.

A tree finds leaks in a few columns. One more column, a linear discriminant over all the others,
lets it find leaks that are spread thinly over many.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from verify.auditing.samplers.blackbox.learning import grid, tree
from verify.auditing.samplers.blackbox.learning.features import Feature, Features
from verify.auditing.samplers.blackbox.learning.tree import Codes, Split, TrainingSet, bin_edges
from verify.auditing.samplers.blackbox.tally import Counts, Floats, Mask

_MOST_VALUES, _MOST_BITS = 200_000_000, 20_000_000  # columns times rows
_TREE_COLUMNS, _TREE_INPUTS = 24, 8
_GRID_COLUMNS, _GRID_ROWS = 32, 20_000
_SIGNIFICANT = 2  # standard errors


class Binned(NamedTuple):
    column: Feature
    edges: Floats

    def codes(self, features: Features) -> Codes:
        return _codes(features[self.column], self.edges)

    def __str__(self) -> str:
        return str(self.column)


class Discriminant(NamedTuple):
    terms: Sequence[tuple[float, Binned]]  # the largest weight first
    edges: Floats

    def codes(self, features: Features) -> Codes:
        total = sum((w * term.codes(features) for w, term in self.terms), np.zeros(features.size))
        return _codes(total, self.edges)

    def __str__(self) -> str:
        more = f" and {len(self.terms) - 3} more" * (len(self.terms) > 3)
        return f"a score of {', '.join(str(term) for _, term in self.terms[:3])}{more}"


def _codes(values: NDArray[Any], edges: Floats) -> Codes:
    return (values > edges[0] if len(edges) == 1 else np.searchsorted(edges, values)).astype("u1")


class Classifier(NamedTuple):
    columns: Sequence[Binned | Discriminant]
    splits: Sequence[Split]
    kernel: Floats | None = None  # how alike the leaves are

    def leaves(self, features: Features) -> Counts:
        codes = {i: self.columns[i].codes(features) for i in {s.column for s in self.splits}}
        leaves = np.zeros(features.size, np.int64)
        for new, split in enumerate(self.splits, 1):
            leaves[(leaves == split.leaf) & (codes[split.column] > split.code)] = new
        return leaves

    def describe(self, leaf: int) -> str:
        ranges: list[dict[int, tuple[float, float]]] = [{}]
        for parent, column, code in self.splits:
            low, high = ranges[parent].get(column, (-math.inf, math.inf))
            edge = float(self.columns[column].edges[code])
            ranges.append(ranges[parent] | {column: (edge, high)})
            ranges[parent] |= {column: (low, edge)}
        conditions = (_condition(self.columns[i], *ends) for i, ends in ranges[leaf].items())
        return " and ".join(conditions) or "any output"


def _condition(column: Binned | Discriminant, low: float, high: float) -> str:
    if (name := str(column)).startswith("("):  # a statement, which is 1 or 0
        return name[1:-1] if low == 0 else f"not {name}"
    if high == math.inf:
        return f"{name} > {low:.6g}"
    return f"{low:.6g} < " * (low > -math.inf) + f"{name} <= {high:.6g}"


def learn(
    features: Features, inputs: Counts, weights: Counts, related: Mask, bits: bool, has_grid: bool
) -> Iterator[Classifier]:
    """A tree, and perhaps a grid. Row i is an output that inputs[i] gave weights[i] times."""
    columns, codes = _binned(features, bits)
    if not columns:
        return
    shifts = _shifts(TrainingSet(codes, inputs, weights), len(related))
    chosen = _most_distant(shifts, related)
    discriminant, scores = _discriminant(columns, codes, shifts[chosen[0]] - shifts[chosen[1]])
    labels = np.full(len(related), -1)
    labels[chosen] = range(len(chosen))
    if not (rows := (labels[inputs] >= 0) & (weights > 0)).any():
        return
    sample = TrainingSet(codes, labels[inputs], weights).rows(rows)
    gains = tree.split_gains(sample).max(axis=1)
    gains[0] = np.inf  # it sums up the output, and may tell only together with other columns
    ranked = np.argsort(-gains, kind="stable")
    best = np.sort(ranked[:_TREE_COLUMNS])
    splits = tree.tell_apart(sample._replace(codes=np.vstack([sample.codes[best], scores[rows]])))
    yield Classifier([*(columns[i] for i in best), discriminant], splits)
    if has_grid and (axes := [i for i in ranked if "bit" not in columns[i].column.view]):
        some = np.random.default_rng(0).choice(len(weights), _GRID_ROWS, p=weights / weights.sum())
        sample = TrainingSet(codes[axes := axes[:_GRID_COLUMNS]], inputs, weights).rows(some)
        yield Classifier([columns[i] for i in axes], *grid.cut(sample))


def _binned(features: Features, float_bits: bool) -> tuple[list[Binned], Codes]:
    """The columns that vary."""
    columns, codes = [], []
    for column in (
        *islice(features.value_columns(), _MOST_VALUES // features.size),
        *islice(features.bit_columns(float_bits), min(_MOST_BITS // features.size, 1200)),
    ):
        if len(edges := bin_edges(values := features[column])):
            columns.append(Binned(column, edges))
            codes.append(_codes(values, edges))
    return columns, np.array(codes)


def _shifts(sample: TrainingSet, inputs: int) -> Floats:
    """Each input's mean code less the overall one, in standard deviations, shrunk for noise."""
    labels, weights = sample.labels, sample.weights.astype(float)
    draws = np.bincount(labels, weights, inputs).clip(1)[:, None]
    sums = np.transpose([np.bincount(labels, weights * c, inputs) for c in sample.codes])
    spreads = np.array([c.std() for c in sample.codes]) + 1e-9
    shifts = (sums / draws - sums.sum(axis=0) / draws.sum()) / spreads
    variances = (1 / draws - 1 / draws.sum()) * _SIGNIFICANT**2
    return shifts * (1 - variances / (shifts**2 + 1e-300)).clip(0)


def _most_distant(shifts: Floats, related: Mask) -> list[int]:
    """A few inputs, in the order of the neighbouring pairs that differ most."""
    lengths, pairs = (shifts**2).sum(axis=1), np.argwhere(related)
    distances = (lengths[:, None] + lengths - 2 * shifts @ shifts.T)[related]
    order = np.argsort(-distances, kind="stable")[: _TREE_INPUTS**2]
    return list(dict.fromkeys(pairs[order].ravel().tolist()))[:_TREE_INPUTS]


def _discriminant(columns: list[Binned], codes: Codes, gap: Floats) -> tuple[Discriminant, Codes]:
    used = np.argsort(-abs(gap), kind="stable")[: np.count_nonzero(gap)]
    weights = {i: gap[i] / (codes[i].std() + 1e-9) for i in used}
    scores = sum((w * codes[i] for i, w in weights.items()), np.zeros(codes.shape[1]))
    terms, edges = [(w, columns[i]) for i, w in weights.items()], bin_edges(scores)
    return Discriminant(terms, edges), _codes(scores, edges)
