"""The whole privacy profile delta(eps), and the trade-off curve that is its dual.

As a function of gamma = e^eps, delta is the largest of the lines P(B) - gamma Q(B), so it is
convex and piecewise linear. Between two points it lies under their chord and over their two
lines. Evaluating it where the lines cross either finds a new line or shows that there is none.
"""

import heapq
import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import ArrayLike

from verify.arithmetic import float_above
from verify.channel.measures import factored
from verify.checker.audits.factored_pairs import FactoredPairs
from verify.checker.audits.matrix_pairs import MatrixPairs
from verify.errors import InputError
from verify.model.matrices.entries import Floats
from verify.model.matrices.peak import binary
from verify.results.base import Result
from verify.results.numbers import to_python

_WORK = 1 << 35  # pairs times outputs, over all evaluations
_FEWEST, _MOST = 16, 1000  # evaluations
_SAMPLES = 201
_NEGLIGIBLE = fmpq(1, 10**10)


class _Point(NamedTuple):
    gamma: fmpq
    delta: fmpq  # from above
    p: fmpq  # the worst event's probabilities
    q: fmpq
    is_exact: bool


@dataclass(frozen=True, eq=False, repr=False)
class Profile(Result):
    """An upper bound on delta(eps), linear in e^eps between its knots and constant after them.

    It is over the true curve by at most `gap`, which is 0 if every corner was found.
    """

    knots: tuple[tuple[fmpq, fmpq], ...]
    gap: float

    @property
    def corners(self) -> tuple[tuple[Any, Any], ...]:
        """(e^eps, delta) as Fractions."""
        return to_python(self.knots)

    @cached_property
    def _floats(self) -> Floats:
        return np.array([[float_above(x) for x in knot] for knot in self.knots]).T

    def __call__(self, eps: ArrayLike) -> Any:
        if not np.all(np.asarray(eps, dtype=float) >= 0):
            raise InputError(f"eps = {eps!s:.60} is outside its domain: 0 <= eps. Change it.")
        return np.interp(np.exp(np.minimum(eps, 700.0)), *self._floats)

    @cached_property
    def eps(self) -> Floats:
        """The corners, and an even grid that runs a little past the last."""
        corners = np.log(self._floats[0])
        return np.union1d(corners, np.linspace(0, 1.1 * corners[-1] or 1, _SAMPLES))

    @cached_property
    def delta(self) -> Floats:
        return self(self.eps)

    def to_dict(self) -> dict[str, Any]:
        """The corners."""
        gammas, deltas = self._floats
        return {"eps": np.log(gammas).tolist(), "delta": deltas.tolist(), "gap": self.gap}

    def __repr__(self) -> str:
        return _columns("privacy profile, linear in e^eps between these points", self.to_dict())


@dataclass(frozen=True, eq=False, repr=False)
class Tradeoff(Result):
    """No test between neighbours with type I error alpha has type II error under this curve.

    It is the largest convex curve with that property, to within `gap`.
    """

    alpha: Floats
    beta: Floats
    gap: float

    def __call__(self, alpha: ArrayLike) -> Any:
        if not np.all((np.asarray(alpha, dtype=float) >= 0) & (np.asarray(alpha) <= 1)):
            raise InputError(f"alpha = {alpha!s:.60} must lie in [0, 1]. Change its value.")
        return np.interp(np.asarray(alpha, dtype=float), self.alpha, self.beta)

    def to_dict(self) -> dict[str, Any]:
        return {"alpha": self.alpha.tolist(), "beta": self.beta.tolist(), "gap": self.gap}

    def __repr__(self) -> str:
        return _columns("trade-off curve, linear between these points", self.to_dict())


def _columns(heading: str, document: dict[str, Any]) -> str:
    (left, xs), (right, ys), (_, gap) = document.items()
    lines = (f"  {x:<18.10g}{y:.10g}" for x, y in zip(xs, ys, strict=True))
    within = f", to within {gap:.1e}" if gap else ""
    return "\n".join([heading + within, f"  {left:<18}{right}", *lines])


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
    share = (gamma - left.gamma) / (right.gamma - left.gamma)
    chord = left.delta + share * (right.delta - left.delta)
    return chord - max(left.p - gamma * left.q, right.p - gamma * right.q), gamma


def profile(law: MatrixPairs | FactoredPairs) -> Profile:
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
    hull: list[tuple[fmpq, fmpq]] = []
    for knot in ((point.gamma, point.delta) for point in points):
        while len(hull) > 1 and _slope(hull[-2], hull[-1]) >= _slope(hull[-1], knot):
            hull.pop()
        hull.append(knot)
    while len(hull) > 1 and hull[-1][1] >= hull[-2][1]:
        hull.pop()
    return Profile(tuple(hull), float_above(gap))


def _slope(left: tuple[fmpq, fmpq], right: tuple[fmpq, fmpq]) -> fmpq:
    return (right[1] - left[1]) / (right[0] - left[0])


def tradeoff(curve: Profile) -> Tradeoff:
    """A piece 1 - beta - gamma alpha of the profile gives a corner, and the corner's mirror."""
    slopes = [*(_slope(*piece) for piece in pairwise(curve.knots)), fmpq(0)]
    corners = [
        (-s, 1 - delta + s * gamma) for s, (gamma, delta) in zip(slopes, curve.knots, strict=True)
    ]
    points = sorted({*corners, *(corner[::-1] for corner in corners), (fmpq(1), fmpq(0))})
    alpha, beta = np.array([[int(x.p) / int(x.q) for x in point] for point in points]).T
    return Tradeoff(alpha, beta, curve.gap)
