"""A law of which only this is known: one input gives outputs that its neighbour never does.

No eps then holds with delta = 0, and the chance of such an output bounds delta from below.
"""

from dataclasses import dataclass

from flint import fmpq

from verify.arithmetic import INF, Number
from verify.checker.audits.verdicts import LawOnReals
from verify.model.matrices.peak import Peak, binary


@dataclass(frozen=True)
class Giveaway(LawOnReals):
    pair: tuple[int, int]
    output: str  # one such output
    hits: int  # how many came up in further draws
    draws: int
    least_chance: float  # a lower confidence bound from those

    def ratio(self, patient: bool = False) -> Peak:
        return Peak(INF, INF, self.pair)

    def excess(self, gamma: Number, patient: bool = False) -> Peak:
        return Peak(binary(self.least_chance), fmpq(1), self.pair)

    def least_ratio(self, delta: Number) -> Peak:
        """For a delta below the least chance."""
        return self.ratio()
