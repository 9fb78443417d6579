"""Check that a weighted sum of terms is at most u p + v q, on every letter within a support.

By homogeneity the letters are (z, 1) and (1, z), for z up to 1. That range is cut into cells. On
a cell, a convex summand lies below its chord and a concave one below its tangent at either end.
Their sum is then linear, so the two ends decide. The powers count as one summand where the sign
of their total curvature is certain, which makes the bound exact at a letter where the sum touches
0. A cell that fails is halved.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from math import prod
from typing import NamedTuple

from flint import arb, fmpq

from verify.arithmetic import Number
from verify.deadline import checkpoint
from verify.reductions.pair_problem.terms import Hinge, Power, Term, Weighted, ball

MAX_CELLS = 5_000
_NEAREST = -(2**120)  # the logarithm of the least z above 0 at which a cell may end
_ZERO, _ONE = arb(0), arb(1)


class Inequality(NamedTuple):
    terms: Weighted
    u: Number
    v: Number
    support: tuple[Number, Number]  # the least p/q and the least q/p, each at most 1

    def failure(self, log_ratios: Iterable[arb]) -> arb | None:
        """None if it holds. Otherwise log(p/q) near a letter at which it was not shown.

        The first cells end at the kinks, and at the given letters.
        """
        hinges = (term.slopes for _, term in self.terms if isinstance(term, Hinge))
        cuts = [*log_ratios, *((-b / a).log() for a, b in hinges if a * b < 0)]
        for side, least in zip((1, -1), self.support, strict=True):
            start = ball(least).lower().max(_ZERO)
            inner = sorted(z for t in cuts if start < (z := (side * t).exp().mid()) < 1)
            if (z := _Half(self, side).failure([start, *inner, _ONE])) is not None:
                return side * z.log()
        return None


class _Curvature(NamedTuple):
    """scale z^exponent, times powers (a z + b)^e that stay away from 0."""

    scale: arb
    exponent: Number
    factors: Sequence[tuple[arb, arb, arb]]


class _Half:
    def __init__(self, inequality: Inequality, side: int) -> None:
        used = [(weight, term) for weight, term in inequality.terms if weight != 0]
        self.terms = [(ball(w), t, bool(w > 0), isinstance(t, Power)) for w, t in used]
        self.side, self.line = side, (ball(inequality.u), ball(inequality.v))[::side]
        self.curvatures = [self._curvature(w, t) for w, t in used if isinstance(t, Power)]
        self.jets, self.sizes = cache(self._jets), cache(self._sizes)

    def _curvature(self, weight: Number, term: Power) -> _Curvature:
        scale, powers = term.curvature()
        slopes = [(w if self.side > 0 else 1 - w, e) for w, e in powers]
        factors = [(ball(a), ball(1 - a), ball(e)) for a, e in slopes if a != 0 and a != 1]
        return _Curvature(ball(weight * scale), sum(e for a, e in slopes if a == 1), factors)

    def failure(self, ends: Sequence[arb]) -> arb | None:
        cells = list(pairwise(ends))
        for _ in range(MAX_CELLS):
            checkpoint()
            if not cells:
                return None
            low, high = cells.pop()
            if self._holds(low, high):
                continue
            middle = ((low * high).sqrt() if low > 0 else high * high / 4).mid()
            if not (low < middle < high and middle.log() > _NEAREST and self._value(middle) < 0):
                return middle
            cells += [(low, middle), (middle, high)]
        return high

    def _jets(self, z: arb) -> list[tuple[arb, arb]]:
        """Each weighted term's value, and its slope in z."""
        jets = ((w, self._jet(term, z)) for w, term, _, _ in self.terms)
        return [(w * jet[0], w * jet[self.side]) for w, jet in jets]

    def _jet(self, term: Term, z: arb) -> tuple[arb, ...]:
        if z > 0:
            return term.jet(*(z, _ONE)[:: self.side])
        return ball(term(*(fmpq(0), fmpq(1))[:: self.side])), arb.nan()

    def _value(self, z: arb) -> arb:
        return sum(value for value, _ in self.jets(z)) - self.line[0] * z - self.line[1]

    def _holds(self, low: arb, high: arb) -> bool:
        bend = self._bend(low, high)
        convex = [bend > 0 if is_power and bend else up for _, _, up, is_power in self.terms]

        def above(anchor: arb, z: arb) -> arb:
            found = -self.line[0] * z - self.line[1]
            for is_convex, (value, slope), (end, _) in zip(
                convex, self.jets(anchor), self.jets(z), strict=True
            ):
                found += end if is_convex or z is anchor else value + slope * (z - anchor)
            return found

        anchors = (high, low) if low > 0 else (high,)
        return any(above(anchor, low) <= 0 and above(anchor, high) <= 0 for anchor in anchors)

    def _sizes(self, z: arb) -> list[tuple[arb, list[arb]]]:
        """z^exponent for each curvature, and the values of its other factors."""
        return [
            (z ** ball(exponent) if z > 0 else arb.nan(), [(a * z + b) ** e for a, b, e in factors])
            for _, exponent, factors in self.curvatures
        ]

    def _bend(self, low: arb, high: arb) -> int:
        """-1 if the sum of the powers is concave on the cell, 1 if it is convex, and otherwise 0.

        Their second derivatives are divided by the power of z in the largest, and then every
        factor is monotone.
        """
        if not (curvatures := self.curvatures):
            return 0
        at_low, at_high = self.sizes(low), self.sizes(high)
        sizes = [
            abs(c.scale * size).mid() for c, (size, _) in zip(curvatures, at_high, strict=True)
        ]
        main = sizes.index(max(sizes))
        least = most = _ZERO
        for (scale, exponent, _), left, right in zip(curvatures, at_low, at_high, strict=True):
            if exponent == curvatures[main].exponent:
                ends = [_ONE, _ONE]
            elif low > 0:
                ends = [left[0] / at_low[main][0], right[0] / at_high[main][0]]
            elif exponent > curvatures[main].exponent:
                ends = [_ZERO, right[0] / at_high[main][0]]
            else:
                return 0
            smallest, largest = arb.min(*ends), arb.max(*ends)
            for factor in zip(left[1], right[1], strict=True):
                smallest, largest = smallest * arb.min(*factor), largest * arb.max(*factor)
            least += arb.min(scale * smallest, scale * largest)
            most += arb.max(scale * smallest, scale * largest)
        return -1 if most <= 0 else 1 if least >= 0 else self._bend_by_mean_value(low, high)

    def _bend_by_mean_value(self, low: arb, high: arb) -> int:
        """The same where curvatures nearly cancel: c(z) = c(high) + c'(t) (z - high), t inside."""
        if not 4 * low > 3 * high:
            return 0
        cell, at_high, slope = low.union(high), _ZERO, _ZERO
        for (scale, exponent, factors), (size, others) in zip(
            self.curvatures, self.sizes(high), strict=True
        ):
            at_high += prod(others, start=scale * size)
            bases = [(_ONE, cell, ball(exponent)), *((a, a * cell + b, e) for a, b, e in factors)]
            slope += prod((x**e for _, x, e in bases), start=scale) * sum(
                e * a / x for a, x, e in bases
            )
        ends = at_high, at_high + slope * (low - high)
        return -1 if all(x <= 0 for x in ends) else 1 if all(x >= 0 for x in ends) else 0
