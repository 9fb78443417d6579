"""Gauss-Jordan elimination over rational functions, which FLINT's matrices do not offer."""

from collections.abc import Sequence
from typing import Any


def solve(matrix: Sequence[Sequence[Any]], right: Sequence[Any]) -> list[Any] | None:
    rows = [[*row, value] for row, value in zip(matrix, right, strict=True)]
    for k in range(len(rows)):
        pivot = next((i for i in range(k, len(rows)) if not rows[i][k].is_zero()), None)
        if pivot is None:
            return None
        rows[k], rows[pivot] = rows[pivot], rows[k]
        scale, later = rows[k][k] ** -1, slice(k + 1, None)  # no earlier column is read again
        rows[k][later] = [entry * scale for entry in rows[k][later]]
        for i, row in enumerate(rows):
            if i != k and not (factor := -row[k]).is_zero():
                pairs = zip(row[later], rows[k][later], strict=True)
                row[later] = [x + factor * y for x, y in pairs]
    return [row[-1] for row in rows]
