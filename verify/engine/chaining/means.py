"""Rules on information and entropy, as the means of rules that are linear in KL."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

from verify.checker.chaining.means import averaged
from verify.checker.evidence import Evidence
from verify.checker.proofs import Unproved
from verify.engine.chaining.rules import Prove, Rule, built_in_rules, lemma_rules, rule_to_prove
from verify.language.reader import read_claim
from verify.language.syntax import MECHANISM, Node, apply, as_typed, named_object
from verify.language.vocabulary import quantities
from verify.reductions.question import Question
from verify.results.certificate import certificate_of

# Means that need rearranging to be bounds, each with its rule and the name of its prior.
_REARRANGED = {
    "MI(X, M) <= entropy(X @ M)": ("0 <= entropy(X @ M)", "X"),
    "entropy(Y) <= log(inputs)": ("KL(X, Y) <= log(inputs) + (1 + chi2(X, Y))/inputs - 1", "Y"),
}
_STAGE = named_object("L", MECHANISM)


def with_means(question: Question, own: Sequence[Rule]) -> list[Rule]:
    """A user's rules and the built-in ones, and their means if the question can use them."""
    has_means = any(q.op in ("MI", "entropy") for q in question.statement.quantities)
    means = [*_means_of(own), *_built_in_means()] if has_means else []
    return [*own, *built_in_rules(), *means]


def _means_of(rules: Iterable[Rule]) -> Iterator[Rule]:
    for rule in (rule for rule in rules if "KL(" in rule.text):
        compared = (q.args for q in quantities(rule.statement.goals[0]) if q.op == "KL")
        for pair in dict.fromkeys(tuple(_source(x).text for x in pair) for pair in compared):
            with suppress(Unproved):
                yield _mean(rule, *pair)


def _source(distribution: Node) -> Node:
    return _source(distribution.args[0]) if distribution.op == "@" else distribution


def _mean(rule: Rule, point: str, prior: str, rearranged: str | None = None) -> Rule:
    statement = (
        read_claim(rearranged, (), {}) if rearranged else averaged(rule.statement, point, prior)[0]
    )

    def source(prove: Prove) -> Mapping[str, Any] | None:
        found = rule.source(prove)
        return found and {**found, "mean over": point, "drawn from": prior}

    return Rule(statement.goals[0].text, lambda: statement, source)


def _after_a_stage(lemma: Rule) -> Rule:
    """The lemma about two outputs of a further mechanism, with its proof in one step."""
    objects = {x.text: x for x in lemma.statement.goals[0].walk() if x.op == "object"}
    values = {k: x if x.kind == MECHANISM else apply("@", x, _STAGE) for k, x in objects.items()}
    claim = as_typed(lemma.statement.goals[0].substitute(values))

    def source(prove: Prove) -> Mapping[str, Any] | None:
        step = {**(lemma.source(prove) or {}), "with": {k: x.text for k, x in values.items()}}
        evidence = Evidence(read_claim(claim, (), {}))
        evidence.prove(0, {"method": "chaining", "steps": [step]})
        return {"theorem": certificate_of(evidence)}

    return Rule(claim, partial(read_claim, claim, (), {}), source)


@cache
def _built_in_means() -> list[Rule]:
    """Where a lemma gives the entropy of the prior, a first stage gives its information."""
    on_inputs = (x for x in lemma_rules() if "KL(X @ M, Y @ M)" in x.text and "KL(X, Y)" in x.text)
    found = list(_means_of([*built_in_rules(), *map(_after_a_stage, on_inputs)]))
    for claim, (rule, prior) in _REARRANGED.items():
        found.append(_mean(rule_to_prove(rule, ()), "X", prior, claim))
    return found
