"""Split one inequality into what is bounded, what is ranged over, and what is known.

The quantities on the smaller side are the *targets*: a reduction bounds each from above. Those on
the larger side are the *levels*: each is ranged over like a parameter, and its value is a fact
for the reductions. Parameters and levels together are the *coordinates*. Which quantity gets
which role only affects how sharp the answer is, because a level takes every possible value and a
target is enclosed from both sides.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from flint import fmpq

from verify.language.statement import Statement
from verify.language.syntax import INFINITY, ONE, ZERO, Node, apply, number
from verify.language.vocabulary import QUANTITIES, natural_range
from verify.reductions.facts import Fact, Facts, as_hockey_stick
from verify.reductions.reduction import Reduction
from verify.reductions.registry import REDUCTIONS


class Target(NamedTuple):
    """A subformula and the reduction that bounds it: from below if `negated`, as -formula."""

    formula: Node
    reduction: Reduction | None
    negated: bool = False

    @property
    def maximised(self) -> Node:
        return apply("neg", self.formula) if self.negated else self.formula


@dataclass(frozen=True, eq=False)
class Question:
    """Is smaller <= larger (or <) everywhere? With no larger side: how large can it be?"""

    statement: Statement
    smaller: Node
    larger: Node | None
    strict: bool
    targets: tuple[Target, ...]
    levels: tuple[Node, ...]
    facts: Facts

    @cached_property
    def coordinates(self) -> tuple[str, ...]:
        return (*self.statement.parameters, *(level.text for level in self.levels))

    @cached_property
    def lemmas(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for target in self.targets:
            if reduction := target.reduction:
                found |= {
                    **reduction.lemmas,
                    **reduction.further_lemmas(target.maximised, self.facts),
                }
        return found

    @cached_property
    def filters(self) -> tuple[Node, ...]:
        """Relations among the coordinates that every instance of the hypotheses satisfies."""
        direct = [h for h in self.statement.hypotheses if self._is_on_coordinates(h)]
        return tuple(dict.fromkeys([*direct, *_consequences(self.facts)]))

    @cached_property
    def budgets(self) -> tuple[Node, ...]:
        """That no upper bound exceeds its quantity's range. Tightness is judged only there."""
        highs = [(bound, natural_range(quantity)[1]) for quantity, bound in self.facts.upper]
        return tuple(apply("<=", b, number(high)) for b, high in highs if isinstance(high, fmpq))

    @cached_property
    def is_exact(self) -> bool:
        """Whether the one target's bound is its true worst case, at every admissible point."""
        if not self.targets and not self.levels:
            return all(map(self._is_on_coordinates, self.statement.hypotheses))
        if len(self.targets) != 1 or (reduction := self.targets[0].reduction) is None:
            return False
        understood = all(map(self._is_understood, self.statement.hypotheses))
        return understood and reduction.is_exact(self.targets[0].maximised, self.facts)

    def _is_understood(self, relation: Node) -> bool:
        """Whether the filters or the facts hold all that a hypothesis says."""
        is_fact = _is_plain(relation, self.statement) and INFINITY not in relation.args
        return is_fact or self._is_on_coordinates(relation)

    def _is_on_coordinates(self, relation: Node) -> bool:
        compares_objects = any(side.op == "name" and side.objects for side in relation.args)
        if compares_objects:
            return relation.objects <= self.statement.objects.keys()
        return set(self.statement.unknowns(relation)) <= set(self.levels)


def questions(statement: Statement) -> list[Question]:
    """One for each inequality that the statement makes: an equation makes two."""
    if not statement.is_claim:
        return [_question(statement, statement.goals[0], None, False)]
    found = []
    for goal in statement.goals:
        left, right = goal.args
        if goal.op in ("<=", "<", "=="):
            found.append(_question(statement, left, right, goal.op == "<"))
        if goal.op in (">=", ">", "=="):
            found.append(_question(statement, right, left, goal.op == ">"))
    return found


def _question(statement: Statement, smaller: Node, larger: Node | None, strict: bool) -> Question:
    excess = apply("-", smaller, larger) if larger else smaller
    unknowns = statement.unknowns(excess)
    rising = {node for node, sign in _signs(excess, 1) if sign > 0 and node in unknowns}
    measures = {q for q in rising if q.op not in ("minp", "doeblin")} or rising  # side conditions
    falling = {node for node, sign in _signs(excess, 1) if sign < 0}
    bounded = {q for q in measures if "K" in q.objects} or measures - falling or measures
    lifted = [q for q in unknowns if q not in bounded]
    if larger:
        lifted += [q for q in _entangled(statement) if q not in unknowns]
    plain = _facts(statement, ())
    from_below = [t for q in lifted if q not in rising and (t := _target(q, plain, True)).reduction]
    levels = tuple(q for q in lifted if q not in [target.formula for target in from_below])
    if not larger:  # an objective has no coordinates to range over
        bounded, levels = bounded | set(levels), ()
    facts = _facts(statement, levels)
    sides = [smaller, *([larger] if larger else [])]
    targets = [target for side in sides for target in _targets(side, bounded, facts)]
    unique = tuple({target.formula: target for target in targets + from_below}.values())
    return Question(statement, smaller, larger, strict, unique, levels, facts)


def _signs(node: Node, sign: int) -> Iterator[tuple[Node, int]]:
    """Each quantity, and whether the formula seems to rise or fall with it."""
    if node.op in QUANTITIES:
        yield node, sign
        return
    if node.op in ("*", "/") and any(a.op == "number" and a.value < 0 for a in node.args):
        sign = -sign
    for position, arg in enumerate(node.args):
        flips = node.op == "neg" or (node.op in ("-", "/") and position == 1)
        yield from _signs(arg, -sign if flips else sign)


def _target(formula: Node, facts: Facts, negated: bool = False) -> Target:
    maximised = Target(formula, None, negated).maximised
    return Target(
        formula, next((r for r in REDUCTIONS if r.applies(maximised, facts)), None), negated
    )


def _targets(node: Node, bounded: set[Node], facts: Facts) -> Iterator[Target]:
    """The largest subformulas that a reduction bounds whole, and the quantities left over."""
    inside = set(facts.statement.unknowns(node))
    if not inside & bounded:
        return
    target = _target(node, facts) if inside <= bounded else Target(node, None)
    if target.reduction or node.op in QUANTITIES:
        yield target
    else:
        for arg in node.args:
            yield from _targets(arg, bounded, facts)


def _is_plain(relation: Node, statement: Statement) -> bool:
    """Whether a hypothesis bounds one bare quantity by a formula in the parameters."""
    unknowns = [statement.unknowns(side) for side in relation.args]
    return unknowns in ([[relation.args[0]], []], [[], [relation.args[1]]])


def _entangled(statement: Statement) -> list[Node]:
    """Input quantities that the hypotheses bound in a way that no reduction reads directly."""
    awkward = [h for h in statement.hypotheses if not _is_plain(h, statement)]
    found = [q for h in awkward for q in statement.unknowns(h)]
    found += [q for q, _ in _facts(statement, ()).lower if as_hockey_stick(q)]
    return list(dict.fromkeys(q for q in found if "K" not in q.objects))


def _facts(statement: Statement, levels: tuple[Node, ...]) -> Facts:
    upper, lower = [Fact(q, q) for q in levels], [Fact(q, q) for q in levels]
    for relation in statement.hypotheses:
        for side, (quantity, bound) in enumerate((relation.args, relation.args[::-1])):
            if statement.unknowns(quantity) != [quantity] or quantity in levels:
                continue
            if bound.op == "inf" or not set(statement.unknowns(bound)) <= set(levels):
                continue
            at_most = relation.op.startswith(">" if side else "<")
            if at_most or relation.op == "==":
                upper.append(Fact(quantity, bound))
            if not at_most:
                lower.append(Fact(quantity, bound))
    return Facts(statement, tuple(upper), tuple(lower))


def _consequences(facts: Facts) -> Iterator[Node]:
    """A bound on a quantity cannot lie beyond the other end of the quantity's range."""
    for quantity, bound in facts.upper:
        if natural_range(quantity)[0] == 0:
            yield apply("<=", ZERO, bound)
        elif quantity.op == "Dmax":  # the whole alphabet is an event
            yield apply("<=", apply("-", ONE, quantity.args[2]), apply("exp", bound))
    for quantity, bound in facts.lower:
        if isinstance(high := natural_range(quantity)[1], fmpq):
            yield apply("<=", bound, number(high))
        if quantity.op == "minp" and quantity.args[0].op == "name":
            size = facts.statement.size("outputs" if "K" in quantity.objects else "inputs")
            yield from [apply("<=", apply("*", bound, size), ONE)] if size else []
