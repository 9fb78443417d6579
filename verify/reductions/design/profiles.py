"""Price every ray of (eps, c)-PML against the mutual information, up to a knapsack's rounding.

The rays of one *profile* have the same entries in different orders. A ray s of mass y = P . s has
the term sum P s log s - y log y. On [low, 1], s log s <= -drop (1 - s), its chord. For any slope,
(drop - slope) y - y log y <= exp(drop - slope - 1). So the ray's excess is at most
(slope P - prices) . s + exp(drop - slope - 1) - drop, which sorting maximises over the profile.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from flint import fmpq

from verify.arithmetic import above, below, exp, log
from verify.privacy.cones.cone import Cone

_SLOPES = 128
_BITS = 80
_LEAST_MASS = fmpq(1, 10**6)


class RayLevels(NamedTuple):
    """`size` entries are 1, the next is low + extra, and the others are `low`."""

    size: int
    low: fmpq
    extra: fmpq
    drop: fmpq


def profiles(cone: Cone) -> Iterator[RayLevels]:
    c, zero = cone.weights[0], fmpq(0)
    for size in range(cone.inputs):
        low = cone.lowest(range(size))
        yield RayLevels(size, low, zero, below(-low * log(low) / (1 - low), _BITS) if low else zero)
        if 0 < cone.b - size * c < c and size < cone.inputs - 1:
            yield RayLevels(size, zero, cone.b / c - size, zero)


def slopes(prior: Sequence[fmpq], cone: Cone) -> list[fmpq]:
    """Evenly spread over those at which some ray's bound is sharp."""
    drops = [profile.drop for profile in profiles(cone)]
    least = max(cone.heaviest([-p for p in prior]).dot(prior), _LEAST_MASS)
    first, last = min(drops) - 1, max(drops) - 1 - below(log(least), _BITS)
    return [first + (last - first) * i / _SLOPES for i in range(_SLOPES + 1)]


def profile_excess(prior: Sequence[fmpq], cone: Cone, prices: Sequence[fmpq]) -> fmpq:
    """A number that no ray's term exceeds its price by. Needs b < 1."""
    kinds = [(profile, above(exp(profile.drop - 1), _BITS)) for profile in profiles(cone)]
    by_slope = (_bounds(kinds, prior, prices, slope) for slope in slopes(prior, cone))
    return max(-sum(prices), *map(min, zip(*by_slope, strict=True)))  # the first is for all ones


def _bounds(
    kinds: list[tuple[RayLevels, fmpq]], prior: Sequence[fmpq], prices: Sequence[fmpq], slope: fmpq
) -> list[fmpq]:
    gains = sorted(
        (slope * p - price for p, price in zip(prior, prices, strict=True)), reverse=True
    )
    sums, fall = [0, *accumulate(gains)], above(exp(-slope), _BITS)
    return [
        sums[size] + low * (sums[-1] - sums[size]) + extra * gains[size] + height * fall - drop
        for (size, low, extra, drop), height in kinds
    ]
