"""A bound on one measure of two distributions that stands for many limits on their divergences."""

from typing import NamedTuple


class Shift(NamedTuple):
    """Every event with B's mass cdf(z) has A's mass at most cdf(z + level).

    The distribution function rises from 0 to 1, and its derivative is a constant times `density`.
    """

    cdf: str
    density: str


class PairFamily(NamedTuple):
    """What `measure <= level` says of A and B, in the language. A level of 0 makes them equal.

    For a level above 0, each of `members` holds at every `order` of at least 1, and `limits` hold
    as they stand. Like the measure, each is kept by processing and by mixing pairs.
    """

    label: str
    measure: str
    members: tuple[str, ...]
    limits: tuple[str, ...] = ()
    shift: Shift | None = None


FAMILIES: list[PairFamily] = []
