"""The audits of a function that releases real numbers: as they are meant, and as floats."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from flint import fmpq

from verify.arithmetic import INF
from verify.auditing.result import Audit
from verify.auditing.samplers.laws.low_bits import Giveaway
from verify.auditing.samplers.laws.real_pairs import RealPairs
from verify.channel.measures.measure import Measure, shown
from verify.checker.audits.verdicts import decide
from verify.checker.evidence import Verdict
from verify.model.matrices.peak import Peak, binary

_SLIVERS = fmpq(1, 10**10)
_BUT_FOR_SLIVERS = (
    "The claim holds apart from rounding and from events of probability below 1e-10, such as the "
    "slivers that rounding leaves between two intervals."
)
_BOUNDARY = "The claim is at the boundary, to within the rounding of floats."


@dataclass(frozen=True, eq=False, repr=False)
class IdealAudit(Audit):
    """Of a function whose float outputs are taken as real numbers."""

    law: RealPairs

    @cached_property
    def epsilon(self) -> Measure:
        return self._measure("epsilon", self.law.least_ratio(self.claim.delta).logarithm())

    @cached_property
    def delta(self) -> Measure:
        return self._measure("delta", self.law.excess(self.claim.levels.gamma))

    def _decide(self) -> Verdict:
        verdict = decide(self.law, self.claim.levels).verdict
        if verdict != "proved" or not self.law.has_slivers:
            return verdict
        room = self.claim.delta - self.delta.peak.high
        return verdict if room > _SLIVERS * (1 + self.claim.levels.gamma) else "supported"

    @property
    def notes(self) -> tuple[str, ...]:
        reason = _BUT_FOR_SLIVERS if self.law.has_slivers else _BOUNDARY
        return (*[reason] * (self.verdict == "supported"), *self.given_notes)

    def __repr__(self) -> str:
        return self._report([("mechanism", f"{len(self.claim.mechanism)} inputs, real outputs")])


@dataclass(frozen=True, eq=False, repr=False)
class LowBitsAudit(Audit):
    """Of a function whose floats give its input away. `ideal` is the audit without those bits."""

    giveaway: Giveaway
    least_delta: float
    ideal: IdealAudit | None

    @cached_property
    def epsilon(self) -> Measure:
        return self._measure("epsilon", Peak(INF, INF, self.giveaway.pair))

    @cached_property
    def delta(self) -> Measure:
        return self._measure("delta", Peak(binary(self.least_delta), fmpq(1), self.giveaway.pair))

    def _decide(self) -> Verdict:
        return "refuted"

    def to_dict(self) -> dict[str, Any]:
        ideal = None if self.ideal is None else self.ideal.to_dict()
        return super().to_dict() | {"output": self.giveaway.output, "ideal": ideal}

    def __repr__(self) -> str:
        pair, output, hits, draws = self.giveaway
        first, second = (shown(self.claim.mechanism.inputs[i]) for i in pair)
        failure = (
            f"input {first} gave {output:.100}, which no draw gives for input {second}\n"
            f"so did {hits:,} of {draws:,} further calls"
        )
        ideal = None
        if self.ideal is not None:
            ideal = f"epsilon = {self.ideal.epsilon.value_text()} if the outputs were real numbers"
            ideal += f", so the claim would be {self.ideal.verdict}" if self.verdict else ""
        return self._report([("fails as", failure)], [("ideal", ideal)])
