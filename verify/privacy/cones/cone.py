"""Privacy classes that ask each column of the mechanism to lie in a cone.

The condition is max s <= a floor(s), with floor(s) = weights . s + rest min s, where the weights
and the rest sum to 1. With b = 1/a, a column divided by its largest entry lies in the polytope
{0 <= s <= 1, floor(s) >= b}. So it is a sum of rays whose weights add up to at most that entry.

The rays. Write s = m + h u, with u in the unit cube. The condition is m (1 - b) >= h (b - weights
. u), so the least m / h is linear in u on either side of the plane weights . u = b. The extreme
rays are therefore the constant column, and the least column over each vertex of the two pieces of
the cube: a 0/1 vector, or a point where an edge meets the plane.

The code runs on rationals and symbols, and on floats for the solvers.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, compress, product

from flint import fmpq

from verify.arithmetic import Number, total
from verify.model.divergences import Vector
from verify.privacy.cones.ray import Ray, weight_name, zero_and_one


@dataclass(frozen=True)
class Cone:
    b: Number
    weights: Vector

    @property
    def inputs(self) -> int:
        return len(self.weights)

    def floor(self, column: Vector) -> Number:
        least = min(column)
        return least + total(
            w * (s - least) for w, s in zip(self.weights, column, strict=True) if w
        )

    def lowest(self, high: Sequence[int]) -> Number:
        """How low the other entries may be in a column that is 1 on `high`."""
        return self._lowest(sum(self.weights[x] for x in high))

    def _lowest(self, weight: Number) -> Number:
        return zero_and_one(self.b)[0] if self.b <= weight else (self.b - weight) / (1 - weight)

    def ray(self, high: Sequence[int], words: Sequence[str] = ()) -> Ray:
        """The column that is 1 on `high`, and as low as it may be elsewhere."""
        levels = [(zero_and_one(self.b)[1], high)]
        return Ray(self.inputs, self.lowest(high), levels, weight_name(words))

    def _topped_up(
        self, high: Sequence[int], x: int, missing: Number, words: Sequence[str] = ()
    ) -> Ray:
        """The column that is 1 on `high`, and gets the missing part of its floor from input x."""
        zero, one = zero_and_one(self.b)
        levels = [(one, high), (missing / self.weights[x], (x,))]
        return Ray(self.inputs, zero, levels, weight_name(words))

    def rays_over(self, high: Sequence[int]) -> Iterator[Ray]:
        """The rays that are 1 on `high` alone, which is neither empty nor everything."""
        missing = self.b - sum(self.weights[x] for x in high)
        words = ["1" if x in high else "0" for x in range(self.inputs)]
        if missing <= 0:
            yield self.ray(high, words)
            return
        yield self.ray(high, [word.replace("0", "m") for word in words])
        for x in range(self.inputs) if len(high) < self.inputs - 1 else ():
            if x not in high and missing < self.weights[x]:
                yield self._topped_up(high, x, missing, [*words[:x], "part", *words[x + 1 :]])

    def rays(self) -> list[Ray]:
        found = [Ray(self.inputs, zero_and_one(self.b)[1], (), weight_name("1" * self.inputs))]
        for corner in list(product((True, False), repeat=self.inputs))[1:-1]:
            found += self.rays_over(tuple(compress(range(self.inputs), corner)))
        return found

    def heaviest(self, gains: Vector) -> Ray:
        """A point of the polytope with the largest gains . s."""
        raise NotImplementedError

    def weight_limit(self, outputs: int | None = None) -> fmpq:
        """A bound on W, the sum of the columns' largest entries, if no row sums to more than 1.

        The floors sum to at most 1, so W <= 1/b.
        """
        return min(fmpq(min(self.inputs, outputs or self.inputs)), 1 / self.b)


class LdpCone(Cone):
    """eps-LDP: the weights are 0, and the polytope is the cube [b, 1]^inputs."""

    def lowest(self, high: Sequence[int]) -> Number:
        return self.b

    def rays_over(self, high: Sequence[int]) -> Iterator[Ray]:
        yield self.ray(high, ["1" if x in high else "1/a" for x in range(self.inputs)])

    def heaviest(self, gains: Vector) -> Ray:
        return self.ray([x for x, gain in enumerate(gains) if gain > 0])

    def weight_limit(self, outputs: int | None = None) -> fmpq:
        """The row with a column's largest entry M gives M + b (W - M) <= 1. Add these up."""
        most = fmpq(min(self.inputs, outputs or self.inputs))
        return most / (1 + (most - 1) * self.b)


class PmlCone(Cone):
    """(eps, c)-PML: every weight is c, so a best ray is high on the largest gains."""

    def heaviest(self, gains: Vector) -> Ray:
        order = sorted(range(self.inputs), key=gains.__getitem__, reverse=True)
        sums, c = [0, *accumulate(gains[x] for x in order)], self.weights[0]
        lows = [self._lowest(n * c) for n in range(len(sums))]
        n = max(range(len(sums)), key=lambda n: sums[n] + lows[n] * (sums[-1] - sums[n]))
        short = sum(1 for low in lows if low > 0) - 1
        rays = [self.ray(order[:n])]
        if 0 <= short < self.inputs and (missing := self.b - short * c) < c:
            rays.append(self._topped_up(order[:short], order[short], missing))
        return max(rays, key=lambda ray: ray.dot(gains))


class PriorPmlCone(Cone):
    """PML under one prior, which is the weights: a cube cut by one plane."""

    def rays_over(self, high: Sequence[int]) -> Iterator[Ray]:
        """The floor has no part in the least entry, so at most one entry is neither 0 nor 1."""
        is_edge = len(high) == self.inputs - 1
        return (ray for ray in super().rays_over(high) if is_edge or not ray.low)

    def heaviest(self, gains: Vector) -> Ray:
        """Take every gain, and then the cheapest mass that is still missing."""
        weights = self.weights
        high = [x for x, gain in enumerate(gains) if gain > 0]
        missing = self.b - sum(weights[x] for x in high)
        spare = (x for x, gain in enumerate(gains) if gain <= 0 < weights[x])
        for x in sorted(spare, key=lambda x: -gains[x] / weights[x]):
            if missing < weights[x]:
                return self._topped_up(high, x, max(missing, 0 * missing))
            high.append(x)
            missing -= weights[x]
        return self.ray(high)
