"""Ways to sort outputs into cells: each by itself, or by a few of the numbers in it.

Long vectors and real numbers hardly ever repeat, so only coarser cells can show their leaks.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeAlias

import numpy as np

from verify.auditing.samplers.blackbox.tally import Counts, Floats, Mask, Tally
from verify.auditing.samplers.outputs import Key, leaves, shown

_MANY = 200  # outputs, from which on their parts are looked at
_WIDTH = 128  # numbers of an output that are looked at
_QUANTILES = [0.002, 0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98, 0.998]
_MOST_CELLS = 2_000
_REAL = (int, float)


@dataclass(frozen=True)
class Whole:
    """Each output is a cell."""

    def counts(self, tally: Tally, inputs: Sequence[int] | Counts) -> Counts:
        return tally.counts[inputs]

    def describe(self, tally: Tally, cells: Mask) -> list[str]:
        return [shown(key) for key, inside in zip(tally.columns, cells, strict=False) if inside]


class Parts:
    """The numbers in each output, each as the index of the range that it falls in.

    The ranges are fixed once, on the first outputs, and before any bet uses them.
    """

    def __init__(self) -> None:
        self.edges: list[Floats] = []
        self._ranges = np.zeros((0, 0), np.int8)

    def ranges(self, tally: Tally) -> np.ndarray[tuple[int, ...], np.dtype[np.int8]]:
        if keys := list(islice(tally.columns, len(self._ranges), None)):
            numbers = _numbers(keys, len(self.edges))
            if not self.edges:
                self.edges = [np.unique(_quantiles(column)) for column in numbers.T]
            found = np.column_stack(list(map(np.searchsorted, self.edges, numbers.T)))
            self._ranges = np.vstack([self._ranges.reshape(-1, len(self.edges)), found], dtype="i1")
        return self._ranges

    def views(self, tally: Tally, related: Mask) -> Iterator[tuple[tuple[int, int], "Coarse"]]:
        """For the pair that differs most, its most telling 1, 2, 4 and 8 numbers."""
        if len(tally.columns) < _MANY or tally.counts.size > 50 * tally.draws.sum():
            return
        ranges = self.ranges(tally)
        sums = [row[row > 0] @ ranges[row > 0] for row in tally.counts]
        means = np.array(sums) / tally.draws[:, None]
        means /= ranges[:2000].std(axis=0) + 1e-9
        lengths = (means * means).sum(axis=1)
        apart = np.where(related, lengths[:, None] + lengths - 2 * means @ means.T, -1)
        x, y = map(int, np.unravel_index(apart.argmax(), apart.shape))
        order = np.argsort(-abs(means[x] - means[y])).tolist()
        for places in dict.fromkeys(tuple(sorted(order[:size])) for size in (1, 2, 4, 8)):
            if np.prod((view := Coarse(self, places)).shape) <= _MOST_CELLS:
                yield from ((pair, view) for pair in ((x, y), (y, x)) if related[pair])


def _quantiles(column: Floats) -> Floats:
    """Edges between ranges. Few distinct values get a range each."""
    distinct = np.unique(column)
    few = len(distinct) <= len(_QUANTILES)
    return distinct[:-1] if few else np.quantile(column, _QUANTILES, method="lower")


def _numbers(keys: Sequence[Key], width: int) -> Floats:
    """One row for each output. Whatever is missing or is not a number counts as 0."""
    rows = [leaves(key)[: width or _WIDTH] for key in keys]
    numbers = np.zeros((len(rows), width or max(1, *map(len, rows))))
    for i, row in enumerate(rows):
        numbers[i, : len(row)] = [
            x if isinstance(x, _REAL) and -1e300 < x < 1e300 else 0 for x in row
        ]
    return numbers


@dataclass(frozen=True)
class Coarse:
    """A cell is one range for each of a few of the output's numbers."""

    parts: Parts
    places: tuple[int, ...]

    @property
    def shape(self) -> list[int]:
        return [len(self.parts.edges[place]) + 1 for place in self.places]

    def counts(self, tally: Tally, inputs: Sequence[int] | Counts) -> Counts:
        cells = np.ravel_multi_index(tuple(self.parts.ranges(tally)[:, self.places].T), self.shape)
        size = int(np.prod(self.shape))
        return np.array([np.bincount(cells, row, size) for row in tally.counts[inputs]], np.int64)

    def describe(self, tally: Tally, cells: Mask) -> list[str]:
        chosen = np.argwhere(cells.reshape(self.shape))
        return [" and ".join(map(self._range_text, self.places, cell)) for cell in chosen]

    def _range_text(self, place: int, index: int) -> str:
        edges = self.parts.edges[place]
        name = f"y[{place}]" if len(self.parts.edges) > 1 else "y"
        if index == len(edges):
            return f"{name} > {edges[-1]:.6g}" if index else f"any {name}"
        return (f"{edges[index - 1]:.6g} < " if index else "") + f"{name} <= {edges[index]:.6g}"


View: TypeAlias = Whole | Coarse
