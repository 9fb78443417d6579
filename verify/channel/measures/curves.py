"""The privacy profile delta(eps), and the trade-off curve that is its dual."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import ArrayLike

from verify.arithmetic import float_above
from verify.errors import InputError
from verify.model.matrices.entries import Floats
from verify.results.displayed import Result
from verify.results.numbers import to_python

_SAMPLES = 201


class EventLine(NamedTuple):
    """What one event B shows: P(B) - gamma Q(B)."""

    q: fmpq
    p: fmpq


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

    def line_after(self, gamma: fmpq) -> EventLine:
        """The piece that starts at or runs through gamma >= 1."""
        i = bisect_right(self.knots, gamma, key=lambda knot: knot[0])
        start, delta = self.knots[i - 1]
        q = -slope(self.knots[i - 1], self.knots[i]) if i < len(self.knots) else fmpq(0)
        return EventLine(q, delta + q * start)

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


def slope(left: tuple[fmpq, fmpq], right: tuple[fmpq, fmpq]) -> fmpq:
    return (right[1] - left[1]) / (right[0] - left[0])


def lower_hull(points: Iterable[tuple[fmpq, fmpq]]) -> list[tuple[fmpq, fmpq]]:
    """The corners of the largest convex function under the points, up to its least value."""
    hull: list[tuple[fmpq, fmpq]] = []
    for point in sorted(points):
        if not hull or point[1] < hull[-1][1]:
            while len(hull) > 1 and slope(hull[-2], hull[-1]) >= slope(hull[-1], point):
                hull.pop()
            hull.append(point)
    return hull


def tradeoff(curve: Profile) -> Tradeoff:
    """A piece 1 - beta - gamma alpha of the profile gives a corner, and the corner's mirror."""
    lines = (curve.line_after(gamma) for gamma, _ in curve.knots)
    corners = [(line.q, 1 - line.p) for line in lines]
    points = sorted({*corners, *(corner[::-1] for corner in corners), (fmpq(1), fmpq(0))})
    alpha, beta = np.array([[int(x.p) / int(x.q) for x in point] for point in points]).T
    return Tradeoff(alpha, beta, curve.gap)
