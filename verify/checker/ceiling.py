"""Bound a worst case by a claim: that the objective is at most a constant, under its hypotheses.

Both cover the instances on which the objective has a value, so whatever establishes the claim
bounds the worst case.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from verify.checker.chaining.steps import established
from verify.checker.evidence import Evidence
from verify.checker.exact_text import expect
from verify.checker.proofs import Proof, Unproved
from verify.language.parser import parse_expression
from verify.language.reader import read_constant
from verify.language.statement import Statement
from verify.language.syntax import Node, apply
from verify.reductions.question import Question


def at_most(objective: Statement, bound: Node) -> Statement:
    goal = apply("<=", objective.goals[0], bound)
    return replace(objective, text=goal.text, goals=(goal,), is_claim=True)


def check(question: Question, document: Mapping[str, Any]) -> Proof:
    if question.statement.is_claim:
        raise Unproved("a ceiling bounds a worst case, and proves no claim")
    ceiling = read_constant(text := expect(document.get("bound"), str, "a ceiling"), "ceiling")
    claim = established(Evidence(at_most(question.statement, parse_expression(text))), document)
    trusts = dict.fromkeys(tool for proof in claim.proofs.values() for tool in proof.trusts)
    return Proof(document, claim.lemmas, tuple(trusts), details=[claim], ceiling=ceiling)
