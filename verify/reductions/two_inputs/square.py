"""Bound a difference of convex functions of (p, q) on the unit square, by branch and bound.

On a cell, the concave part lies below any of its tangent planes. The convex part plus that
plane is convex, so it is largest at a corner. The cell with the highest bound is cut in four, until
that bound meets a value that was seen or the work is spent. Either way it bounds the whole square.
"""

from collections.abc import Sequence
from functools import cache
from heapq import heappop, heappush
from itertools import count, product
from math import inf, nextafter
from typing import NamedTuple

from flint import arb

from verify.arithmetic import INF, Number
from verify.arithmetic.binary import exactly
from verify.arithmetic.precision import working_precision
from verify.deadline import checkpoint
from verify.reductions.pair_problem.terms import Term, ball

MAX_WORK = 300_000  # evaluations of a summand
_BITS, _GAP = 64, 2e-15
_LEAST_RADIUS = 2.0**-48  # so that floats hold every corner exactly
_Points = Sequence[tuple[float, float]]


class SquareTerm(NamedTuple):
    """weight * term(x, y), for x = share p + (1 - share)(1 - p), and y the same of q."""

    weight: Number
    term: Term
    share: Number


class _Function:
    def __init__(self, summands: Sequence[SquareTerm]) -> None:
        self.size, self.convex = len(summands), cache(self._convex)
        self.rising, self.falling = (
            [(ball(w), t, ball(1 - s), ball(2 * s - 1)) for w, t, s in summands if (w > 0) == up]
            for up in (True, False)
        )

    def _convex(self, p: float, q: float) -> arb:
        found = arb(0)
        for weight, term, start, slope in self.rising:
            x, y = start + slope * p, start + slope * q
            is_edge = not (x > 0 and y > 0) and x.is_exact() and y.is_exact()
            found += weight * (ball(term(x.fmpq(), y.fmpq())) if is_edge else term.jet(x, y)[0])
        return found

    def _tangent(self, p: float, q: float) -> tuple[arb, arb, arb]:
        """Of the concave part: its value, and its slopes in p and in q."""
        value = in_p = in_q = arb(0)
        for weight, term, start, slope in self.falling:
            jet, scale = term.jet(start + slope * p, start + slope * q), weight * slope
            value, in_p, in_q = (
                value + weight * jet[0],
                in_p + scale * jet[1],
                in_q + scale * jet[2],
            )
        return value, in_p, in_q

    def on_cell(self, p: float, q: float, radius: float) -> tuple[float, arb]:
        """An upper bound, and the concave part at the centre."""
        corners = list(product((p - radius, p + radius), (q - radius, q + radius)))
        upper, concave = self._by_tangent(p, q, corners)
        if min(p, q, 1 - p, 1 - q) == radius and abs(p - q) > 2 * radius:  # steep at the edge
            nearest = min(corners, key=lambda corner: abs(corner[0] - corner[1]))
            upper = min(upper, self._by_tangent(*nearest, corners)[0])
        return upper, concave

    def _by_tangent(self, p: float, q: float, corners: _Points) -> tuple[float, arb]:
        value, in_p, in_q = self._tangent(p, q)
        rest = (self.convex(u, v) + in_p * (u - p) + in_q * (v - q) for u, v in corners)
        return max(_float_above(value + x) for x in rest), value


def _float_above(x: arb) -> float:
    return nextafter(float(x.upper()), inf) if x.is_finite() else inf


def largest(functions: Sequence[Sequence[SquareTerm]]) -> Number:
    """At least each of the sums, everywhere on the square."""
    cells: list[tuple[float, int, _Function, arb, float, float, float]] = []
    order, seen, work = count(), -inf, 0

    def add(function: _Function, *cell: float) -> None:
        p, q, radius = cell
        upper, concave = function.on_cell(p, q, radius)
        heappush(cells, (-upper, next(order), function, concave, p, q, radius))

    with working_precision(_BITS):
        for summands in functions:
            add(_Function(summands), 0.5, 0.5, 0.5)
        while seen + _GAP < -cells[0][0] < inf and work < MAX_WORK and cells[0][6] > _LEAST_RADIUS:
            checkpoint()
            *_, function, concave, p, q, radius = heappop(cells)
            seen = max(seen, float(function.convex(p, q) + concave))
            work += 4 * function.size
            for u, v in product((-radius / 2, radius / 2), repeat=2):
                add(function, p + u, q + v, radius / 2)
    return INF if cells[0][0] == -inf else -exactly(cells[0][0])
