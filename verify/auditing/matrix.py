"""Audit a mechanism whose law is known."""

from collections.abc import Iterable
from dataclasses import asdict
from functools import cached_property
from os import PathLike
from typing import Any

from verify.auditing.claim import read_privacy_claim
from verify.auditing.findings import Findings
from verify.auditing.text import report
from verify.channel.mechanism import Mechanism
from verify.results.numbers import json_upper
from verify.saving import write_json


def audit_matrix(
    mechanism: Any,
    eps: Any = None,
    delta: Any = 0,
    *,
    neighbours: Any = None,
    c: Any = None,
    prior: Any = None,
    notes: Iterable[str] = (),
) -> "MatrixAudit":
    """With eps, test (eps, delta)-privacy, or PML at eps if a floor c or a prior is given."""
    mechanism = Mechanism(mechanism)
    claim = read_privacy_claim(mechanism, eps, delta, neighbours, c, prior)
    return MatrixAudit(mechanism, claim, tuple(notes))


class MatrixAudit(Findings):
    """The verdict and the measures, with their report and their certificate."""

    @cached_property
    def certificate(self) -> dict[str, Any]:
        """The verdict with its evidence, as a JSON document for `recheck`."""
        from verify.auditing.certificate import certify

        return certify(self.claim, self.verdict)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the certificate."""
        write_json(path, self.certificate)

    def to_dict(self) -> dict[str, Any]:
        """A measure's plain number is its upper end, so privacy is never overstated."""
        judged = {"verdict": self.verdict, "claim": self.claim.text} if self.verdict else {}
        inputs, outputs = self.mechanism.shape
        return {
            **judged,
            **{name: json_upper(found.peak.high) for name, found in self.measures.items()},
            "witness": None if self.witness is None else self.witness.to_dict(),
            "inputs": inputs,
            "outputs": outputs if outputs <= 2**53 else None,
            "exact": self.mechanism.is_exact,
            "measures": {name: found.to_dict() for name, found in self.measures.items()},
            "bounds": [asdict(row) | {"share": row.share} for row in self.bounds],
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        return report(self)
