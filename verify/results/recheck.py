"""The answer to whether a certificate establishes what it says."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

from verify.checker.evidence import Evidence
from verify.results.displayed import Result

if TYPE_CHECKING:
    from verify.results.claim import ClaimResult
    from verify.results.worst import WorstCase


class Recheck(Result):
    """`result` is what the checker found, if the certificate is valid; `reason` says why not."""

    def __init__(self, evidence: Evidence | None, reason: str | None = None) -> None:
        self._evidence, self.reason = evidence, reason

    def __getstate__(self) -> tuple[Any, ...]:
        return self.result, self.reason

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._evidence, self.reason = None if state[0] is None else state[0].evidence, state[1]

    @cached_property
    def result(self) -> ClaimResult | WorstCase | None:
        if self._evidence is None:
            return None
        if self._evidence.statement.is_claim:
            from verify.results.claim import ClaimResult

            return ClaimResult(self._evidence)
        from verify.results.worst import extreme_of

        return extreme_of(self._evidence)

    @property
    def valid(self) -> bool:
        return self._evidence is not None

    @property
    def verdict(self) -> str | None:
        """The claim's verdict; `undecided` for an invalid certificate, None for a worst case."""
        if self._evidence is None:
            return "undecided"
        return self._evidence.verdict if self._evidence.statement.is_claim else None

    @property
    def lemmas(self) -> dict[str, str]:
        """What a valid certificate takes on trust, besides the tools in `trusts`."""
        return {} if self.result is None else self.result.lemmas

    @property
    def trusts(self) -> list[str]:
        return [] if self.result is None else self.result.trusts

    def proof(self, format: str = "text") -> str:
        from verify.results.document import paragraph
        from verify.results.typesetting import typeset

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
        if not self.lemmas:
            return f"valid certificate: {self.result!r}"
        from verify.results.dual_text import lemma_blocks
        from verify.results.typesetting import typeset

        return f"valid certificate: {self.result!r}\n\n{typeset(lemma_blocks(self.lemmas), 'text')}"
