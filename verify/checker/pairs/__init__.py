"""Prove a claim on divergences of a pair for all parameters, by leaving a few reals to calculus.

A proof names its `route`, and lists `choices`: multipliers, or the limits to keep on an event. The
targets that the route does not fit are bounded by their own reductions, as in `regions`. An
instance under `attained` shows that the bound is tight.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from verify.checker import regions
from verify.checker.calculus import JSON, Account
from verify.checker.calculus.method import Arguments, FindArgument
from verify.checker.calculus.reduced import (
    RealStatement,
    ReducedFormulas,
    in_the_case,
    real_statement,
)
from verify.checker.exact_text import expect
from verify.checker.pairs.attained import is_attained
from verify.checker.pairs.event import EventBound, require_points
from verify.checker.pairs.lemmas import lemmas_of
from verify.checker.pairs.routes import ROUTES, Route, Setting, subjects
from verify.checker.pairs.steps import CONTRADICTION, PairStep
from verify.checker.proofs import SECONDS, Proof, Unproved
from verify.checker.symbolic import smt
from verify.checker.symbolic.cases import Branch, each_case
from verify.checker.symbolic.logic import FALSE
from verify.deadline import time_left
from verify.errors import Rejected
from verify.reductions.question import Question

MAX_CHOICES = 100
_TRIAL_SECONDS = 2.0  # for an instance that a solver proposes
# A solver's hook. It is also given the choices that other cases have taken.
Propose = Callable[[Route, RealStatement, Sequence[JSON]], Iterable[JSON]]


class Taken(NamedTuple):
    route: Route
    choice: JSON
    step: PairStep
    accounts: Sequence[Account]  # of its premises


class PairCase(NamedTuple):
    """Without a statement, z3 closed the case as it stands."""

    region: regions.Region
    statement: RealStatement | None = None
    taken: Sequence[Taken] = ()
    account: Account | None = None  # of what the last step leaves


class _Choices:
    def __init__(self, document: Mapping[str, Any], arguments: Arguments, propose: Propose | None):
        listed = expect(document.get("choices", []), list, "the choices")
        if len(listed) > MAX_CHOICES:
            raise Rejected(f"a proof may have {MAX_CHOICES} choices")
        self.known: list[JSON] = [expect(choice, dict, "a choice") for choice in listed]
        self.arguments, self.propose = arguments, propose

    def close(
        self, case: PairCase, statement: RealStatement | None, routes: list[Route]
    ) -> PairCase | None:
        """The case with a step on each route and an argument for what is left, if there is one."""
        if statement is None:
            return case
        if not routes:
            account = self.arguments.account(statement)
            return account and case._replace(account=account)
        route, *others = routes
        for choice in self.propose(route, statement, self.known) if self.propose else self.known:
            if taken := self._taken(route, statement, choice):
                further = case._replace(taken=[*case.taken, taken])
                if closed := self.close(further, taken.step.left, others):
                    self.known += [choice] * (choice not in self.known)
                    return closed
        return None

    def _taken(self, route: Route, statement: RealStatement, choice: JSON) -> Taken | None:
        with suppress(Rejected):  # it may be another case's choice
            step, accounts = route.step(statement, choice), []
            for premise in step.premises:
                if (account := self.arguments.account(premise)) is None:
                    return None
                accounts.append(account)
            return Taken(route, choice, step, accounts)
        return None


def check(
    question: Question,
    document: Mapping[str, Any],
    seconds: float = SECONDS,
    find_basis: regions.FindBasis | None = None,
    find_argument: FindArgument | None = None,
    propose: Propose | None = None,
    find_instance: Callable[[Question, Sequence[PairCase]], JSON | None] | None = None,
) -> Proof:
    route = expect(document.get("route"), str, "the route")
    if route not in ROUTES or not (chosen := subjects(question, route)):
        raise Unproved(f"no route named '{route[:40]}' fits the claim")
    own = [subject.target.formula for subject in chosen]
    targets = (t._replace(reduction=None) if t.formula in own else t for t in question.targets)
    question = replace(question, targets=tuple(targets))
    bases = regions.Bases(regions.read_bases(document), find_basis)
    choices = _Choices(document, Arguments(document, find_argument), propose)

    def prove(branch: Branch) -> PairCase:
        region = regions.bounded(question, branch, regions.symbolic_scope(question, branch), bases)
        scope = regions.with_targets(region)
        if (failure := regions.violation(question, branch, scope)) == FALSE:
            return PairCase(region)
        setting = Setting(question, write := ReducedFormulas(region, scope))
        routes = [found for subject in chosen if (found := setting.route(subject, route))]
        plain = real_statement(region, scope)
        goal, given = (plain.goal, plain.hypotheses) if plain else (CONTRADICTION, ())
        statement = in_the_case(region, write, goal, given, [x.text for x in write.names.values()])
        statement = statement._replace(bounds=plain.bounds if plain else ())
        for event in (found for found in routes if isinstance(found, EventBound)):
            require_points(event, statement)
        if closed := choices.close(PairCase(region, statement), statement, routes):
            return closed
        reason = choices.arguments.failure or f"no argument was found on the route '{route}'"
        regions.refuse(region, failure, str(reason))
        return PairCase(region)

    details = list(each_case(prove, seconds))
    written: dict[str, Any] = {
        "method": "pairs",
        "route": route,
        "bases": regions.write_bases(bases.known),
    }
    written |= {"choices": choices.known, "arguments": choices.arguments.known}
    lemmas = question.lemmas | lemmas_of(route, chosen, any("orders" in x for x in choices.known))
    instance = find_instance(question, details) if find_instance else document.get("attained")
    seconds = min(_TRIAL_SECONDS, time_left() / 2) if find_instance else seconds
    tight = instance is not None and is_attained(question, instance, seconds)
    written |= {"attained": instance} if tight else {}
    return Proof(written, lemmas, (smt.TRUST,), tight, details=details)
