"""The pair of rows (p, q) of a given matrix at which sum (a p + b q)_+ is largest.

Rows sum to 1, so the sum is the same for all pairs unless a and b differ in sign. Changing both
signs only adds a constant, so the best pair is that of E_gamma(p || q) for gamma = -b / a, which
below 1 is that of E_{1/gamma}(q || p). A large matrix is left to the screen in `matrices`.
"""

from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, permutations
from math import lcm
from typing import TYPE_CHECKING

from flint import fmpq

from verify.arithmetic import Number, Real, to_text
from verify.errors import Undecidable
from verify.model.divergences import Matrix

if TYPE_CHECKING:
    from verify.model.matrices.entries import Entries

_SMALL = 500  # terms in all; fewer are summed in less time than the screen takes


class _Rows(tuple[tuple[fmpq, ...], ...]):
    """A key for a cache. Comparing rationals is quick, and hashing them is not."""

    def __hash__(self) -> int:
        return len(self)


def entries_of(matrix: Matrix) -> "Entries | None":
    """None unless the matrix is rational and stochastic. Recent ones are remembered."""
    return _entries(_Rows(map(tuple, matrix))) if set(map(type, chain(*matrix))) == {fmpq} else None


@lru_cache(2)
def _entries(rows: _Rows) -> "Entries | None":
    from verify.model.matrices.entries import Entries

    weights = []
    for row in rows:
        ratios = [(int(x.p), int(x.q)) for x in row]
        scale = lcm(*{bottom for _, bottom in ratios})
        weights.append([top * (scale // bottom) for top, bottom in ratios])
        if sum(weights[-1]) != scale or min(weights[-1]) < 0:
            return None
    return Entries(weights)


def leading_pairs(a: Number, b: Number, matrix: Matrix) -> Iterable[tuple[int, int]]:
    """Ordered pairs of different positions, one of which has the largest sum."""
    is_large = len(matrix) > 4 and len(matrix) ** 2 * len(matrix[0]) > _SMALL
    is_exact = {type(a), type(b)} <= {int, fmpq, Real}
    if not (is_large and is_exact and (entries := entries_of(matrix))):
        return permutations(range(len(matrix)), 2)
    if a * b >= 0:
        return [(0, 1)]
    gamma = fmpq(-1) * b / a
    pair = _leading(entries, _Order(gamma if gamma >= 1 else 1 / gamma))
    return [pair if gamma >= 1 else pair[::-1]]


class _Order(str):
    """An exact gamma, which a cache compares by its formula."""

    value: Number

    def __new__(cls, gamma: Number) -> "_Order":
        order = super().__new__(cls, to_text(gamma))
        order.value = gamma
        return order


@lru_cache(4)
def _leading(entries: "Entries", gamma: _Order) -> tuple[int, int]:
    from verify.model.matrices.hockey_stick import PairSearch

    for patient in (False, True):
        if (peak := PairSearch(entries, patient=patient).largest(gamma.value)).is_exact:
            return peak.rows[0], peak.rows[1]
    raise Undecidable("a mechanism with too many pairs of rows that are nearly tied")
