"""Price every ray against an f-divergence, with a linear oracle alone.

A column of masses (u, v) under the two inputs has the term (u + v) h(t), where t = u/(u + v) and
h(t) = phi(t, 1 - t) is convex. Between two values of t, h lies below its chord, and the chord's
term is linear in the column. So the ray that is heaviest for the chord bounds all the rays of
that cell. The cells cover every t that a ray has, which makes the result a bound wherever the
splitting stops. A cell is split at its heaviest ray, and no ray is split at twice.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from flint import fmpq

from verify.arithmetic import INF, Number, above, is_infinite
from verify.model.divergences import Vector
from verify.model.quotients import largest_quotient
from verify.privacy.cones.cone import Cone, LdpCone
from verify.privacy.cones.ray import Ray
from verify.reductions.design.objectives import Divergence

_UNIT = 1 << 256  # gains are whole numbers of 1/_UNIT, rounded up
_MOST_CELLS = 20_000


class Intervals(LdpCone):
    """The rays of eps-LDP that are high on consecutive inputs, which come in the order of t.

    They lose nothing. Write a mechanism as K(y|x) = M_y (b + (1 - b) z_xy) with 0 <= z <= 1;
    then sum_y M_y z_xy is one constant C for all x. Replace h by its tangent at each column,
    which keeps this mechanism's value and lowers no other's bound. Lay the columns end to end
    with lengths M_y, in the order of their tangents' slopes. Each x now wants the length C on
    which the tangents are highest at its own t. Their heights rise and then fall along the line,
    so that is a window, and the window moves right as t grows. Every point of the line is
    therefore high for consecutive inputs, and the total weight is as it was.
    """

    def heaviest(self, gains: Vector) -> Ray:
        best: Number = 0
        least: Number = 0
        start, high = 0, range(0)
        for end, running in enumerate(accumulate(gains), start=1):
            if running < least:
                start, least = end, running
            elif running - least > best:
                best, high = running - least, range(start, end)
        return self.ray(high)


class Priced(NamedTuple):
    excess: fmpq  # no ray's term in a cell exceeds its price by more than this
    ray: Ray
    t: fmpq | None


class _Knot(NamedTuple):
    t: fmpq
    height: fmpq


class Chords:
    def __init__(self, divergence: Divergence, cone: Cone) -> None:
        self.term, self.cone = divergence.term, cone
        self.scale = math.lcm(*(int(mass.q) for mass in (*divergence.p, *divergence.q)))
        self.p, self.q = (
            [int(mass * self.scale) for mass in masses] for masses in (divergence.p, divergence.q)
        )
        self.extremes = self._extreme(-1), self._extreme(1)

    def _position(self, ray: Ray) -> fmpq | None:
        u, v = ray.dot(self.p), ray.dot(self.q)
        return fmpq(u) / (u + v) if u + v else None

    def _extreme(self, sign: int) -> tuple[_Knot, Ray]:
        """The least or the largest t of any ray. That of the constant column is 1/2."""

        def best(level: fmpq) -> tuple[Number, Number, Ray]:
            up, down = sign * int(level.q) - int(level.p), int(level.p)
            gains = [up * p - down * q for p, q in zip(self.p, self.q, strict=True)]
            u = fmpq((ray := self.cone.heaviest(gains)).dot(self.p))
            return sign * u, u + ray.dot(self.q), ray

        level, found = largest_quotient(best, fmpq(sign, 2))
        return self._knot(sign * level), found[2] if found else Ray(len(self.p), fmpq(1))

    def _knot(self, t: fmpq) -> _Knot:
        return _Knot(t, above(self.term(t, 1 - t)))

    def cells(self, prices: Sequence[fmpq]) -> Iterator[Priced]:
        """The largest excess among these is at least that of every ray."""
        for knot, ray in self.extremes:
            if is_infinite(knot.height):
                yield Priced(INF, ray, knot.t)
                return
        costs = [int((price * (_UNIT * self.scale)).floor()) for price in prices]
        pending, worst, cells = [(self.extremes[0][0], self.extremes[1][0])], fmpq(0), 0
        while pending:
            left, right = pending.pop()
            found, cells = self._price(left, right, costs), cells + 1
            inside = found.t is not None and left.t < found.t < right.t
            if inside and found.excess > worst and cells < _MOST_CELLS:
                middle = self._knot(found.t)
                pending += [(left, middle), (middle, right)]
            else:
                worst = max(worst, found.excess)
                yield found

    def _price(self, left: _Knot, right: _Knot, costs: Sequence[int]) -> Priced:
        slope = (right.height - left.height) / (right.t - left.t) if left.t < right.t else 0
        at_zero = left.height - slope * left.t
        on_p, on_q = (int((height * _UNIT).ceil()) for height in (at_zero + slope, at_zero))
        letters = zip(self.p, self.q, costs, strict=True)
        gains = [on_p * p + on_q * q - cost for p, q, cost in letters]
        ray = self.cone.heaviest(gains)
        return Priced(ray.dot(gains) / fmpq(_UNIT * self.scale), ray, self._position(ray))
