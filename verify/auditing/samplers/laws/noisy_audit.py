"""The audit of a traced matrix that is known only to within a small error."""

from dataclasses import dataclass, replace
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from flint import fmpq

from verify.arithmetic import above
from verify.auditing.matrix import MatrixAudit
from verify.auditing.result import NO_CERTIFICATE
from verify.channel.measures.epsilon import least_ratio
from verify.channel.measures.measure import Measure
from verify.checker.audits.verdicts import decide
from verify.checker.evidence import Verdict
from verify.errors import InputError
from verify.model.matrices.peak import binary

_LEAST_SLACK = 2.0**-40
_TAILS = (
    "The claim holds apart from events of probability {:.0e}, such as the far tails of the noise, "
    "which floats cut off. With delta above that it can be proved."
)
_MEASURED = (
    "epsilon leaves out events of probability {:.0e}: floats cut off the tails of the noise."
)


@dataclass(frozen=True, eq=False, repr=False)
class NoisyAudit(MatrixAudit):
    """Of a matrix whose rows may be `error` from the true ones, and whose tails may be cut.

    A proof must survive the error. A refutation must rest on more than the tails and the error.
    """

    error: float = 0.0
    cut: float = 0.0

    @property
    def _slack(self) -> float:
        gamma = float(above(self.claim.levels.gamma))
        return max(_LEAST_SLACK, min((1 + gamma) * (self.error + self.cut), 1))

    def _verdict_at(self, delta: Any) -> Verdict:
        return decide(self.claim.neighbours, replace(self.claim.levels, delta=delta)).verdict

    def _decide(self) -> Verdict:
        plain, slack = self._decision.verdict, binary(self._slack)
        if plain == "proved":
            return plain if self._survives_the_error() else "supported"
        if plain == "supported" or self.claim.is_pml:
            return plain
        loose = self._verdict_at(self.claim.delta + slack)
        if loose in ("refuted", "undecided"):
            return loose if loose == plain else "undecided"
        return "supported" if self._slack < 1e-9 else "undecided"

    def _survives_the_error(self) -> bool:
        law = self.claim.leakage or self.claim.neighbours
        if not self.error:
            return True
        if self.claim.delta > (slack := binary(self._slack)):
            return self._verdict_at(self.claim.delta - slack) == "proved"
        entries = self.mechanism.table.floats
        rounding = law.rounding + self.error / entries[entries > 0].min()
        parts = {name: getattr(law, name) for name in ("ratio", "excess", "masses", "entry_sizes")}
        blurred: Any = SimpleNamespace(**parts, rounding=rounding, is_enclosure=True)
        return decide(blurred, self.claim.levels).verdict == "proved"

    @cached_property
    def _epsilons(self) -> list[Measure]:
        deltas = self.claim.delta, min(self.claim.delta + binary(self._slack), fmpq(1))
        peaks = (least_ratio(self.claim.neighbours, delta).logarithm() for delta in deltas)
        return [self._measure("epsilon", peak) for peak in peaks]

    @property
    def _rests_on_tails(self) -> bool:
        strict, loose = self._epsilons
        return float(strict) > float(loose) * (1 + 1e-4) + 1e-9 and self.verdict != "proved"

    @cached_property
    def epsilon(self) -> Measure:
        return self._epsilons[self._rests_on_tails]

    @property
    def notes(self) -> tuple[str, ...]:
        return (*super().notes, *[_MEASURED.format(self._slack)] * self._rests_on_tails)

    def _why_supported(self) -> str:
        is_rounding = self._decision.verdict == "supported"
        return super()._why_supported() if is_rounding else _TAILS.format(self._slack)

    @cached_property
    def certificate(self) -> dict[str, Any]:
        if self.error or self.cut or self.mechanism.structure.is_enclosure:
            raise InputError(NO_CERTIFICATE)
        return super().certificate
