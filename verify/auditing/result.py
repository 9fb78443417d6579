"""The audit of a claim of (eps, delta)-privacy or PML, for a mechanism whose law is known."""

from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Any

from verify.auditing.claim import PrivacyClaim
from verify.channel.measures.measure import Measure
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


def severity(result: Any) -> int:
    """For taking the worst of several audits."""
    return ("proved", None, "supported", "undecided", "refuted").index(result.verdict)


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Result):
    """The verdict and the measures. Each is computed when it is first read."""

    claim: PrivacyClaim
    given_notes: tuple[str, ...]

    @cached_property
    def epsilon(self) -> Measure:
        """The least eps at the given delta."""
        raise NotImplementedError

    @cached_property
    def delta(self) -> Measure:
        """The least delta at the given eps, or at 0."""
        raise NotImplementedError

    @cached_property
    def verdict(self) -> Verdict | None:
        """None when no eps was claimed."""
        return None if self.claim.eps is None else self._decide()

    def _decide(self) -> Verdict:
        raise NotImplementedError

    def _measure(self, name: str, peak: Peak) -> Measure:
        return self.claim.mechanism.measure(name, peak)

    @property
    def measures(self) -> dict[str, Measure]:
        return {"epsilon": self.epsilon, "delta": self.delta}

    @property
    def notes(self) -> tuple[str, ...]:
        return self.given_notes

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
        return {
            **judged,
            **{name: json_upper(found.peak.high) for name, found in self.measures.items()},
            "inputs": len(self.claim.mechanism),
            "measures": {name: found.to_dict() for name, found in self.measures.items()},
            "notes": list(self.notes),
        }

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
