"""Upper bounds in floats on a divergence from each row to each other, which rule most pairs out.

The rows have up to 2^18 entries, each at least LEAST and known to one ULP. Every sum is of positive
terms, and no order is above 2^13, so the roundings of one bound come to less than 1e-9 of a sum.
Each bound allows ten times that. Only IEEE arithmetic and square roots are relied on.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
from flint import arb

from verify.arithmetic.precision import working_precision
from verify.arithmetic.real import BALL_OPERATIONS
from verify.deadline import checkpoint
from verify.model.matrices.entries import Floats
from verify.model.matrices.information import logarithms

LEAST, MOST_OUTPUTS = 1e-100, 1 << 18
_ROOM = 1e-8
_FLOOR = 1e-150  # a smaller power is raised to this, so that no product underflows
_ROOTS, _OCTAVES = 5, 13  # there are 2^_ROOTS orders in each octave
_REACH, _STEPS = 9, 512  # of the table of Phi, and its steps in one unit


def max_divergence(rows: Floats) -> Floats:
    return logarithms(np.array([(row / rows).max(axis=1) for row in rows])) + _ROOM


def chi_square(rows: Floats) -> Floats:
    return (rows * rows) @ (1 / rows).T * (1 + _ROOM) - 1


def hellinger(rows: Floats) -> Floats:
    return 2 - 2 * np.sqrt(rows) @ np.sqrt(rows).T + _ROOM


def renyi(rows: Floats, alpha: float) -> Floats:
    """It rises with its order, up to the max divergence."""
    for order, first, second in _powers(rows):
        if alpha <= order:
            return np.nan_to_num(_renyi(order, first, second), nan=np.inf, posinf=np.inf)
    return max_divergence(rows)


def concentration(rows: Floats) -> Floats:
    """Between two orders, it is at most the later one's divergence over the earlier order."""
    most, found, earlier = max_divergence(rows), np.zeros((len(rows),) * 2), 1.0
    for order, first, second in _powers(rows):
        found = np.maximum(found, np.fmin(_renyi(order, first, second), most) / earlier)
        if most.max() / (earlier := order) < found.max() / 2:
            break
    return np.maximum(found, most / earlier)


def _powers(rows: Floats) -> Iterator[tuple[float, Floats, Floats]]:
    """Orders 1 + s, with p (p/c)^s and (c/q)^s, where c is the largest entry of the column."""
    down = rows / rows.max(axis=0)
    for _ in range(_ROOTS):
        down = np.sqrt(down)
    up, first, second = 1 / down, rows, np.ones_like(rows)
    for octave in range(_OCTAVES):
        for step in range(1, 2**_ROOTS + 1):
            checkpoint()
            first, second = np.maximum(first * down, _FLOOR), second * up
            yield 2**octave * (1 + step / 2**_ROOTS), first, second
        down, up = np.maximum(down * down, _FLOOR), up * up


def _renyi(order: float, first: Floats, second: Floats) -> Floats:
    """NaN where a power has overflowed."""
    return (logarithms(first @ second.T) + _ROOM) / (order - 1)


def _corners(rows: Floats) -> Iterator[tuple[Floats, Floats, Floats]]:
    """For each row P and every row Q: P(B), Q(B) and the last ratio p/q, for the best events B.

    Sorting by rounded ratios is right for a Q that is off by a few ULP. So with P(B) raised and
    Q(B) lowered, every event lies under the concave polygon that has these corners.
    """
    for row in rows:
        checkpoint()
        order = np.argsort(rows / row, axis=1)
        ps, qs = row[order], np.take_along_axis(rows, order, axis=1)
        yield ps.cumsum(axis=1) * (1 + _ROOM), qs.cumsum(axis=1) * (1 - _ROOM), ps / qs


def smooth_max_divergence(rows: Floats, delta: float) -> Floats:
    ratios = [((ps - delta * (1 - _ROOM)) / qs).max(axis=1) for ps, qs, _ in _corners(rows)]
    return logarithms(np.array(ratios)) + _ROOM


def gaussian_shift(rows: Floats) -> Floats:
    """By symmetry, an event with Q(B) > 1/2 counts as its complement for the swapped rows.

    The Gaussian curve is concave, so it is enough that it passes above the polygon's corners up to
    1/2, and above the polygon at 1/2, which is under the line of each edge.
    """
    zs, lows, highs = _normal_table()
    found = np.empty((len(rows),) * 2)
    for x, (ps, qs, slopes) in enumerate(_corners(rows)):
        middle = (ps + slopes * (0.5 - qs)).min(axis=1) * (1 + _ROOM)
        shifts, early = np.zeros(rows.shape), qs <= 0.5
        shifts[early] = zs[lows.searchsorted(ps[early])] - zs[highs.searchsorted(qs[early]) - 1]
        found[x] = np.maximum(shifts.max(axis=1), zs[lows.searchsorted(middle)])
    return np.maximum(found, found.T)


@cache
def _normal_table() -> tuple[Floats, Floats, Floats]:
    """Points z, and floats below and above Phi(z) that rise with it. The ends are infinite."""
    zs = np.arange(-_REACH * _STEPS, 5 * _STEPS) / _STEPS
    with working_precision(80):
        masses = np.array([float(BALL_OPERATIONS["Phi"](arb(z))) for z in zs.tolist()])
    lows, highs = (np.r_[0, masses * (1 + sign * 1e-15), np.inf] for sign in (-1, 1))
    return np.r_[-np.inf, zs, np.inf], lows, highs
