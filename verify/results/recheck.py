"""The answer to whether a certificate establishes what it says."""

from dataclasses import dataclass
from typing import Any

from verify.results.base import Result
from verify.results.claim import ClaimResult
from verify.results.document import paragraph, typeset
from verify.results.dual_text import lemma_blocks
from verify.results.worst import WorstCase


@dataclass(frozen=True, repr=False)
class Recheck(Result):
    """`result` is what the checker found, if the certificate is valid; `reason` says why not."""

    result: ClaimResult | WorstCase | None
    reason: str | None = None

    @property
    def valid(self) -> bool:
        return self.result is not None

    @property
    def verdict(self) -> str | None:
        """The claim's verdict; `undecided` for an invalid certificate, None for a worst case."""
        if self.result is None:
            return "undecided"
        return self.result.verdict if isinstance(self.result, ClaimResult) else None

    @property
    def lemmas(self) -> dict[str, str]:
        """What a valid certificate takes on trust, besides the tools in `trusts`."""
        return {} if self.result is None else self.result.lemmas

    @property
    def trusts(self) -> list[str]:
        return [] if self.result is None else self.result.trusts

    def proof(self, format: str = "text") -> str:
        if self.result is None:
            return typeset([paragraph(f"There is no proof: {self.reason}.")], format)
        return self.result.proof(format)

    def to_dict(self) -> dict[str, Any]:
        found = {} if self.result is None else self.result.to_dict()
        summary = {"valid": self.valid, "reason": self.reason, "verdict": self.verdict}
        return {**summary, "lemmas": list(self.lemmas), "trusts": self.trusts, **found}

    def __repr__(self) -> str:
        if self.result is None:
            return f"invalid certificate: {self.reason}"
        lemmas = typeset(lemma_blocks(self.lemmas), "text")
        return "\n\n".join(filter(None, [f"valid certificate: {self.result!r}", lemmas]))
