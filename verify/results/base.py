"""What the results of claims and of worst cases have in common."""

from collections.abc import Iterable
from functools import cached_property
from inspect import getmembers
from os import PathLike
from typing import Any

from verify.checker import certificate
from verify.checker.evidence import Evidence
from verify.checker.exact_text import Decoder
from verify.language.evaluate import Scope
from verify.language.syntax import Node
from verify.language.vocabulary import QUANTITIES
from verify.results.certificate import certificate_of, described
from verify.results.displayed import Result
from verify.results.witness import Witness
from verify.saving import write_json


def _has_own_function(formula: Node) -> bool:
    """At any depth, so also in what `between_rows` measures."""
    if formula.op in QUANTITIES and "function" in QUANTITIES[formula.op].kinds:
        return True
    return not formula.is_data and any(map(_has_own_function, formula.args))


class CheckedResult(Result):
    def __init__(self, evidence: Evidence, notes: Iterable[str] = ()) -> None:
        self.evidence, self.notes = evidence, tuple(notes)

    def __getstate__(self) -> dict[str, Any]:
        """Evidence holds functions and FLINT's objects, so a pickle holds a certificate."""
        cached = dict(getmembers(type(self), lambda member: isinstance(member, cached_property)))
        kept = {name: value for name, value in vars(self).items() if name not in cached}
        return kept | {"evidence": certificate_of(self.evidence, every_point=True)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        evidence = certificate.read_statement(state["evidence"])
        certificate.present(evidence, state["evidence"], Decoder())
        vars(self).update(state, evidence=evidence)

    @cached_property
    def certificate(self) -> dict[str, Any]:
        """The statement and its evidence, as a JSON document for `recheck`."""
        return certificate_of(self.evidence)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the certificate."""
        write_json(path, self.certificate)

    def proof(self, format: str = "text") -> str:
        """The evidence as "text", "markdown" or a "latex" document, for people to read."""
        from verify.results.proof_text import proof_text

        return proof_text(self.evidence, self.trusts, format)

    @property
    def lemmas(self) -> dict[str, str]:
        return self.evidence.lemmas

    @property
    def trusts(self) -> list[str]:
        """The tools that the answer rests on."""
        proofs = () if self.evidence.counterexample else self.evidence.proofs.values()
        tools = [tool for proof in proofs for tool in proof.trusts]
        if any(map(_has_own_function, self.evidence.statement.quantities)):
            from verify.model.generator import trust

            tools.append(trust())
        return ["exact and ball arithmetic (FLINT)", *dict.fromkeys(tools)]

    def _witness_of(self, scope: Scope | None) -> Witness | None:
        if scope is None:
            return None
        return Witness(described(self.evidence, scope), self.evidence.statement)

    def _statement_dict(self) -> dict[str, Any]:
        statement = self.evidence.statement
        return {"statement": statement.text, "given": list(statement.given)}

    def _given_text(self) -> str:
        statement = self.evidence.statement
        fixed = [
            f"{k} = {v}" if isinstance(v, str) else f"{k} as set"
            for k, v in statement.settings.items()
        ]
        return "; ".join([*statement.given, *fixed])

    def _trust_text(self) -> str:
        lemmas = [f"lemmas: {', '.join(self.lemmas)}"] if self.lemmas else []
        return "; ".join(lemmas + self.trusts)
