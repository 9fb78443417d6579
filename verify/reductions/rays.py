"""The column shapes from which every private mechanism can be built.

LDP. The privacy sums, over columns k, of (k_x - a k_z)_+ are linear on each cone that the planes
k_x = a k_z and k_x = 0 cut out. So a column can be split into its cone's extreme rays at no cost
in privacy. On an extreme ray the planes leave one degree of freedom: every entry is 0 or is
linked to the others by factors of a, so the entries that are not 0 are consecutive powers of a.
With delta = 0 no entry is 0, and only two powers occur.

PML. A column v is allowed when max v <= a (c sum v + (1 - N c) min v), which is a convex cone.
Write v = m + s u, with u in the unit cube. The condition is m (a - 1) >= s (1 - a c sum u), so
the least m / s is linear in u on either side of the plane a c sum u = 1. The extreme rays are
therefore the constant column, and the least column over each vertex of the two pieces of the
cube: a 0/1 vector, or a point where an edge meets the plane.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import permutations, product
from typing import NamedTuple, TypeAlias

from flint import fmpq

from verify.arithmetic import Number, total
from verify.model.channels import dot

# Entry x is a^-shape[x], or 0 where shape[x] is None.
Shape: TypeAlias = tuple[int | None, ...]
_ZERO, _ONE = fmpq(0), fmpq(1)


class Ray(NamedTuple):
    """A column whose largest entry is 1."""

    name: str
    entries: tuple[Number, ...]
    excess: Mapping[tuple[int, int], Number]  # k_x - a k_z for each (x, z), where it is positive
    # The pairs (x, z) with k_x > a k_z, and with k_x < a k_z. Rays of one cone never disagree.
    above: frozenset[tuple[int, int]] = frozenset()
    below: frozenset[tuple[int, int]] = frozenset()


@lru_cache
def ldp_shapes(inputs: int, pure: bool = False) -> tuple[Shape, ...]:
    """5, 25, 149, 1081 and 9365 shapes for 2 to 6 inputs; 2^inputs - 1 if `pure` (delta = 0)."""

    def is_consecutive(shape: Shape) -> bool:
        powers = {power for power in shape if power is not None}
        return bool(powers) and powers == set(range(len(powers)))

    choices = (0, 1) if pure else (0, None, *range(1, inputs))
    shapes = filter(is_consecutive, product(choices, repeat=inputs))
    return tuple(sorted(shapes, key=lambda shape: max(power or 0 for power in shape)))


@lru_cache(maxsize=16_384)
def _outline(shape: Shape) -> Ray:
    """What a ray's shape decides, whatever a is."""
    words = {None: "0", 0: "1", 1: "1/a"}
    name = ", ".join(words.get(power, f"1/a^{power}") for power in shape)
    depths = [len(shape) + 1 if power is None else power for power in shape]
    pairs = [
        (x, z) for x, z in permutations(range(len(shape)), 2) if {shape[x], shape[z]} != {None}
    ]
    above = frozenset((x, z) for x, z in pairs if depths[z] - depths[x] > 1)
    below = frozenset((x, z) for x, z in pairs if depths[z] - depths[x] < 1)
    return Ray(f"w({name})", (), {}, above, below)


def ldp_rays(inputs: int, a: Number, pure: bool = False) -> list[Ray]:
    """The rays for e^eps = a >= 1, in the arithmetic of a."""
    one = 1.0 if isinstance(a, float) else _ONE
    powers: dict[int | None, Number] = {None: 0 * one, 0: one}
    for power in range(1, 2 if pure else inputs):
        powers[power] = powers[power - 1] / a

    def ray(shape: Shape) -> Ray:
        name, _, _, above, below = _outline(shape)
        entries = tuple(powers[power] for power in shape)
        raised = [0 if not power else powers[power - 1] for power in shape]  # a k_z
        return Ray(name, entries, {(x, z): entries[x] - raised[z] for x, z in above}, above, below)

    return list(map(ray, ldp_shapes(inputs, pure)))


def pml_rays(counts: Sequence[Number], a: Number, c: Number) -> list[Ray]:
    """The rays of the (log a, c)-PML cone, where row x stands for counts[x] equal inputs."""
    rays = [Ray(f"w({', '.join('1' * len(counts))})", (_ONE,) * len(counts), {})]
    for corner in product((_ONE, _ZERO), repeat=len(counts)):
        if 0 < total(corner) < len(counts):
            rays += _over_a_corner(corner, counts, a, c)
    return rays


def _over_a_corner(
    corner: tuple[fmpq, ...], counts: Sequence[Number], a: Number, c: Number
) -> Iterator[Ray]:
    def ray(low: Number, word: str, places: Sequence[int]) -> Ray:
        entries = tuple(low if x in places else u for x, u in enumerate(corner))
        words = (word if x in places else str(u) for x, u in enumerate(corner))
        return Ray(f"w({', '.join(words)})", entries, {})

    outside = [x for x, u in enumerate(corner) if not u]
    room = 1 - a * c * dot(counts, corner)
    if room <= 0:
        yield ray(_ZERO, "0", outside)
        return
    yield ray(room / (room + a - 1), "m", outside)
    for x in outside:
        if len(outside) > 1 and room < a * c * counts[x]:
            yield ray(room / (a * c * counts[x]), "part", [x])
