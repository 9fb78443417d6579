"""Enclose the loss of every product of a factored law, by the best method that is affordable."""

from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from math import prod

import numpy as np

from verify.checker.audits.classes import PairClasses
from verify.checker.audits.lattice import convolved
from verify.checker.audits.losses import Atoms, Losses, atoms_of, end_to_end, summed
from verify.model.factors import count_types
from verify.model.matrices.entries import Floats, Indices

_ATOMS = 1 << 24  # over all products
_MOST_ATOMS = 1 << 18  # of one product
_MOST_TYPES = 1 << 14  # of one repeated factor
_LATTICE_WORK = 1 << 28  # atoms of the factors, times cells
_FOLLOWED = 1 << 12  # products; the others are bounded by their largest loss


class ProductLosses:
    def __init__(self, classes: PairClasses) -> None:
        self.products, self.factors = classes.products, classes.factors
        self._atoms = [atoms_of(letters, 1) for letters in self.factors]

    def largest(self, side: int) -> Floats:
        """Each product's largest loss, from below (-1) or above (1)."""
        tops = np.array([atoms.loss[:1] for atoms in self._atoms])
        columns = [Atoms(tops[column], np.ones((len(column), 1))) for column in self.products.T]
        return summed(columns, side).loss[:, 0]

    def enclosed(self, side: int, effort: int = 1) -> Losses:
        size = max(map(len, self.factors))
        if size ** self.products.shape[1] <= min(_ATOMS // len(self.products), 256):
            return end_to_end([self._all_at_once(size, side)], side)
        tops = self.largest(1)
        parts = [Atoms(top, np.full(1, side > 0, float)) for top in tops[:, None]]
        followed = np.argsort(-tops)[:_FOLLOWED]
        repeated = cache(lambda factor, n: atoms_of(self.factors[factor], n))
        one = partial(
            self._one,
            repeated,
            side,
            effort / max(int(self.products[followed].any(axis=1).sum()), 1),
        )
        for i in followed:
            parts[i] = one(self.products[i])
        return end_to_end(parts, side)

    def _all_at_once(self, size: int, side: int) -> Atoms:
        padded = np.array([np.pad(x, [(0, 0), (0, size - len(x.loss))]) for x in self._atoms])
        return summed([Atoms(padded[f, 0], padded[f, 1]) for f in self.products.T], side)

    def _one(
        self, repeated: Callable[[int, int], Atoms], side: int, effort: float, product: Indices
    ) -> Atoms:
        parts: list[Atoms] = []
        for factor, n in Counter(product.tolist()).items():
            is_merged = n > 1 and count_types(self.factors[factor], n) <= _MOST_TYPES
            parts += [repeated(factor, n)] if is_merged else [self._atoms[factor]] * n
        sizes, most = (
            [len(part.loss) for part in parts],
            _MOST_ATOMS * min(64 * effort, max(effort / 4, 1)),
        )
        if prod(sizes) <= most:
            return summed(parts, side)
        enough = max(2048 * len(parts) ** 0.5, 1 << 14) * max(effort, 1)  # for about four digits
        points = min(effort * _LATTICE_WORK / sum(sizes), most / 2, enough)
        return convolved(parts, max(int(points), 256), side)
