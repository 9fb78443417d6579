"""Refuse x/0, inf - inf, inf/inf and 0*inf where they fill a range, and allow them on a boundary.

A boundary has no volume within what the hypotheses allow, so a point in general position misses
it. A formula that has no value at such a point therefore has none on a range. A smooth formula that
is 0 or infinite on a range is so all around, and one such point tests it. Where the formula or the
hypotheses come in pieces, each point at which a search finds a zero or an infinity is tested too.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache

from verify.arithmetic import is_infinite
from verify.checker.evidence import Evidence
from verify.engine.coverage.requirements import (
    as_claim,
    domain_conditions,
    for_all_pairs,
    is_evident,
    refusal,
)
from verify.engine.effort import Effort
from verify.errors import Undecidable, Undefined
from verify.language.evaluate import Scope
from verify.language.partial import infinities, varies
from verify.language.ranges import Ranges
from verify.language.statement import Statement
from verify.language.syntax import INFINITY, ONE, OVER_PAIRS, ZERO, Node, apply, as_typed
from verify.language.vocabulary import OPERATORS, QUANTITIES, quantities
from verify.model.instance import Instance
from verify.solvers.general_position import in_general_position, step_of

_PIECEWISE = ("min", "max", "abs", "ceil", "floor")
_ZERO_ON_A_RANGE = ("E", "eta", "F", "eta_neighbours", "Dmax", "Df", *OVER_PAIRS)
_MOST_POINTS = 12  # on a boundary, for one condition


def refuse_ranges_of_poles(
    statement: Statement, operations: list[Node], effort: Effort, example: Scope | None
) -> None:
    ranges = Ranges(statement.hypotheses)
    operations = [node for node in operations if set(node.names) <= set(statement.parameters)]
    conditions = {node: list(_conditions(node, ranges)) for node in operations}

    def pole_at(scope: Scope) -> tuple[Node, Node] | None:
        """The innermost operation with no value, and the condition that it needs."""
        for node in filter(lambda node: _lacks_a_value_nearby(node, statement, scope), operations):
            for goal, remedy in (*domain_conditions(node, statement), *conditions[node]):
                with suppress(Undefined, Undecidable):
                    if not scope.truth(goal):
                        return node, _at_its_source(remedy, scope, ranges)
        return None

    def test_near(found: Scope) -> None:
        found = _with_every_name(statement, found)
        scope = in_general_position(statement, found, prefer=lambda near: bool(pole_at(near)))
        if pole := pole_at(scope):
            node, remedy = pole
            shown = found if pole_at(found) == pole else scope
            raise refusal(f"'{as_typed(node)[:120]}' has no value", node, shown, remedy)

    if example and operations:
        test_near(example)
    is_one_piece = example and all(map(_is_one_piece, statement.hypotheses))

    @cache
    def may_fail(goal: Node) -> bool:
        """Any range on which it does fail is tested on the way."""
        claim = as_claim(statement, goal, statement.hypotheses)
        if is_one_piece and _is_smooth(goal):
            return True
        if is_evident(claim):
            return False
        from verify.engine.goals import Goal, goals_of, work_through

        goals = goals_of(_Counterexamples(claim, test_near), effort)
        work_through(goals, Goal.try_first_points, Goal.sample)
        return True

    for node in operations:
        goals = [goal for goal, _ in conditions[node]]
        finite = [goal for goal in goals if INFINITY in goal.args]
        if node.op != "*" or not finite or any(map(may_fail, finite)):  # or a zero does no harm
            for goal in goals:
                may_fail(goal)


def _with_every_name(statement: Statement, found: Scope) -> Scope:
    """A condition's witness lacks the names that only the claim has. Any value is allowed there."""
    values = {**dict.fromkeys(statement.parameters, ONE.value), **found.values}
    return Scope(values, found.instance.with_parameters(values))


class _Counterexamples(Evidence):
    """Hands on each counterexample, and goes on as if it had found none."""

    def __init__(self, claim: Statement, take: Callable[[Scope], None]) -> None:
        super().__init__(claim)
        self.take, self.taken = take, 0

    def consider(self, instance: Instance) -> Scope:
        scope = super().consider(instance)
        if self.counterexample and self.taken < _MOST_POINTS:
            self.counterexample, self.taken = None, self.taken + 1
            self.take(scope)
        return scope


def _conditions(node: Node, ranges: Ranges) -> Iterator[tuple[Node, Node]]:
    """That no operand is a zero or an infinity that could do harm, each with its remedy."""
    for part in node.args[0].walk() if node.op in OVER_PAIRS else ():
        for goal, remedy in _conditions(part, ranges):
            yield for_all_pairs(node, goal), for_all_pairs(node, remedy)
    if node.op not in OPERATORS:
        return
    divisors = {"/": node.args[1:], "^": node.args[:1]}.get(node.op, ())
    unbounded = [arg for arg in node.args if infinities(arg, ranges)]
    factors = [arg for arg in node.args if node.op == "*" and unbounded not in ([], [arg])]
    for zero in filter(varies, divisors):
        yield (nonzero := _nonzero(zero, ranges)), nonzero
    for infinity in filter(varies, unbounded):
        yield (finite := apply("<", _size(infinity, ranges), INFINITY)), finite
    for zero in filter(varies, factors):
        yield (nonzero := _nonzero(zero, ranges)), nonzero


def _size(formula: Node, ranges: Ranges) -> Node:
    return formula if ranges.show(apply("<=", ZERO, formula)) else apply("abs", formula)


def _nonzero(formula: Node, ranges: Ranges) -> Node:
    return apply("<", ZERO, _size(formula, ranges))


def _at_its_source(remedy: Node, scope: Scope, ranges: Ranges) -> Node:
    """In place of a finite formula, ask for what makes it infinite to be finite."""
    if remedy.args[1] != INFINITY:
        return remedy
    source = remedy.args[0]
    while source.op not in QUANTITIES and (
        inner := [arg for arg in source.args if varies(arg) and is_infinite(scope(arg))]
    ):
        source = inner[0]
    if source.op == "log":
        return _nonzero(source.args[0], ranges)
    if source.op == "probit":
        return apply("<", ZERO, apply("*", source.args[0], apply("-", ONE, source.args[0])))
    return apply("<", _size(source, ranges), INFINITY)


def _is_smooth(goal: Node) -> bool:
    """Many quantities have corners, so a sum with one in it may be 0 on a range.

    That makes a formula infinite only through a logarithm, a probit or a power.
    """
    side = goal.args[goal.args[0] == ZERO]
    parts = (side.args[0] if side.op == "abs" else side).walk()
    zeros_matter = INFINITY not in goal.args or any(p.op in ("log", "probit", "^") for p in parts)
    return not any(
        part.op in (*_PIECEWISE, *_ZERO_ON_A_RANGE)
        or (zeros_matter and part.op in ("+", "-") and quantities(part))
        for part in parts
    )


def _is_one_piece(hypothesis: Node) -> bool:
    """A product of quantities or a corner can join a thin part to the rest."""
    parts = (part for side in hypothesis.args for part in side.walk())
    return not any(p.op in _PIECEWISE or (p.op in OPERATORS and quantities(p)) for p in parts)


def _lacks_a_value_nearby(node: Node, statement: Statement, scope: Scope) -> bool:
    """One value of a whole number is a boundary too, so those are also moved a little."""
    if not _lacks_a_value(node, scope):
        return False
    with suppress(Undefined, Undecidable):
        known = {quantity.text: scope(quantity) for quantity in quantities(node)}
        moved = {name: scope.values[name] + step_of(name) for name in statement.integers}
        return _lacks_a_value(node, Scope({**scope.values, **known, **moved}))
    return True


def _lacks_a_value(node: Node, scope: Scope) -> bool:
    try:
        scope(node)
    except Undecidable:
        return False
    except Undefined:
        return True
    return False
