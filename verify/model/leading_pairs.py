"""The pairs of rows (p, q) of a large matrix at which sum (a p + b q)_+ can be largest.

Scaled terms are rounded up to whole numbers, so NumPy bounds every pair with no further error.
A pair is left out only if its bound does not exceed an exact lower bound on the pair that looks
best, or if its columns are those of another pair in another order.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, permutations
from typing import Any

from flint import fmpq

from verify.arithmetic import Number, Real, above, below
from verify.model.divergences import Matrix

_SMALL = 4_000  # terms in all; fewer are summed in less time than NumPy takes to load
_RANGE = 2**61  # no sum of positive terms exceeds this by more than its roundings
_BITS = 70
_Range = tuple[fmpq, fmpq]


class Rows(tuple[tuple[fmpq, ...], ...]):
    """A key for a cache. Comparing rationals is quick, and hashing them is not."""

    def __hash__(self) -> int:
        return len(self)


def leading_pairs(a: Number, b: Number, matrix: Matrix) -> Sequence[tuple[int, int]]:
    """Ordered pairs of different positions, one of which has the largest sum."""
    is_large = len(matrix) > 4 and len(matrix) ** 2 * len(matrix[0]) > _SMALL
    is_exact = {type(a), type(b)} <= {int, fmpq, Real}
    if is_large and is_exact and set(map(type, chain(*matrix))) == {fmpq}:
        ranges = ((below(x, _BITS), above(x, _BITS)) for x in (a, b))
        if pairs := _screened(*ranges, Rows(map(tuple, matrix))):
            return pairs
    return list(permutations(range(len(matrix)), 2))


@lru_cache(4)
def _screened(a: _Range, b: _Range, rows: Rows) -> tuple[tuple[int, int], ...]:
    """Nothing, if an entry is no probability."""
    import numpy as np

    index: dict[tuple[int, int], int] = {}
    codes = np.array([[index.setdefault(_ratio(x), len(index)) for x in row] for row in rows])
    if not all(0 <= top <= bottom for top, bottom in index):
        return ()
    scale = fmpq(_RANGE) / (len(rows[0]) * (max(a[1], 0) + max(b[1], 0) + 1))
    firsts, seconds = (np.array(_up(x[1] * scale, index), np.int64)[codes] for x in (a, b))
    upper = np.array([np.maximum(row + seconds, 0).sum(axis=1) for row in firsts])
    np.fill_diagonal(upper, -1)
    i, j = divmod(int(upper.argmax()), len(rows))
    lower = sum(max(a[0] * p + b[0] * q, 0) for p, q in zip(rows[i], rows[j], strict=True))
    rivals = np.argwhere(upper > int((scale * lower).floor())).tolist()
    return _unlike([(i, j), *rivals], codes, len(index))


def _ratio(x: fmpq) -> tuple[int, int]:
    return int(x.p), int(x.q)


def _up(factor: fmpq, entries: dict[tuple[int, int], int]) -> list[int]:
    """At least factor times each entry. The floor keeps the sum of two within 64 bits."""
    top, bottom = _ratio(factor)
    return [max(-(-top * p // (bottom * q)), -2 * _RANGE) for p, q in entries]


def _unlike(pairs: list[Any], codes: Any, count: int) -> tuple[tuple[int, int], ...]:
    """The first of each set of pairs that differ only in the order of their columns."""
    found: dict[bytes, tuple[int, int]] = {}
    for i, j in pairs:
        columns = codes[i].astype("int64") * count + codes[j]
        columns.sort()
        found.setdefault(columns.tobytes(), (i, j))
    return tuple(found.values())
