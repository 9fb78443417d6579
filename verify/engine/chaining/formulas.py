"""Stronger claims by rules that speak only of parameters: each bounds a part of the inequality."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, product
from typing import NamedTuple

from verify.checker.chaining.steps import instance_of
from verify.engine.chaining.matching import matches
from verify.engine.chaining.rules import Application, Bound, Rule
from verify.engine.chaining.samples import Samples
from verify.engine.chaining.stronger import StrongerClaim
from verify.errors import InputError, Rejected
from verify.language.statement import Statement
from verify.language.syntax import Node, apply, in_order
from verify.language.vocabulary import QUANTITIES
from verify.reductions.question import Question, signed_args

_MAX_CHOICES = 64


class _Part(NamedTuple):
    formula: Node
    bounds: Sequence[Bound]  # that can only make the claim harder


def by_formulas(question: Question, rules: Sequence[Rule], seed: int) -> Iterator[StrongerClaim]:
    """Those that replace the most parts come first."""
    assert question.larger
    statement, op = question.statement, "<" if question.strict else "<="
    rules = [rule for rule in rules if not any(f"{word}(" in rule.text for word in QUANTITIES)]
    sides = ((question.smaller, 1), (question.larger, -1))
    parts = [part for side, sign in sides for part in _parts(side, sign, statement, rules)]
    samples = None
    for chosen in islice(product(*([*part.bounds, None] for part in parts)), _MAX_CHOICES):
        used = {part.formula: bound for part, bound in zip(parts, chosen, strict=True) if bound}
        if used:
            values = {formula.text: bound.formula for formula, bound in used.items()}
            relation = apply(op, *(side.substitute(values) for side, _ in sides))
            applications = [a for bound in used.values() for a in bound.applications]
            samples = samples or Samples(question, seed)
            premises = (p for application in applications for p in application.step.premises)
            if all(map(samples.allow, [relation, *premises])):
                yield StrongerClaim(relation, applications, opaque=list(used))


def _parts(node: Node, sign: int, statement: Statement, rules: Sequence[Rule]) -> Iterator[_Part]:
    """The outermost ones that a rule bounds."""
    if node.op in QUANTITIES or not node.args:
        return
    if bounds := [bound for rule in rules for bound in _bounds(node, sign, statement, rule)]:
        yield _Part(node, bounds)
    else:
        for arg, inner in signed_args(node, sign):
            yield from _parts(arg, inner, statement, rules)


def _bounds(node: Node, sign: int, statement: Statement, rule: Rule) -> Iterator[Bound]:
    for pair in (pair for goal in rule.statement.goals for pair in in_order(goal)):
        pattern, bound = pair[::sign]
        for values in matches(pattern, node, {}) if pattern.args else ():
            if values.keys() >= set(rule.statement.parameters):
                with suppress(Rejected, InputError):
                    step = instance_of(rule.statement, values, statement)
                    yield Bound(bound.substitute(values), [Application(rule, values, step)])
