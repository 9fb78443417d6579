"""A claim's result, reduced to what can pass between processes."""

from dataclasses import dataclass
from typing import Any

from verify.results.displayed import Result
from verify.results.witness import Witness


@dataclass(frozen=True, repr=False)
class Record(Result):
    verdict: str
    tight: bool | None
    scope: str
    witness: Witness | None
    certificate: dict[str, Any] | None
    fails_as: str | None
    document: dict[str, Any]
    text: str

    @staticmethod
    def of(result: Any) -> "Record":
        found = result.verdict, result.tight, result.scope, result.witness
        certificate, fails_as = (getattr(result, x, None) for x in ("certificate", "fails_as"))
        return Record(*found, certificate, fails_as, result.to_dict(), repr(result))

    def to_dict(self) -> dict[str, Any]:
        return self.document

    def __repr__(self) -> str:
        return self.text
