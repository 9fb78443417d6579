"""(eps, delta)-DP between pairs of rows, and the rays of (eps, delta)-LDP.

The privacy sums, over columns k, of (k_x - a k_z)_+ are linear on each cone that the planes
k_x = a k_z and k_x = 0 cut out. So a column can be split into its cone's extreme rays at no cost
in privacy. On an extreme ray the planes leave one degree of freedom: every entry is 0 or is
linked to the others by factors of a, so the entries that are not 0 are consecutive powers of a.
With delta = 0 no entry is 0, and only two powers occur.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import permutations, product, starmap
from typing import NamedTuple, TypeAlias

from verify.arithmetic import Number
from verify.model.divergences import Vector
from verify.privacy.cones.cone import LdpCone
from verify.privacy.cones.ray import Ray, RowPair, weight_name, zero_and_one

# Entry x is a^-shape[x], or 0 where shape[x] is None.
Shape: TypeAlias = tuple[int | None, ...]
Line: TypeAlias = tuple[Number, Number]


class BetweenRows:
    """For neighbours x and z, each output has an excess, and the excesses sum to at most `delta`.

    An excess is at least 0, and at least u K(y|x) + v K(y|z) for each (u, v) in `lines`.
    """

    inputs: int
    edges: Sequence[RowPair] | None

    @property
    def count(self) -> int:
        return self.inputs * (self.inputs - 1) if self.edges is None else 2 * len(self.edges)

    def ordered(self) -> Iterator[RowPair]:
        if self.edges is None:
            return permutations(range(self.inputs), 2)
        return (pair for x, z in self.edges for pair in ((x, z), (z, x)))


@dataclass(frozen=True)
class PairwiseDp(BetweenRows):
    """E_a(row x || row z) <= delta for all neighbours x and z. With no edges given, all are."""

    a: Number
    delta: Number
    inputs: int
    edges: Sequence[RowPair] | None = None

    @property
    def pure(self) -> LdpCone:
        return LdpCone(1 / self.a, (0,) * self.inputs)

    @property
    def lines(self) -> Sequence[Line]:
        return [(1, -self.a)]

    def rays(self) -> list[Ray]:
        """The rays for all pairs of rows, in the arithmetic of a >= 1."""
        return list(map(self.ray, ldp_shapes(self.inputs)))

    def ray(self, shape: Shape) -> Ray:
        name, members, exceeding, slack = _outline(shape)
        levels = list(zip(self._powers, members, strict=False))
        excess = {pair: self._excesses[shape[pair[0]], shape[pair[1]]] for pair in exceeding}
        return Ray(self.inputs, zero_and_one(self.a)[0], levels, name, excess, slack)

    def priced(
        self, prices: Vector, budgets: Mapping[RowPair, Number]
    ) -> Iterator[tuple[Vector, Number]]:
        """Each ray's entries, with prices . ray + budgets . excess.

        The levels are raised from 0, the highest first. Raising z to the height h lowers its
        shortfall against each higher row by a h, and gives it the excess h over each row still at
        0. The price of such a step is shared by many rays.
        """

        @cache
        def step(depth: int, higher: frozenset[int], level: frozenset[int]) -> Number:
            lower = set(range(self.inputs)) - higher - level
            gained = sum(prices[z] + sum(budgets[z, x] for x in lower) for z in level)
            saved = sum(budgets[x, z] for x in higher for z in level)
            return self._powers[depth] * (gained - self.a * saved)

        zero = zero_and_one(self.a)[0]
        for shape in ldp_shapes(self.inputs):
            entries = [zero if power is None else self._powers[power] for power in shape]
            yield entries, sum(starmap(step, _steps(shape)))

    @cached_property
    def _powers(self) -> list[Number]:
        powers = [zero_and_one(self.a)[1]]
        while len(powers) < self.inputs:
            powers.append(powers[-1] / self.a)
        return powers

    @cached_property
    def _excesses(self) -> dict[tuple[int | None, int | None], Number]:
        """k_x - a k_z, for each two powers that make it positive."""
        found: dict[tuple[int | None, int | None], Number] = {}
        for i, height in enumerate(self._powers):
            found[i, None] = height
            found |= {(i, j): height - self._powers[j - 1] for j in range(i + 2, self.inputs)}
        return found


@lru_cache
def ldp_shapes(inputs: int) -> tuple[Shape, ...]:
    """5, 25, 149, 1081 and 9365 shapes for 2 to 6 inputs."""

    def is_consecutive(shape: Shape) -> bool:
        powers = {power for power in shape if power is not None}
        return bool(powers) and powers == set(range(len(powers)))

    shapes = filter(is_consecutive, product((0, None, *range(1, inputs)), repeat=inputs))
    return tuple(sorted(shapes, key=lambda shape: max(power or 0 for power in shape)))


@lru_cache(maxsize=16_384)
def _steps(shape: Shape) -> list[tuple[int, frozenset[int], frozenset[int]]]:
    """Each power, with the inputs that are higher and those that have it."""
    found: list[tuple[int, frozenset[int], frozenset[int]]] = []
    higher = frozenset[int]()
    while level := frozenset(x for x, power in enumerate(shape) if power == len(found)):
        found.append((len(found), higher, level))
        higher |= level
    return found


class _Outline(NamedTuple):
    """What a ray's shape decides, whatever a is."""

    name: str
    members: list[list[int]]  # the inputs at each power
    exceeding: list[RowPair]
    slack: frozenset[RowPair]


@lru_cache(maxsize=16_384)
def _outline(shape: Shape) -> _Outline:
    words = {None: "0", 0: "1", 1: "1/a"}
    name = weight_name([words.get(power, f"1/a^{power}") for power in shape])
    members = [sorted(level) for _, _, level in _steps(shape)]
    depths = [len(shape) + 1 if power is None else power for power in shape]
    pairs = [
        (x, z) for x, z in permutations(range(len(shape)), 2) if {shape[x], shape[z]} != {None}
    ]
    exceeding = [(x, z) for x, z in pairs if depths[z] - depths[x] > 1]
    slack = frozenset((x, z) for x, z in pairs if depths[z] - depths[x] < 1)
    return _Outline(name, members, exceeding, slack)
