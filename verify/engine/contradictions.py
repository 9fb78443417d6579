"""Refuse hypotheses that nothing satisfies."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from verify.checker.proofs import Unproved, check_proof
from verify.checker.regions import symbolic_scope
from verify.checker.symbolic.cases import Branch, each_case
from verify.engine.provers import find_basis
from verify.errors import InputError, Undecidable
from verify.language.statement import Statement
from verify.language.syntax import ZERO, Node, apply
from verify.reductions.question import Question, questions

_SECONDS = 0.5
_NEGATIONS = {"<=": [">"], "<": [">="], ">=": ["<"], ">": ["<="], "==": ["<", ">"]}


def refuse_contradiction(statement: Statement) -> None:
    """Raise InputError if the hypotheses provably exclude everything."""
    bare = replace(statement, goals=(apply("<=", ZERO, ZERO),), is_claim=True)
    if not _has_no_point(questions(bare)[0]) and not any(_refuted_hypotheses(bare)):
        return
    typed = [*statement.given, *(f"{k} = {v!s:.60}" for k, v in statement.settings.items())]
    domains = [domain.text for domain in statement.domains if len(domain.text) < 60]
    natural = [f"the natural domains ({', '.join(domains)})"] if domains else []
    listed = " together with ".join(filter(None, ["; ".join(typed), *natural]))
    raise InputError(
        f"The hypotheses are contradictory: nothing satisfies {listed}. Drop or weaken one of them."
    )


def _has_no_point(question: Question) -> bool:
    def is_empty(branch: Branch) -> bool:
        symbolic_scope(question, branch)
        return branch.find() is None

    with suppress(Undecidable, ArithmeticError):
        return all(each_case(is_empty, _SECONDS))
    return False


def _refuted_hypotheses(statement: Statement) -> Iterator[Node]:
    """The hypotheses whose negation follows from the others."""
    for hypothesis in filter(statement.unknowns, reversed(statement.hypotheses)):
        others = tuple(h for h in statement.hypotheses if h != hypothesis)
        for op in _NEGATIONS[hypothesis.op]:
            denial = replace(statement, goals=(apply(op, *hypothesis.args),), hypotheses=others)
            with suppress(Unproved):
                hooks = {"seconds": _SECONDS, "find_basis": find_basis}
                check_proof(questions(denial)[0], {"method": "regions"}, **hooks)
                yield hypothesis
