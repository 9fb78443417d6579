"""Join the pieces of a function into one formula with max and min.

Only the order of the pieces matters, so a sample is the sign of each piece minus the function.
A min of some pieces is usable if it is at most the function at every sample, and the function is
a max of usable ones if one of them meets it at each sample. Likewise with the two swapped.
"""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import NamedTuple, TypeAlias, TypeVar

T = TypeVar("T")
Sample: TypeAlias = Sequence[int]
MAX_PIECES = 30
_LARGEST_GROUP = 4


class Lattice(NamedTuple):
    """`outer` of groups of pieces, each group joined by the other of max and min."""

    outer: str
    groups: Sequence[tuple[int, ...]]

    @property
    def used(self) -> list[int]:
        return list(dict.fromkeys(index for group in self.groups for index in group))

    def build(self, piece: Callable[[int], T], join: Callable[[str, list[T]], T]) -> T:
        def joined(op: str, parts: list[T]) -> T:
            return join(op, parts) if parts[1:] else parts[0]

        inner = "min" if self.outer == "max" else "max"
        return joined(self.outer, [joined(inner, list(map(piece, g))) for g in self.groups])


def fit(samples: Sequence[Sample], allowed: Sequence[int]) -> Lattice | None:
    """The shortest formula found, in the allowed pieces, that is right at every sample."""
    mirrored = [[-sign for sign in sample] for sample in samples]
    forms = [Lattice("max", _groups(samples, allowed)), Lattice("min", _groups(mirrored, allowed))]
    fitting = [form for form in forms if form.groups]
    return min(fitting, key=lambda form: sum(map(len, form.groups)), default=None)


def _groups(samples: Sequence[Sample], allowed: Sequence[int]) -> list[tuple[int, ...]]:
    meets: dict[tuple[int, ...], set[int]] = {}
    for size in range(1, _LARGEST_GROUP + 1):
        for group in combinations(allowed, size):
            least = [min(sample[i] for i in group) for sample in samples]
            if max(least) == 0:
                meets[group] = {k for k, sign in enumerate(least) if sign == 0}
        if len(set().union(*meets.values())) == len(samples):
            return _cover(meets)
    return []


def _cover(meets: dict[tuple[int, ...], set[int]]) -> list[tuple[int, ...]]:
    """Drop each group that the others make needless, the longest and latest first."""
    kept = dict(meets)
    for group in reversed(meets):
        if meets[group] <= set().union(*(met for g, met in kept.items() if g != group)):
            del kept[group]
    return list(kept)
