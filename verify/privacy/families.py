"""A bound on one measure of two distributions that stands for many limits on their divergences."""

from typing import NamedTuple


class PairFamily(NamedTuple):
    """What `measure <= level` says of A and B, in the language. A level of 0 makes them equal.

    For a level above 0, each of `members` holds at every `order` of at least 1, and `limits` hold
    as they stand. Like the measure, each is kept by processing and by mixing pairs.

    `shift` is a continuous distribution function F of z: an event with the mass F(z) under one of
    the two has at most F(z + level) under the other. With `is_range`, the logarithms of the
    likelihood ratios lie in a range whose length is the level.
    """

    label: str
    measure: str
    members: tuple[str, ...]
    limits: tuple[str, ...] = ()
    shift: str | None = None
    is_range: bool = False
    lemma: tuple[str, str] | None = None  # from which the members follow, and its name first


FAMILIES: list[PairFamily] = []
