"""Narrow all pairs of rows down to those that may have the largest eta_KL.

For rows that sum to 1, the function g of `model.smooth` is 1 - S(beta), with the convex
S(beta) = sum p q / (beta p + (1 - beta) q). By Cauchy-Schwarz S is at least (sum sqrt(p q))^2,
which one matrix product gives for all pairs. For the pairs that are left, S at any beta bounds
the coefficient from below, and the tangent there bounds it from above.

S grows with every entry and is homogeneous, so the entries' relative error is also its own.
Entries under 1e-100 are taken as 0, which moves the least S by far less than the slack.
"""

from collections.abc import Iterator

import numpy as np
from flint import fmpq

from verify.hints.newton import Bracket
from verify.model.matrices.entries import ULP, Entries, Floats, Indices, chunks
from verify.model.matrices.pair import without_repeats
from verify.model.matrices.peak import Peak, binary

_MOST_TIED = 1 << 24  # pairs times outputs
_STRIP = 256
_EDGE = 2.0**-50


class _Search:
    def __init__(self, table: Entries) -> None:
        self.table, self.floor, self.best = table, 0.0, (0, min(1, table.shape[0] - 1))
        self.floats = np.where(table.floats > 1e-100, table.floats, 0)
        self.slack = 2.02 * table.error + (table.shape[1] + 8) * ULP

    def first_bounds(self) -> Iterator[tuple[Indices, Floats]]:
        """Strips of the pairs that may still win, the most promising first."""
        if (pairs := self.table.representatives) is not None:
            yield pairs, np.ones(len(pairs))
            return
        names = self.table.distinct
        roots = np.sqrt(self.floats[names])
        for start in range(0, len(names) - 1, _STRIP):
            highs = np.triu(
                1 + self.slack - (roots[start : start + _STRIP] @ roots[start:].T) ** 2, 1
            )
            self.refine(names[start + np.array([np.unravel_index(highs.argmax(), highs.shape)])])
            rows, others = np.nonzero(highs > self.floor)
            order = np.argsort(-highs[rows, others])
            yield names[start + np.column_stack([rows, others])[order]], highs[rows, others][order]

    def refine(self, pairs: Indices) -> Floats:
        """Upper bounds, by tangents wherever the hints point. Pairs that fall behind stop early."""
        p, q = self.floats[pairs[:, 0]], self.floats[pairs[:, 1]]
        highs, active = np.ones(len(pairs)), np.arange(len(pairs))
        hint = Bracket._make(np.full(len(pairs), x) for x in Bracket(0.0))
        for _ in range(60):
            beta = np.fmin(np.fmax((1 + np.tanh(hint.odds / 2)) / 2, _EDGE), 1 - _EDGE)  # never NaN
            value, slope, doubt, bend = _at(p, q, beta)
            if value.max() - self.slack > self.floor:
                self.floor = value.max() - self.slack
                self.best = tuple(pairs[active[value.argmax()]].tolist())
            rise = np.maximum((slope + doubt) * (1 - beta), (doubt - slope) * beta)
            highs[active] = np.minimum(highs[active], value + rise + self.slack)
            if not (going := (highs[active] >= self.floor) & (rise > 4 * self.slack)).any():
                break
            hint = hint.after(slope, bend * beta * (1 - beta), np.where)
            hint = Bracket._make(x[going] for x in hint)
            p, q, active = p[going], q[going], active[going]
        return highs


def _at(p: Floats, q: Floats, beta: Floats) -> tuple[Floats, ...]:
    """g, g', a bound on the rounding in g', and -g''.

    |p - q| is at most the mixture over min(beta, 1 - beta), but the terms' sizes are summed,
    since that is far smaller.
    """
    mixed, ones = beta[:, None] * p + (1 - beta[:, None]) * q + 1e-300, np.ones(p.shape[1])
    terms, tilts = p * q / mixed, (p - q) / mixed
    slopes = terms * tilts
    doubt = np.abs(slopes) @ ones * (p.shape[1] + 16) * ULP
    return 1 - terms @ ones, slopes @ ones, doubt, 2 * np.vecdot(slopes, tilts)


def screened_peak(table: Entries, budget: int) -> tuple[Peak, Indices]:
    """An enclosure, and for a table that prefers exactness, the pairs that may reach it.

    `budget` is the pairs times outputs that are searched. The rest keep their first bound, and no
    pairs are then given. Nor are they if they are too many.
    """
    if len(table.distinct) == 1:
        return Peak(fmpq(0), fmpq(0)), np.empty((0, 2), np.intp)
    search, ceiling, room = _Search(table), 0.0, _MOST_TIED // table.shape[1]
    rivals: list[tuple[Indices, Floats]] = [(np.empty((0, 2), np.intp), np.empty(0))]
    for pairs, highs in search.first_bounds():
        for chunk in chunks(np.arange(len(pairs)), table.row_bytes):
            if highs[chunk[0]] < search.floor:
                break
            if (budget := budget - chunk.size * table.shape[1]) < 0:
                break
            highs[chunk] = np.minimum(highs[chunk], search.refine(pairs[chunk]))
        ceiling = max(ceiling, highs.max(initial=0))
        if table.prefers_exact and min(budget, room) >= 0:
            rivals.append((pairs[highs >= search.floor], highs[highs >= search.floor]))
            room -= len(rivals[-1][0])
    peak = Peak(binary(search.floor), binary(min(max(ceiling, search.floor), 1)), search.best)
    pairs, highs = map(
        np.concatenate, zip(*rivals[: 1 if min(budget, room) < 0 else None], strict=True)
    )
    return peak, without_repeats(table, pairs[highs >= search.floor])
