"""Prove a claim as `regions` does, with an argument of calculus as the last step of each region."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from verify.checker import regions
from verify.checker.calculus import JSON, Account, check_argument
from verify.checker.calculus.reduced import RealStatement, real_statement
from verify.checker.exact_text import expect
from verify.checker.proofs import SECONDS, Proof, Unproved
from verify.checker.symbolic import smt
from verify.checker.symbolic.cases import Branch, each_case
from verify.checker.symbolic.logic import FALSE
from verify.deadline import time_left
from verify.errors import InputError, Undecidable
from verify.language.evaluate import Scope
from verify.language.syntax import ZERO, Node
from verify.reductions.question import Question

# A solver's hook, which is given the goal, the hypotheses, the integers and some seconds.
FindArgument = Callable[[Node, Iterable[Node], Collection[str], float], JSON | None]


class Case(NamedTuple):
    """A region and its last step. Without an account, z3 closed it as it stands."""

    region: regions.Region
    statement: RealStatement | None
    account: Account | None


class Arguments:
    """The arguments of a proof, each under its goal. With a hook, more are found as need be."""

    def __init__(self, document: Mapping[str, Any], find: FindArgument | None) -> None:
        listed = expect(document.get("arguments", []), list, "the arguments")
        self.known, self.find = [expect(entry, dict, "an argument") for entry in listed], find
        self.failure: Unproved | None = None

    def account(self, statement: RealStatement) -> Account | None:
        goal, hypotheses, integers, *_ = statement
        for entry in (entry for entry in self.known if entry.get("goal") == goal.text):
            try:
                return check_argument(goal, hypotheses, integers, entry.get("argument", {}))
            except Unproved as failure:
                self.failure = None if self.find else failure
        if self.find and (argument := self.find(goal, hypotheses, integers, time_left())):
            self.known.append({"goal": goal.text, "argument": argument})
            return check_argument(goal, hypotheses, integers, argument)
        return None


def check(
    question: Question,
    document: Mapping[str, Any],
    seconds: float = SECONDS,
    find_basis: regions.FindBasis | None = None,
    find_argument: FindArgument | None = None,
) -> Proof:
    question, chosen = regions.with_relaxation(question, document)
    bases = regions.Bases(regions.read_bases(document), find_basis)
    arguments = Arguments(document, find_argument)
    tightness = regions.Tightness(regions.is_exact(question))

    def prove(branch: Branch) -> Case:
        region = regions.bounded(question, branch, regions.symbolic_scope(question, branch), bases)
        scope = regions.with_targets(region)
        failure = regions.violation(question, branch, scope)
        statement = None if failure == FALSE else _written_down(region, scope)
        if (account := statement and arguments.account(statement)) is None:
            reason = str(arguments.failure or "no argument of calculus was found")
            regions.refuse(region, failure, reason)
        if account and _is_attained(account):
            tightness.is_judged = True
        else:
            tightness.examine(region, lambda: regions.slack(region, scope))
        return Case(region, statement, account)

    details = list(each_case(prove, seconds))
    written = {"method": "calculus", **chosen, "bases": regions.write_bases(bases.known)}
    written["arguments"] = arguments.known
    return Proof(
        written, question.lemmas, (smt.TRUST,), bool(tightness), tightness.slack_at, details
    )


def _written_down(region: regions.Region, scope: Scope) -> RealStatement | None:
    with suppress(InputError):  # a bound that is too large for a formula
        return real_statement(region, scope)
    return None


def _is_attained(account: Account) -> bool:
    """Whether the bound that the reductions give is the claim's own."""
    with suppress(Undecidable):
        return account.claim.domain.simplify(account.claim.margin) == ZERO
    return False
