"""The privacy profile of a few pairs, exactly: the upper envelope of the lines of their events."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

from flint import fmpq

from verify.channel.measures.curves import Profile, lower_hull, slope
from verify.model.divergences import Vector


def exact_profile(pairs: Iterable[tuple[Vector, Vector]]) -> Profile:
    """The largest E_gamma over the pairs. Each edge of the hull of the (q, -p) gives a corner."""
    events = [point for pair in pairs for point in _events(*pair)]
    hull = lower_hull([(fmpq(0), fmpq(0)), *events])
    kinks = [(-slope(*edge), *edge[0]) for edge in pairwise(hull)]
    knots = [(gamma, -height - gamma * q) for gamma, q, height in kinks[::-1] if gamma > 1]
    return Profile(((fmpq(1), -min(map(sum, hull))), *knots), 0.0)


def _events(first: Vector, second: Vector) -> Iterator[tuple[fmpq, fmpq]]:
    """The best event for any gamma holds the letters of highest likelihood ratio."""
    letters = sorted(
        ((q, p) for p, q in zip(first, second, strict=True) if p > q), key=lambda x: x[0] / x[1]
    )
    return zip(accumulate(q for q, _ in letters), accumulate(-p for _, p in letters), strict=True)
