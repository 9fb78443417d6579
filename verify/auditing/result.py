"""The audit of a claim of (eps, delta)-privacy or PML, for a mechanism whose law is known."""

from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Any

from verify.auditing.claim import PrivacyClaim
from verify.auditing.text import giveaway_text
from verify.channel.measures.measure import Measure
from verify.checker.audits.giveaway import Giveaway
from verify.checker.audits.uncertainty import Uncertainty
from verify.checker.audits.verdicts import Decision, decide
from verify.checker.evidence import Verdict
from verify.errors import InputError
from verify.model.matrices.peak import Peak
from verify.results.displayed import Result
from verify.results.layout import Rows, labelled
from verify.results.numbers import json_upper
from verify.saving import write_json

NO_CERTIFICATE = (
    "A sampler with continuous noise has no certificate, since its probabilities are no "
    "fractions. Audit it without one."
)
_UNDECIDED = (
    "The claim is closer to the boundary than the bounds could be brought. "
    "Move eps or delta past the bounds above, or audit a smaller mechanism."
)
_BUT_FOR_SLIVERS = (
    "The claim holds apart from rounding and from events of probability below {:g}, such as the "
    "slivers that rounding leaves between two intervals."
)
_BOUNDARY = "The claim is at the boundary, to within the rounding of floats."


def severity(result: Any) -> int:
    """For taking the worst of several audits."""
    return ("proved", None, "supported", "undecided", "refuted").index(result.verdict)


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Result):
    """The checker's verdict, and the measures. Each is computed when it is first read."""

    claim: PrivacyClaim
    given_notes: tuple[str, ...] = ()
    uncertainty: Uncertainty | None = None
    ideal: "Audit | None" = None  # if floats give the input away: the audit without their low bits

    @cached_property
    def epsilon(self) -> Measure:
        """The least eps at the given delta."""
        return self._measure("epsilon", self.claim.law.least_ratio(self.claim.delta).logarithm())

    @cached_property
    def delta(self) -> Measure:
        """The least delta at the given eps, or at 0."""
        return self._measure("delta", self.claim.law.excess(self.claim.levels.gamma))

    @cached_property
    def decision(self) -> Decision:
        return decide(self.claim.law, self.claim.levels, self.uncertainty)

    @property
    def verdict(self) -> Verdict | None:
        """None when no eps was claimed."""
        return None if self.claim.eps is None else self.decision.verdict

    def _measure(self, name: str, peak: Peak) -> Measure:
        return self.claim.mechanism.measure(name, peak)

    @property
    def measures(self) -> dict[str, Measure]:
        return {"epsilon": self.epsilon, "delta": self.delta}

    @property
    def notes(self) -> tuple[str, ...]:
        reason = [_UNDECIDED] if self.verdict == "undecided" else []
        reason += [self._why_supported()] if self.verdict == "supported" else []
        return (*self.claim.mechanism.notes, *reason, *self.given_notes)

    def _why_supported(self) -> str:
        return _BUT_FOR_SLIVERS.format(self.uncertainty.error) if self.uncertainty else _BOUNDARY

    @cached_property
    def certificate(self) -> dict[str, Any]:
        """The verdict with its evidence, as a JSON document for `recheck`."""
        raise InputError(NO_CERTIFICATE)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the certificate."""
        write_json(path, self.certificate)

    def to_dict(self) -> dict[str, Any]:
        """A measure's plain number is its upper end, so privacy is never overstated."""
        judged = {"verdict": self.verdict, "claim": self.claim.text} if self.verdict else {}
        document = {
            **judged,
            **{name: json_upper(found.peak.high) for name, found in self.measures.items()},
            "inputs": len(self.claim.mechanism),
            "measures": {name: found.to_dict() for name, found in self.measures.items()},
            "notes": list(self.notes),
        }
        if isinstance(leak := self.claim.real_law, Giveaway):
            ideal = None if self.ideal is None else self.ideal.to_dict()
            return document | {"output": leak.output, "ideal": ideal}
        return document

    def __repr__(self) -> str:
        inputs = self.claim.mechanism.inputs
        if not isinstance(leak := self.claim.real_law, Giveaway):
            return self._report([("mechanism", f"{len(inputs)} inputs, real outputs")])
        ideal = None
        if self.ideal is not None:
            ideal = f"epsilon = {self.ideal.epsilon.value_text()} if the outputs were real numbers"
            ideal += f", so the claim would be {self.ideal.verdict}" if self.verdict else ""
        return self._report([("fails as", giveaway_text(leak, inputs))], [("ideal", ideal)])

    def _report(self, first: Rows, last: Rows = ()) -> str:
        """With further rows before and after the two measures that every audit has."""
        written = self.claim.written
        rows = [
            ("claim", self.verdict and self.claim.text),
            *first,
            ("epsilon", self.epsilon.text(f" at delta = {written['delta']}")),
            ("delta", self.delta.text(f" at eps = {written.get('eps', 0)}")),
            *last,
        ]
        return labelled(self.verdict or "measured", rows, self.notes)
