"""Bring the mechanisms of a question into one class, for the reductions that read only that class.

Each conversion is a bound on one measure between the rows of one mechanism. A rule gives it, or
where all numbers are fixed, the worst case that a reduction finds.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import ROUND_CEILING, Context
from itertools import islice

from flint import fmpq

from verify.arithmetic import Number, above, exp, is_infinite, rational
from verify.checker.chaining.steps import further_claim, read_step
from verify.checker.evidence import Evidence
from verify.engine.attempts import try_point
from verify.engine.chaining.bounds import Bounds
from verify.engine.chaining.matching import matches
from verify.engine.chaining.rules import Application, Bound, Rule, claim_step, lemma_rule
from verify.errors import InputError, Rejected, Undecidable
from verify.language.classes import template
from verify.language.evaluate import constant
from verify.language.products import measure_between_rows
from verify.language.statement import Statement
from verify.language.syntax import MECHANISM, ZERO, K, Node, apply, in_order, number
from verify.language.vocabulary import quantities
from verify.reductions.structure import STRUCTURAL_LEMMAS

# Other classes convert to these two, and they compose.
_PURE, _CONCENTRATED = (template(f"between_rows({d}(A, B), K)").args[0] for d in ("Dmax", "zCDP"))
_SLOPES = 8  # at which the profile of a pure mechanism is bounded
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
    statement = bounds.statement
    stated = [smaller for h in statement.hypotheses for smaller, _ in in_order(h)]
    named = (node for node in formula.walk() if node.op == "object" and node.kind == MECHANISM)
    mechanisms = list(dict.fromkeys(named))
    measures = [q.args[0] for q in statement.quantities if q.op == "between_rows"]
    if not statement.parameters or all(map(measure_between_rows, quantities(formula))):
        measures += [_PURE, _CONCENTRATED]
    for measure in dict.fromkeys(measures):
        wanted = (apply("between_rows", measure, mechanism) for mechanism in mechanisms)
        missing = [q for q in wanted if q not in formula.walk()]
        if measure == _PURE:
            impure = (q for q in missing if not _is_pure(q.args[1], statement))
            found = [_as_ldp(bounds, q, not _is_composed(formula)) for q in impure]
        else:
            found = [_converted(bounds, q) for q in missing if q not in stated]
        if found and all(found):
            steps = [step for own in found for step in own]
            yield [relation for relation, _ in steps], [a for _, own in steps for a in own]


def _is_composed(formula: Node) -> bool:
    """A composition is bounded by one guarantee for each part, so more are of no use."""
    return any(node.op.startswith(("joint", "product")) for node in formula.walk())


def _is_pure(mechanism: Node, statement: Statement) -> bool:
    pattern = template("eta(g, K) <= 0")
    return any(any(matches(pattern, h, {K.text: mechanism})) for h in statement.hypotheses)


def _converted(bounds: Bounds, quantity: Node) -> list[Bound]:
    """The relation that bounds it, if one is found."""
    statement, closed = bounds.statement, list(islice(bounds.closed(quantity), 1))
    level = None if statement.parameters else largest(statement, quantity)
    rivals = closed if quantity.op == "between_rows" else []  # a rule may be for another slope
    if level and not any(above(constant(other)) < level.value for other, _ in rivals):
        evidence = Evidence(further_claim(statement, relation := apply("<=", quantity, level)))
        try_point(evidence, 0, {})
        with suppress(Rejected):
            step = read_step(statement, document := claim_step(evidence))
            rule = Rule("", lambda: statement, lambda prove: document)
            return [Bound(relation, [Application(rule, {}, step)])]
    return [Bound(apply("<=", quantity, other), steps) for other, steps in closed]


def _as_ldp(bounds: Bounds, quantity: Node, is_alone: bool) -> list[Bound]:
    """The reductions read pure privacy as a hockey stick of 0. Lower slopes make it sharper."""
    rule = lemma_rule("inverses", STRUCTURAL_LEMMAS["inverses"].forms[0])
    for relation, steps in _converted(bounds, quantity):
        mechanism, level = quantity.args[1], relation.args[1]
        last = bounds.application(rule, {"M": mechanism, "r": level})
        found = [Bound(last.step.conclusions[0], [*steps, last])]
        if not bounds.statement.parameters and is_alone:
            slopes = (rounded_up(exp(constant(level) * k / _SLOPES), 6) for k in range(_SLOPES))
            etas = (apply("eta", number(slope), mechanism) for slope in dict.fromkeys(slopes))
            found += (bound for eta in etas for bound in _converted(bounds, eta))
        return found
    return []
