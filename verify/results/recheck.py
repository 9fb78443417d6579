"""The answer to whether a certificate establishes what it says."""

from dataclasses import dataclass
from typing import Any

from verify.results.base import Result
from verify.results.claim import ClaimResult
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

    def to_dict(self) -> dict[str, Any]:
        found = {} if self.result is None else self.result.to_dict()
        return {"valid": self.valid, "reason": self.reason, "verdict": self.verdict, **found}

    def __repr__(self) -> str:
        if self.result is None:
            return f"invalid certificate: {self.reason}"
        lemmas = [f"\nLemma ({name}). {text}" for name, text in self.result.lemmas.items()]
        return f"valid certificate: {self.result!r}" + "".join(lemmas)
