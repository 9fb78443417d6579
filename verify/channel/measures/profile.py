"""Find the privacy profile delta(eps) from its values at a few points.

As a function of gamma = e^eps, delta is the largest of the lines P(B) - gamma Q(B), so it is
convex and piecewise linear. Between two points it lies under their chord and over their two
lines. Evaluating it where the lines cross either finds a new line or shows that there is none.
"""

import heapq
import math
from itertools import pairwise, permutations
from typing import NamedTuple

import numpy as np
from flint import fmpq

from verify.arithmetic import float_above
from verify.channel.measures import factored
from verify.channel.measures.curves import Profile, lower_hull
from verify.channel.measures.envelope import exact_profile
from verify.checker.audits.factored_pairs import FactoredPairs
from verify.checker.audits.matrix_pairs import MatrixPairs
from verify.model.matrices.peak import binary

_WORK = 1 << 35  # pairs times outputs, over all evaluations
_FEWEST, _MOST = 16, 1000  # evaluations
_FEW_ROWS = 3  # every line of so few pairs is quicker to list than to search for
_NEGLIGIBLE = fmpq(1, 10**10)


class _Point(NamedTuple):
    gamma: fmpq
    delta: fmpq  # from above
    p: fmpq  # the worst event's probabilities
    q: fmpq
    is_exact: bool


def _point(law: MatrixPairs | FactoredPairs, gamma: fmpq) -> _Point:
    peak = law.excess(gamma)
    if isinstance(law, FactoredPairs):
        masses = peak.test.masses if peak.test else (fmpq(0), fmpq(0))
        p, q = masses or factored.line(law, gamma)
    elif (table := law.table).prefers_exact:
        p, q = (table.mass(i, peak.event) for i in peak.rows)
    else:
        q = binary(table.high(table.floats[peak.rows[1], peak.event], table.shape[1]).sum())
        p = binary(table.low(table.floats[peak.rows[0], peak.event], table.shape[1]).sum())
    return _Point(gamma, peak.high, p, q, peak.is_exact)


def _flat_from(law: MatrixPairs | FactoredPairs) -> fmpq:
    """Past every finite ratio, only the events with Q(B) = 0 count."""
    if isinstance(law, FactoredPairs):
        if law.ratio().high < 10**300:
            return law.ratio().high + 1
        loss = law.losses(1).loss
        return fmpq(math.ceil(2 * math.exp(min(loss.max(initial=0, where=loss < np.inf), 690))))
    table = law.table
    least = np.min(table.floats, axis=0, where=table.floats > 0, initial=1)
    return fmpq(math.ceil(2 * float((table.column_max / np.maximum(least, 1e-300)).max())) + 1)


def _work(law: MatrixPairs | FactoredPairs) -> int:
    """Of one evaluation, in pairs times outputs."""
    if isinstance(law, FactoredPairs):
        return 400 * (law.losses(1).loss.size + law.classes.mixtures.size)
    inputs, outputs = law.table.shape
    pairs = inputs**2 if law.pairs is None else 100 * len(law.pairs)
    return pairs * outputs * (50 if law.table.prefers_exact else 1)


def _crossing(left: _Point, right: _Point) -> tuple[fmpq, fmpq]:
    """The most that the chord is over both lines, and the gamma at which it is."""
    gamma = (left.p - right.p) / (left.q - right.q) if left.q != right.q else left.gamma
    gamma = min(max(gamma, left.gamma), right.gamma)
    weight = (gamma - left.gamma) / (right.gamma - left.gamma)
    chord = left.delta + weight * (right.delta - left.delta)
    return chord - max(left.p - gamma * left.q, right.p - gamma * right.q), gamma


def profile(law: MatrixPairs | FactoredPairs) -> Profile:
    if isinstance(law, MatrixPairs) and law.table.prefers_exact and law.table.shape[0] <= _FEW_ROWS:
        rows = list(map(law.table.row, range(law.table.shape[0])))
        pairs = permutations(range(len(rows)), 2) if law.pairs is None else law.pairs.tolist()
        return exact_profile((rows[i], rows[j]) for i, j in pairs)
    budget = min(max(_WORK // _work(law), _FEWEST), _MOST)
    points = [_point(law, gamma) for gamma in (fmpq(1), _flat_from(law))]
    waiting: list[tuple[fmpq, fmpq, _Point, _Point]] = []
    stretches = [(points[0], points[1])]
    while True:
        for left, right in stretches:
            gap, gamma = _crossing(left, right)
            noise = 0 if left.is_exact and right.is_exact else _NEGLIGIBLE
            if gap > noise and left.gamma < gamma < right.gamma:
                heapq.heappush(waiting, (-gap, gamma, left, right))
        if not waiting or len(points) >= budget:
            return _assembled(sorted(points), _beyond(law, max(points)))
        _, gamma, left, right = heapq.heappop(waiting)
        points.append(middle := _point(law, gamma))
        stretches = [(left, middle), (middle, right)]


def _beyond(law: MatrixPairs | FactoredPairs, last: _Point) -> fmpq:
    """How far delta may still fall after the last point, where losses outgrow floats."""
    if isinstance(law, MatrixPairs) or last.gamma < 10**299:
        return fmpq(0)
    return last.delta - binary(law.bounds(1e300, -1).max())


def _assembled(points: list[_Point], beyond: fmpq) -> Profile:
    ends = (point.delta - point.p + point.gamma * point.q for point in points)
    gap = max(beyond, *ends, *(_crossing(*stretch)[0] for stretch in pairwise(points)))
    return Profile(tuple(lower_hull(point[:2] for point in points)), float_above(gap))
