"""Privacy classes that ask each column of the mechanism to lie in a cone.

The condition is max s <= a floor(s), with floor(s) = weights . s + rest min s and the weights and
the rest summing to 1. With b = 1/a, a column divided by its largest entry lies in the polytope
{0 <= s <= 1, floor(s) >= b}, whose vertices are the *rays*. So each column is a sum of rays whose
weights add up to its largest entry. The code runs on rationals, and on floats for the solvers.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, combinations
from typing import NamedTuple

from verify.arithmetic import Number
from verify.model.divergences import Vector


class Ray(NamedTuple):
    """A column that is 1 on `high` and `low` elsewhere, but for one entry raised by `extra`."""

    low: Number
    high: Sequence[int]
    extra: Number = 0
    at: int = 0

    def dot(self, vector: Vector) -> Number:
        on_high = sum(map(vector.__getitem__, self.high))
        return self.low * (sum(vector) - on_high) + on_high + self.extra * vector[self.at]

    def column(self, inputs: int) -> list[Number]:
        entries, one = [self.low] * inputs, self.low * 0 + 1
        for x in self.high:
            entries[x] = one
        entries[self.at] += self.extra
        return entries


def subsets(inputs: int) -> Iterator[tuple[int, ...]]:
    for size in range(inputs + 1):
        yield from combinations(range(inputs), size)


@dataclass(frozen=True)
class Cone:
    b: Number
    weights: Vector

    @property
    def inputs(self) -> int:
        return len(self.weights)

    def floor(self, column: Vector) -> Number:
        least = min(column)
        return least + sum(w * (s - least) for w, s in zip(self.weights, column, strict=True) if w)

    def lowest(self, high: Sequence[int]) -> Number:
        """How low the other entries may be in a column that is 1 on `high`."""
        return self._lowest(sum(self.weights[x] for x in high))

    def _lowest(self, weight: Number) -> Number:
        return (self.b - weight) / (1 - weight) if weight < self.b else 0 * self.b

    def heaviest(self, gains: Vector) -> Ray:
        """A ray with the largest gains . ray."""
        raise NotImplementedError

    def rays(self) -> Iterator[Ray]:
        raise NotImplementedError

    def _topped_up(self, high: Sequence[int]) -> Iterator[Ray]:
        """The rays that reach floor b from 1 on `high` by raising one more entry from 0."""
        missing = self.b - sum(self.weights[x] for x in high)
        for x, weight in enumerate(self.weights):
            if 0 < missing < weight and x not in high:
                yield Ray(0 * self.b, high, missing / weight, x)


class Ldp(Cone):
    """eps-LDP: the weights are 0, and the polytope is the cube [b, 1]^inputs."""

    def heaviest(self, gains: Vector) -> Ray:
        return Ray(self.b, [x for x, gain in enumerate(gains) if gain > 0])

    def rays(self) -> Iterator[Ray]:
        return (Ray(self.b, high) for high in subsets(self.inputs))


class Pml(Cone):
    """(eps, c)-PML: every weight is c.

    At a vertex with an entry strictly between its least and 1, floor(s) = b, and there is no
    second such entry, for the two could trade. Its least entries are 0, for they too could trade
    with it. Any other vertex is 1 on a set and as low as it may be elsewhere.
    """

    def heaviest(self, gains: Vector) -> Ray:
        order = sorted(range(self.inputs), key=gains.__getitem__, reverse=True)
        sums, c = [0, *accumulate(gains[x] for x in order)], self.weights[0]
        lows = [self._lowest(n * c) for n in range(len(sums))]
        n = max(range(len(sums)), key=lambda n: sums[n] + lows[n] * (sums[-1] - sums[n]))
        short = sum(1 for low in lows if low > 0) - 1
        rays = [Ray(lows[n], order[:n])]
        if 0 <= short < self.inputs and self.b - short * c < c:
            rays.append(Ray(0 * c, order[:short], self.b / c - short, order[short]))
        return max(rays, key=lambda ray: ray.dot(gains))

    def rays(self) -> Iterator[Ray]:
        for high in subsets(self.inputs):
            yield Ray(self.lowest(high), high)
            yield from self._topped_up(high)


class PriorPml(Cone):
    """PML under one prior, which is the weights: a cube cut by one plane."""

    def heaviest(self, gains: Vector) -> Ray:
        """Take every gain, and then the cheapest mass that is still missing."""
        weights, zero = self.weights, 0 * self.b
        high = [x for x, gain in enumerate(gains) if gain > 0]
        missing = self.b - sum(weights[x] for x in high)
        spare = (x for x, gain in enumerate(gains) if gain <= 0 < weights[x])
        for x in sorted(spare, key=lambda x: -gains[x] / weights[x]):
            if missing < weights[x]:
                return Ray(zero, high, max(missing, zero) / weights[x], x)
            high.append(x)
            missing -= weights[x]
        return Ray(zero, high)

    def rays(self) -> Iterator[Ray]:
        for high in subsets(self.inputs):
            if self.lowest(high) == 0:
                yield Ray(0 * self.b, high)
            yield from self._topped_up(high)
