"""Claims that keep each argument within its domain. Each is settled like any other claim.

They are closed inequalities, so one that fails at a point fails on a range around it.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from verify.checker.evidence import Evidence
from verify.engine.effort import Effort
from verify.errors import InputError, Undecidable, Undefined
from verify.language.evaluate import Scope, constant
from verify.language.partial import varies
from verify.language.ranges import Ranges
from verify.language.statement import Statement
from verify.language.syntax import (
    INFINITY,
    ONE,
    OVER_PAIRS,
    SIZES,
    ZERO,
    Node,
    apply,
    as_typed,
    name,
)
from verify.language.vocabulary import quantities
from verify.reductions.question import questions

_SECONDS = 1.0  # for z3, on one requirement
_POINTS = 20


class Requirement(NamedTuple):
    claim: Statement
    complaint: str  # what is wrong where the claim fails
    remedy: Node  # the hypothesis that rules that out


def require(requirements: Iterable[Requirement], effort: Effort, example: Scope | None) -> None:
    for claim, complaint, remedy in requirements:
        if not is_evident(claim):
            from verify.engine.goals import probed  # most statements need no solver here

            found = example and _from_example(claim, example, effort)
            if found := found or probed(claim, effort).counterexample:
                raise refusal(complaint, claim.goals[0], found, remedy)


def _from_example(claim: Statement, example: Scope, effort: Effort) -> Scope | None:
    """Objects that meet the hypotheses may be hard to find, so keep these and vary the names."""
    from verify.engine.attempts import offer
    from verify.solvers.points import designed_points

    evidence, names = Evidence(claim), set(claim.goals[0].names) - claim.integers
    points = designed_points(evidence.questions[0], _POINTS, effort.seed) if names else ()
    changes = ({name: point[name] for name in names & point.keys()} for point in points)
    offer(evidence, (example.instance.with_parameters({**example.values, **x}) for x in changes))
    return evidence.counterexample


def refusal(complaint: str, formula: Node, scope: Scope, remedy: Node) -> InputError:
    """`formula` has the parameters and the quantities that are worth showing."""
    from verify.results.witness import assignments

    point = {name: scope.values[name] for name in formula.names}
    for quantity in quantities(formula):
        with suppress(Undefined):
            point[as_typed(quantity)[:120]] = scope(quantity)
    where = f" at {assignments(point)}" if point else ""
    return InputError(
        f"{complaint}{where}, which the hypotheses allow. A verdict has to cover all that they "
        f"allow. Correct the formula, or add the hypothesis '{as_typed(remedy)}'."
    )


def of_domains(statement: Statement) -> Iterator[Requirement]:
    """Each domain in turn, without those after it and the hypotheses that rest on them."""
    waiting = dict(statement.restrictions)
    for relation, argument in statement.restrictions.items():
        meaningless = set(waiting.values())
        kept = [
            h
            for h in statement.hypotheses
            if h not in waiting and not any(meaningless & set(q.walk()) for q in quantities(h))
        ]
        claim = as_claim(statement, apply("<=", *relation.args), kept)
        yield Requirement(claim, f"The argument '{argument}' is outside its domain", relation)
        del waiting[relation]


def of_operations(statement: Statement, operations: list[Node]) -> Iterator[Requirement]:
    for node in operations:
        for goal, remedy in domain_conditions(node, statement):
            kept = [h for h in statement.hypotheses if h not in statement.restrictions]
            if "x" in goal.names and "x" not in statement.parameters:  # inside an f
                kept.append(apply("<", ZERO, name("x")))
            complaint = f"'{as_typed(node)[:120]}' has no value"
            yield Requirement(as_claim(statement, goal, kept), complaint, remedy)


def domain_conditions(node: Node, statement: Statement) -> Iterator[tuple[Node, Node]]:
    """Relations that fail only where an operation has no value, each with its remedy."""
    first, last = node.args[0], node.args[-1]
    for part in first.walk() if node.op in OVER_PAIRS else ():
        for goal, remedy in domain_conditions(part, statement) if part.args else ():
            yield for_all_pairs(node, goal), for_all_pairs(node, remedy)
    if node.op in ("log", "sqrt", "probit"):
        yield (nonnegative := apply("<=", ZERO, first)), nonnegative
    if node.op == "probit":
        yield (probability := apply("<=", first, ONE)), probability
    if node.op == "^" and first == ZERO:
        yield (nonnegative := apply("<=", ZERO, last)), nonnegative
    elif node.op == "^" and not _is_whole(last, statement):
        nonnegative = apply("<=", ZERO, first)
        is_whole = apply("-", apply("floor", last), last)  # 0 if so, and otherwise negative
        either = apply("<=", ZERO, apply("max", first, is_whole))
        is_shown = not varies(last) or Ranges(statement.hypotheses).show(nonnegative)
        remedy = nonnegative if varies(first) else apply("==", apply("floor", last), last)
        yield nonnegative if is_shown else either, remedy


def for_all_pairs(over_pairs: Node, relation: Node) -> Node:
    """That a relation between A and B holds for each pair that a quantity ranges over."""
    smaller, larger = relation.args
    if larger == INFINITY:  # which cannot be taken from an infinite side
        return apply(relation.op, apply(over_pairs.op, smaller, *over_pairs.args[1:]), larger)
    excess = apply("neg", larger) if smaller == ZERO else apply("-", smaller, larger)
    return apply(relation.op, apply(over_pairs.op, excess, *over_pairs.args[1:]), ZERO)


def _is_whole(formula: Node, statement: Statement) -> bool:
    if not varies(formula):
        with suppress(Undecidable):
            return bool(constant(apply("ceil", formula)) == constant(formula))
    if formula.op in ("+", "-", "*", "neg", "abs", "min", "max"):
        return all(_is_whole(arg, statement) for arg in formula.args)
    return formula.op in ("ceil", "floor") or formula.text in statement.integers


def as_claim(statement: Statement, goal: Node, hypotheses: Iterable[Node]) -> Statement:
    return replace(
        statement,
        goals=(goal,),
        hypotheses=tuple(hypotheses),
        definitions={n: value for n, value in statement.definitions.items() if n in SIZES},
        restrictions={},
        is_claim=True,
    )


def is_evident(claim: Statement) -> bool:
    """Whether intervals show the claim, or z3 does with each quantity as a free symbol."""
    if Ranges(claim.hypotheses).show(claim.goals[0]):
        return True
    from verify.checker.regions import unbounded_scope, violation
    from verify.checker.symbolic.cases import Branch, each_case

    def holds(branch: Branch) -> bool:
        scope = unbounded_scope(question, branch)
        return branch.search(violation(question, branch, scope)) is None

    question = questions(claim)[0]
    with suppress(Undecidable, ArithmeticError):
        return all(each_case(holds, _SECONDS))
    return False
