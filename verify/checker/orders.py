"""Prove a bound on zCDP by its definition: as a bound on the Renyi divergence of a free order."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from verify.checker.evidence import Evidence
from verify.checker.exact_text import expect
from verify.checker.proofs import Proof, Unproved
from verify.language.syntax import ONE, ZERO, Node, apply, name
from verify.reductions.question import Question


def at_every_order(question: Question) -> Evidence | None:
    """The same claim with a further parameter, if it bounds a zCDP. It has no evidence yet."""
    statement, smaller = question.statement, question.smaller
    divergence = smaller.args[0] if smaller.op == "between_rows" else smaller
    if divergence.op != "zCDP" or question.larger is None or question.strict:
        return None
    taken = {*statement.parameters, *statement.definitions, *statement.mentions}
    order = name(next(x for k in range(len(taken) + 1) if (x := f"alpha{k or ''}") not in taken))
    renyi: Node = apply("Renyi", order, *divergence.args)
    if divergence != smaller:
        renyi = apply("between_rows", renyi, smaller.args[1])
    goal = apply("<=", renyi, apply("*", order, question.larger))
    hypotheses = (*statement.hypotheses, apply("<", ONE, order), apply("<", ZERO, order))
    return Evidence(replace(statement, text=goal.text, goals=(goal,), hypotheses=hypotheses))


def check(question: Question, document: Mapping[str, Any], **options: Any) -> Proof:
    if (evidence := at_every_order(question)) is None:
        raise Unproved("the claim is no bound on zCDP")
    evidence.prove(0, expect(document.get("proof"), dict, "the proof at every order"), **options)
    inner = evidence.proofs[0]
    written = {"method": "orders", "proof": inner.document}
    return Proof(written, inner.lemmas, inner.trusts, details=[evidence])
