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
    document: dict[str, Any]
    text: str

    @staticmethod
    def of(result: Any) -> "Record":
        found = result.verdict, result.tight, result.scope, result.witness
        return Record(*found, getattr(result, "certificate", None), result.to_dict(), repr(result))

    def to_dict(self) -> dict[str, Any]:
        return self.document

    def __repr__(self) -> str:
        return self.text
