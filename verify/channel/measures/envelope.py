"""The privacy profile of a few pairs, exactly: the upper envelope of the lines of their events."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

from flint import fmpq

from verify.channel.measures.curves import EventLine, Profile
from verify.model.divergences import Vector


def exact_profile(pairs: Iterable[tuple[Vector, Vector]]) -> Profile:
    """The largest E_gamma over the pairs. Its lines are the upper hull of the points (q, p)."""
    hull = [EventLine(fmpq(0), fmpq(0))]
    for line in sorted(line for pair in pairs for line in _events(*pair)):
        if line.q == hull[-1].q:
            hull.pop()
        while len(hull) > 1 and _crossing(hull[-2], hull[-1]) <= _crossing(hull[-1], line):
            hull.pop()
        hull.append(line)
    kinks = [(_crossing(first, second), second) for first, second in pairwise(hull[::-1])]
    knots = [(gamma, line.p - gamma * line.q) for gamma, line in kinks if gamma > 1]
    return Profile(((fmpq(1), max(line.p - line.q for line in hull)), *knots), 0.0)


def _crossing(first: EventLine, second: EventLine) -> fmpq:
    return (first.p - second.p) / (first.q - second.q)


def _events(first: Vector, second: Vector) -> Iterator[EventLine]:
    """The best event for any gamma holds the letters of highest likelihood ratio."""
    letters = sorted(
        ((q, p) for p, q in zip(first, second, strict=True) if p > q), key=lambda x: x[0] / x[1]
    )
    return map(EventLine, accumulate(q for q, _ in letters), accumulate(p for _, p in letters))
