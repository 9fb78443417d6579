"""E_gamma as a function of gamma >= 1, exactly: the upper envelope of finitely many lines."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from flint import fmpq

from verify.model.divergences import Vector


class Line(NamedTuple):
    """What one event B shows: P(B) - gamma Q(B)."""

    q: fmpq
    p: fmpq


@dataclass(frozen=True)
class Profile:
    """lines[0] holds up to kinks[0], and so on. The last line holds to infinity."""

    lines: list[Line]
    kinks: list[fmpq]

    def just_after(self, gamma: fmpq) -> Line:
        return self.lines[bisect_right(self.kinks, gamma)]


def profile(pairs: Iterable[tuple[Vector, Vector]]) -> Profile:
    """The largest E_gamma over the pairs. Its lines are the upper hull of the points (q, p)."""
    hull = [Line(fmpq(0), fmpq(0))]
    for line in sorted(line for pair in pairs for line in _events(*pair)):
        if line.q == hull[-1].q:
            hull.pop()
        while len(hull) > 1 and _crossing(hull[-2], hull[-1]) <= _crossing(hull[-1], line):
            hull.pop()
        hull.append(line)
    hull.reverse()
    return Profile(hull, [_crossing(first, second) for first, second in pairwise(hull)])


def _crossing(first: Line, second: Line) -> fmpq:
    return (first.p - second.p) / (first.q - second.q)


def _events(first: Vector, second: Vector) -> Iterator[Line]:
    """The best event for any gamma holds the letters of highest likelihood ratio."""
    letters = sorted(
        ((q, p) for p, q in zip(first, second, strict=True) if p > q), key=lambda x: x[0] / x[1]
    )
    return map(Line, accumulate(q for q, _ in letters), accumulate(p for _, p in letters))
