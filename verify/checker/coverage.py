"""What must hold for a verdict to cover everything that the hypotheses allow.

A formula may lack a value on a boundary, as 1/t does at 0. It may not lack one on a whole range,
and the domain of an argument may not cut a range away. Each way in which that could happen is
denied by one claim, a *requirement*, which is settled like any other.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from flint import fmpq

from verify.errors import Undecidable
from verify.language.evaluate import constant
from verify.language.ranges import Ranges
from verify.language.statement import Statement
from verify.language.syntax import SIZES, ZERO, Node, apply, name, number
from verify.language.vocabulary import quantities
from verify.reductions.question import questions

_SECONDS = 1.0  # for z3, on one requirement
_PIECEWISE = ("min", "max", "abs", "ceil", "floor")
_STEP = fmpq(1, 2**40)


class Requirement(NamedTuple):
    claim: Statement
    complaint: str  # what is wrong where the claim fails
    remedy: Node  # the hypothesis that rules that out


def open_requirements(statement: Statement) -> Iterator[Requirement]:
    """Those that neither intervals nor z3 can show from the hypotheses on their own."""
    for requirement in (*_of_domains(statement), *_of_operations(statement)):
        claim = requirement.claim
        if not Ranges(claim.hypotheses).show(claim.goals[0]) and not _follows(claim):
            yield requirement


def _of_domains(statement: Statement) -> Iterator[Requirement]:
    """Each domain in turn, without those after it and the hypotheses that rest on them."""
    waiting = dict(statement.restrictions)
    for relation, argument in statement.restrictions.items():
        meaningless = set(waiting.values())
        kept = [
            h
            for h in statement.hypotheses
            if h not in waiting and not any(meaningless & set(q.walk()) for q in quantities(h))
        ]
        claim = _claim(statement, apply("<=", *relation.args), kept)
        yield Requirement(claim, f"The argument '{argument}' is outside its domain", relation)
        del waiting[relation]


def _of_operations(statement: Statement) -> Iterator[Requirement]:
    nodes = (node for goal in statement.goals for node in goal.walk())
    for node in reversed(dict.fromkeys(n for n in nodes if n.op in ("log", "sqrt", "/", "^"))):
        for goal, remedy in _conditions(node, statement):
            kept = [h for h in statement.hypotheses if h not in statement.restrictions]
            if "x" in goal.names and "x" not in statement.parameters:  # inside an f
                kept.append(apply("<", ZERO, name("x")))
            complaint = f"'{node.text[:120]}' has no value"
            yield Requirement(_claim(statement, goal, kept), complaint, remedy)


def _conditions(node: Node, statement: Statement) -> Iterator[tuple[Node, Node]]:
    """Relations that fail only where an operation has no value on a range, each with its remedy."""
    first, last = node.args[0], node.args[-1]
    nonnegative = apply("<=", ZERO, first)
    if node.op in ("log", "sqrt") and _varies(first):
        yield nonnegative, nonnegative
    if node.op == "^" and _varies(node) and not _is_whole(last, statement):
        is_whole = apply("-", apply("floor", last), last)  # 0 if so, and otherwise negative
        either = apply("<=", ZERO, apply("max", first, is_whole))
        is_shown = not _varies(last) or Ranges(statement.hypotheses).show(nonnegative)
        remedy = nonnegative if _varies(first) else apply("==", apply("floor", last), last)
        yield nonnegative if is_shown else either, remedy
    is_inverse = node.op == "^" and last.op == "number" and last.value < 0
    divisor = last if node.op == "/" else first if is_inverse else ZERO
    if _varies(divisor) and any(part.op in _PIECEWISE for part in divisor.walk()):
        sizes = (apply("abs", _shifted(divisor, side, statement)) for side in (0, 1, -1))
        yield apply("<", ZERO, apply("max", *sizes)), apply("<", ZERO, apply("abs", divisor))


def _varies(formula: Node) -> bool:
    return bool(formula.names or quantities(formula))


def _is_whole(formula: Node, statement: Statement) -> bool:
    if not _varies(formula):
        with suppress(Undecidable):
            return bool(constant(apply("ceil", formula)) == constant(formula))
    if formula.op in ("+", "-", "*", "neg", "abs", "min", "max"):
        return all(_is_whole(arg, statement) for arg in formula.args)
    return formula.op in ("ceil", "floor") or formula.text in statement.integers


def _shifted(formula: Node, side: int, statement: Statement) -> Node:
    """The formula a tiny step away. It is 0 on both sides only if it is 0 on a range."""
    names = (name(n) for n in formula.names if n not in statement.integers)
    steps = {
        node.text: apply("+", node, number(side * rank * _STEP))
        for rank, node in enumerate([*quantities(formula), *names], start=1)
    }
    return formula.substitute(steps) if side else formula


def _claim(statement: Statement, goal: Node, hypotheses: list[Node]) -> Statement:
    return replace(
        statement,
        goals=(goal,),
        hypotheses=tuple(hypotheses),
        definitions={n: value for n, value in statement.definitions.items() if n in SIZES},
        restrictions={},
        is_claim=True,
    )


def _follows(claim: Statement) -> bool:
    """Whether z3 proves the claim with each quantity as a free symbol."""
    from verify.checker.regions import unbounded_scope, violation
    from verify.checker.symbolic.cases import Branch, each_case

    def holds(branch: Branch) -> bool:
        scope = unbounded_scope(question, branch)
        return branch.search(violation(question, branch, scope)) is None

    question = questions(claim)[0]
    with suppress(Undecidable, ArithmeticError):
        return all(each_case(holds, _SECONDS))
    return False
