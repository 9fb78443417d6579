"""Bring the mechanisms of a question into one class, for the reductions that read only that class.

Each conversion is a bound on one measure between the rows of one mechanism. A rule gives it, or
where all numbers are fixed, the worst case that a reduction finds.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import ROUND_CEILING, Context

from flint import fmpq

from verify.arithmetic import Number, above, is_infinite, rational
from verify.checker.chaining.steps import further_claim, read_step
from verify.checker.evidence import Evidence
from verify.engine.attempts import try_point
from verify.engine.chaining.bounds import Bounds
from verify.engine.chaining.matching import matches
from verify.engine.chaining.rules import Application, Bound, Rule, claim_step, lemma_rule
from verify.errors import InputError, Rejected, Undecidable
from verify.language.classes import template
from verify.language.products import measure_between_rows
from verify.language.statement import Statement
from verify.language.syntax import MECHANISM, ZERO, K, Node, apply, in_order, number
from verify.language.vocabulary import quantities
from verify.reductions.structure import STRUCTURAL_LEMMAS

_PURE = template("between_rows(Dmax(A, B), K)")
# Other classes convert to these, and they compose.
_USUAL = (_PURE.args[0], template("between_rows(zCDP(A, B), K)").args[0])
_DIGITS = 20


def rounded_up(value: Number, digits: int = _DIGITS) -> fmpq:
    """A decimal, unless it is a fraction of no more digits already."""
    high, context = above(value), Context(digits, ROUND_CEILING)
    is_short = max(abs(high.p), high.q) < 10**digits
    return high if is_short else rational(context.divide(int(high.p), int(high.q)))


def largest(statement: Statement, formula: Node, premises: Sequence[Node] = ()) -> Node | None:
    """A number that the reductions show the formula never to exceed."""
    with suppress(Rejected, InputError, Undecidable):
        claim = further_claim(statement, apply("<=", formula, ZERO), *premises)
        evidence = Evidence(replace(claim, goals=(formula,), is_claim=False))
        for point in evidence.covering_points or ():
            try_point(evidence, 0, point)
        if (upper := evidence.upper) is not None and not is_infinite(upper):
            return number(rounded_up(upper))
    return None


def conversions(bounds: Bounds, formula: Node) -> Iterator[tuple[list[Node], list[Application]]]:
    """For each measure, new bounds on it that leave no mechanism of the formula without one."""
    hypotheses = bounds.statement.hypotheses
    stated = {smaller: larger for h in hypotheses for smaller, larger in in_order(h)}
    named = (node for node in formula.walk() if node.op == "object" and node.kind == MECHANISM)
    mechanisms = list(dict.fromkeys(named))
    measures = [q.args[0] for q in bounds.statement.quantities if q.op == "between_rows"]
    is_on_rows = all(map(measure_between_rows, quantities(formula)))
    for measure in dict.fromkeys([*measures, *_USUAL * is_on_rows]):
        wanted = [apply("between_rows", measure, mechanism) for mechanism in mechanisms]
        if measure == _USUAL[0]:  # the reductions read it as a hockey stick of 0
            wanted = [q for q in wanted if not _is_pure(q.args[1], hypotheses)]
        else:
            wanted = [q for q in wanted if q not in stated]
        found = {q: _converted(bounds, q) for q in wanted if q not in formula.walk()}
        if found and all(found.values()):
            steps = [_with_its_relation(bounds, q, bound) for q, bound in found.items() if bound]
            yield [relation for relation, _ in steps], [a for _, own in steps for a in own]


def _is_pure(mechanism: Node, hypotheses: Sequence[Node]) -> bool:
    pattern = template("eta(g, K) <= 0")
    return any(any(matches(pattern, h, {K.text: mechanism})) for h in hypotheses)


def _converted(bounds: Bounds, quantity: Node) -> Bound | None:
    statement = bounds.statement
    if not statement.parameters and (level := largest(statement, quantity)):
        evidence = Evidence(further_claim(statement, apply("<=", quantity, level)))
        try_point(evidence, 0, {})
        with suppress(Rejected):
            step = read_step(statement, document := claim_step(evidence))
            rule = Rule("", lambda: statement, lambda prove: document)
            return Bound(level, [Application(rule, {}, step)])
    return next(bounds.closed(quantity), None)


def _with_its_relation(
    bounds: Bounds, quantity: Node, bound: Bound
) -> tuple[Node, Sequence[Application]]:
    if quantity.args[0] != _USUAL[0]:
        return apply("<=", quantity, bound.formula), bound.applications
    rule = lemma_rule("inverses", STRUCTURAL_LEMMAS["inverses"].forms[0])
    last = bounds.application(rule, {"M": quantity.args[1], "r": bound.formula})
    return last.step.conclusions[0], [*bound.applications, last]
