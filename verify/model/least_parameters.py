"""The least parameter with which a pair of distributions is concentrated or Gaussian private."""

import math
from collections.abc import Sequence
from functools import cache
from heapq import heappop, heappush
from itertools import accumulate
from typing import NamedTuple

from flint import arb

from verify.arithmetic import Interval, Number, Real, is_infinite, maximum
from verify.arithmetic.balls import ball
from verify.arithmetic.normal import probit
from verify.arithmetic.precision import working_precision
from verify.deadline import checkpoint
from verify.errors import Undecidable
from verify.model.divergences import Vector, infinity_like, kl
from verify.model.renyi import max_divergence, renyi

_BITS = 256
_WIDTH = arb(2) ** -110  # of the enclosure, against its size
_MAX_CELLS = 2_000
_ORDERS = [1 + 2 ** (k / 2) for k in range(-8, 15)]


def gaussian_shift(first: Vector, second: Vector) -> Number:
    """The least mu with P(B) <= Phi(probit(Q(B)) + mu) for every event B.

    That bound is concave in Q(B), so only the events of the highest likelihood ratios are tried.
    Their complements show that the order of the two distributions does not matter.
    """
    letters = [(p, q) for p, q in zip(first, second, strict=True) if p != 0 or q != 0]
    if any(p == 0 or q == 0 for p, q in letters):
        return infinity_like(first[0])
    letters.sort(key=lambda x: x[1] / x[0])  # none is left in a case of a proof that is empty
    ps, qs = [p for p, _ in letters], [q for _, q in letters]
    events = list(zip(_probits(ps), _probits(qs), strict=True))
    return maximum(0 * first[0], *(p - q for p, q in events))


def _probits(masses: Sequence[Number]) -> list[Number]:
    """Of each proper initial sum, from whichever side is the smaller."""
    inside, outside = accumulate(masses[:-1]), list(accumulate(masses[:0:-1]))[::-1]
    return [probit(x) if x <= y else -probit(y) for x, y in zip(inside, outside, strict=True)]


def concentration(first: Vector, second: Vector) -> Number:
    """The largest Renyi(alpha)/alpha over the orders above 1. In floats it is only a guess."""
    if is_infinite(most := max_divergence(first, second)) or most == 0:
        return most
    if isinstance(most, float):
        orders = (alpha for alpha in _ORDERS if alpha * most < 600)
        return max(kl(first, second), *(renyi(a, first, second) / a for a in orders), 0.0)
    if not all(isinstance(x, Real) or hasattr(x, "q") for x in (*first, *second)):
        raise Undecidable("the concentration of distributions with symbols for masses")
    with working_precision(_BITS):
        losses = [(p, p / q) for p, q in zip(first, second, strict=True) if p != 0]
        low, high = _enclosure([(ball(p, _BITS), ball(r, _BITS).log()) for p, r in losses])
        return Interval(low.lower().fmpq(), high.upper().fmpq())


class _Cumulants(NamedTuple):
    """k(s) = log E exp(s L) for the privacy loss L, and its first two derivatives."""

    value: arb
    mean: arb
    variance: arb


def _enclosure(losses: Sequence[tuple[arb, arb]]) -> tuple[arb, arb]:
    """Of the largest k(s)/(s (s + 1)) over s > 0, where s is the order less 1, by halving."""
    top = max(loss.upper() for _, loss in losses)
    spread = top - min(loss.lower() for _, loss in losses)

    @cache
    def at(s: arb) -> _Cumulants:
        tilted = [(p * (s * loss).exp(), loss) for p, loss in losses]
        size, first, second = (
            arb(sum(math.prod([loss] * n, start=w) for w, loss in tilted)) for n in range(3)
        )  # a power of a ball about 0 has no value
        return _Cumulants(size.log(), first / size, second / size - (first / size) * (first / size))

    def cell(low: arb, high: arb) -> tuple[arb, arb, arb]:
        """k'' changes by a factor of at most exp(spread |h|) over a step h."""
        bend = (at(low).variance * (spread * (high - low)).exp()).min(spread * spread / 4) / 2
        rising = at(high).value / high / (low + 1)  # a Renyi divergence rises with its order
        return -rising.min(_largest_quotient(at(low), bend.upper(), low, high)).upper(), low, high

    def reached(s: arb) -> arb:
        return (at(s).value / s / (s + 1)).lower()

    if not (best := at(arb(0)).mean.lower()) > 0:
        # KL is lost in the rounding. At this order even the rarest letter can outweigh the rest.
        best = reached((2 * (1 - min(p.lower() for p, _ in losses).log()) / top).mid())
    if not best > 0:
        return arb(0), top
    cells = [cell(arb(0), (top / best).upper())]  # beyond it, Dmax/alpha is less than best
    for _ in range(_MAX_CELLS):
        checkpoint()
        if -cells[0][0] <= best * (1 + _WIDTH):
            break
        _, low, high = heappop(cells)
        middle = (((low + 1) * (high + 1)).sqrt() - 1).mid()
        best = max(best, reached(middle))
        heappush(cells, cell(low, middle))
        heappush(cells, cell(middle, high))
    return best, (-cells[0][0]).max(at(arb(0)).mean)


def _largest_quotient(k: _Cumulants, bend: arb, low: arb, high: arb) -> arb:
    """Over the cell, of k's quadratic bound divided by s (s + 1): bend + a/s + b/(s + 1)."""
    a = k.value - low * (k.mean - bend * low) if low > 0 else arb(0)
    b = k.mean - 2 * bend * low - bend - a
    ends = arb.max(*(bend + (a / s if low > 0 else 0) + b / (s + 1) for s in (low, high)))
    if a >= 0 or b <= 0:  # it is monotone, or falls and then rises
        return ends
    share, root = (-a / b).sqrt(), (-a).sqrt()  # s/(s + 1) at its peak
    if share < low / (low + 1) or share > high / (high + 1):
        return ends
    peak = bend + (b.sqrt() - root) * (b.sqrt() - root)
    return peak.max(ends) if peak.is_finite() else arb(math.inf)
