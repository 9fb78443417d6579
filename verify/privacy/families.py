"""A bound on one measure of two distributions that stands for many limits on their divergences."""

from typing import NamedTuple

_TANGENTS = {
    "trade-off-tangents": "By their definitions, Gaussian privacy and bounded range let the probit "
    "or the log odds of an event differ by at most the level between two distributions. That curve "
    "of masses is concave, so each of its tangents bounds a hockey-stick divergence."
}


class Shift(NamedTuple):
    """An event with the mass F(z) under one of a pair has at most F(z + level) under the other.

    F is continuous, and the logarithm of its density, which is given up to a constant, is concave.
    So the curve's slope F'(z + level)/F'(z) falls. `place` only proposes a z for each `slope`.
    """

    cdf: str
    log_density: str
    place: str


class PairFamily(NamedTuple):
    """What `measure <= level` says of A and B, in the language. A level of 0 makes them equal.

    For a level above 0, `renyi` bounds the Renyi divergence of every `order` of at least 1. Like
    the measure, that and a shift are kept by processing and by mixing pairs. With `is_range`, the
    logarithms of the likelihood ratios lie in a range whose length is the level.
    """

    label: str
    measure: str
    renyi: str | None = None
    shift: Shift | None = None
    is_range: bool = False
    renyi_lemmas: tuple[tuple[str, str], ...] = ()  # unless `renyi` is the definition

    @property
    def lemmas(self) -> dict[str, str]:
        return (_TANGENTS if self.shift else {}) | dict(self.renyi_lemmas)


FAMILIES: list[PairFamily] = []
