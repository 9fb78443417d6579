"""What a proof by chaining may apply: the structural lemmas, and statements with certificates."""

import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from verify.checker import certificate
from verify.checker.chaining.steps import Step, is_usable, lemma_statement
from verify.checker.evidence import Evidence
from verify.engine.chaining.matching import Values
from verify.language.reader import read_claim
from verify.language.statement import Statement
from verify.language.syntax import Node, as_typed
from verify.reductions.structure import STRUCTURAL_LEMMAS
from verify.results.certificate import certificate_of

_CATALOGUE = Path(__file__).parents[2] / "theorems"
# Finds the evidence that establishes a claim, with no other rule, or gives None.
Prove = Callable[[Statement], Evidence | None]
# As basic as the lemmas, but the reductions prove them.
_DERIVED = (
    *(f"doeblin({part}) <= doeblin(M @ N)" for part in "MN"),
    *(
        form
        for word in ("joint", "product")
        for form in (
            f"eta_TV({word}(M, N)) <= 1 - (1 - eta_TV(M))*(1 - eta_TV(N))",
            f"eta_TV({word}(M, times=n)) <= 1 - (1 - eta_TV(M))^n",
        )
    ),
)
_certificates: dict[Statement, Mapping[str, Any]] = {}


class Rule:
    """Most rules are never looked at closely, so each is read and certified only when needed."""

    def __init__(
        self,
        text: str,
        read: Callable[[], Statement],
        source: Callable[[Prove], Mapping[str, Any] | None],
    ) -> None:
        self.text, self._read, self.source = text, read, source

    @cached_property
    def statement(self) -> Statement:
        return self._read()


class Application(NamedTuple):
    rule: Rule
    values: Values
    step: Step


class Bound(NamedTuple):
    formula: Node
    applications: Sequence[Application]


def claim_step(evidence: Evidence, premises: Sequence[Node] = ()) -> dict[str, Any]:
    written, given = certificate_of(evidence), {"if": list(map(as_typed, premises))}
    found = {key: written[key] for key in ("points", "proofs")} | (given if premises else {})
    return {"claim": as_typed(evidence.statement.goals[0]), **found}


def lemma_rule(name: str, form: str) -> Rule:
    return Rule(form, partial(lemma_statement, form), lambda prove: {"lemma": name, "form": form})


def certified_rule(document: Mapping[str, Any]) -> Rule:
    statement = certificate.read_statement(document).statement
    return Rule(statement.goals[0].text, lambda: statement, lambda prove: {"theorem": document})


def rule_to_prove(claim: str, given: Sequence[str]) -> Rule:
    statement = read_claim(claim, given, {})

    def source(prove: Prove) -> Mapping[str, Any] | None:
        if statement not in _certificates and (evidence := prove(statement)):
            _certificates[statement] = certificate_of(evidence)
        return {"theorem": _certificates[statement]} if statement in _certificates else None

    assert is_usable(statement), claim
    return Rule(" ".join(goal.text for goal in statement.goals), lambda: statement, source)


def _of_the_catalogue() -> Iterator[Rule]:
    for path in sorted(_CATALOGUE.glob("*.toml")):
        if "\nrule = true" in (text := path.read_text(encoding="utf-8")):
            entries = (entry for entry in tomllib.loads(text)["theorem"] if entry.get("rule"))
            yield from (rule_to_prove(entry["claim"], entry.get("given", [])) for entry in entries)


@cache
def lemma_rules() -> list[Rule]:
    return [lemma_rule(name, f) for name, lemma in STRUCTURAL_LEMMAS.items() for f in lemma.forms]


@cache
def built_in_rules() -> list[Rule]:
    """The lemmas, what follows directly, and the catalogue's entries that are marked as rules."""
    return [*lemma_rules(), *(rule_to_prove(x, ()) for x in _DERIVED), *_of_the_catalogue()]
