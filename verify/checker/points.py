"""What the evidence at one point of the coordinates establishes, over all mechanisms."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from flint import fmpq

from verify.arithmetic import INF, Interval, Number, above, below, is_infinite, maximum, minimum
from verify.checker.duality import dual_bound
from verify.errors import Rejected, TooLarge, Undecidable, Undefined
from verify.language.evaluate import Scope
from verify.language.statement import Point
from verify.language.syntax import ZERO, Node
from verify.language.vocabulary import natural_range
from verify.reductions.program import Multipliers, Program
from verify.reductions.question import Question, Target

# Irrational bounds that differ by less are taken to agree. This never decides a proof.
TOLERANCE = fmpq(1, 10**40)
# Below this size a solver's bound has fewer digits than that.
LEAST_SIZE = fmpq(1, 10**20)
_SUMS = ("+", "-")


@dataclass(frozen=True, eq=False)
class PointEvidence:
    goal: int  # which of the statement's inequalities
    point: Point
    multipliers: Mapping[str, Sequence[Multipliers]]  # by target, for each of its programs


class Dual(NamedTuple):
    program: Program
    multipliers: Multipliers
    bound: Number


@dataclass(frozen=True, eq=False)
class Finding:
    offered: PointEvidence
    question: Question
    upper: Number  # no instance at this point has a larger smaller side
    bound: Number  # nor a smaller larger side; an objective has none, and so minus infinity
    witnessed: Scope | None  # the witness, if it was admitted
    duals: Sequence[Dual]  # in the order in which they were used

    @property
    def goal(self) -> int:
        return self.offered.goal

    @property
    def point(self) -> Point:
        return self.offered.point

    @cached_property
    def reached(self) -> Number | None:
        return None if self.witnessed is None else self.witnessed(self.question.smaller)

    @cached_property
    def excess(self) -> Number:
        """A rational or infinity that is at least upper - bound."""
        return _excess(self.upper, self.bound)

    @property
    def holds(self) -> bool:
        """The inequality is established at this point."""
        if self.question.strict and is_infinite(self.upper) and is_infinite(self.bound):
            return bool(self.upper < self.bound)
        return bool(self.excess < 0 if self.question.strict else self.excess <= 0)

    @cached_property
    def agrees(self) -> bool:
        """To a solver's precision. That cannot tell the far tail of a pair problem from 0."""
        question = self.question
        says_it_vanishes = question.larger == ZERO and question.smaller.op not in _SUMS
        has_a_tail = any("pair-problem" in dual.program.lemmas for dual in self.duals)
        if self.holds or question.strict or (says_it_vanishes and has_a_tail):
            return self.holds
        return bool(self.excess <= TOLERANCE * (size_of(self.bound) + LEAST_SIZE))

    @cached_property
    def is_within_budgets(self) -> bool:
        scope = self.question.statement.scope(self.point)
        with suppress(Undecidable):
            return all(map(scope.satisfies, self.question.budgets))
        return False

    @cached_property
    def is_attained(self) -> bool:
        """The witness reaches the bound, with no more than the point allows it."""
        if self.witnessed is None or self.question.larger is None or self.excess < 0:
            return False
        is_here = self._shares(self.question.statement.parameters)
        if not (is_here and keeps_to_the_levels(self.witnessed, self.question, self.point)):
            return False
        sides = self.question.smaller, self.question.larger
        reached, allowed = map(self.witnessed, sides)
        # A difference that is compared with 0 has the digits of its terms.
        terms = [side.args[0] for side in sides if side.op in _SUMS and ZERO in sides]
        room = TOLERANCE * max(map(size_of, (reached, *map(self.witnessed, terms))))
        return all(_excess(x, reached) <= room for x in (self.bound, allowed))

    @cached_property
    def is_feasible(self) -> bool:
        """The witness has exactly the point's coordinates."""
        return self._shares(self.question.statement.parameters, self.question.levels)

    def _shares(self, parameters: Sequence[str], levels: Sequence[Node] = ()) -> bool:
        if (witnessed := self.witnessed) is None:
            return False
        with suppress(Undecidable, Undefined):
            pairs = [(witnessed.values[p], self.point[p]) for p in parameters]
            pairs += [(witnessed(level), self.point[level.text]) for level in levels]
            return all(x == y for x, y in pairs)
        return False

    @cached_property
    def gap(self) -> Number | None:
        """How far the worst case certainly stays below the bound, at a point that is feasible."""
        if self.witnessed is None or not self.is_within_budgets or is_infinite(self.bound):
            return None
        counts = self.excess < 0 and not self.question.has_side_levels and self.is_feasible
        return -self.excess if counts else None


def keeps_to_the_levels(witnessed: Scope, question: Question, point: Point) -> bool:
    """Each level is a budget, or for a least mass a floor."""
    with suppress(Undecidable, Undefined):
        pairs = (
            (witnessed(level), point[level.text])[:: -1 if level.op in ("minp", "doeblin") else 1]
            for level in question.levels
        )
        return all(_excess(*pair) <= TOLERANCE for pair in pairs)
    return False


def size_of(value: Number) -> fmpq:
    """Roughly, and 0 if it may be 0 or is infinite."""
    size = max(below(value, 8), -above(value, 8), fmpq(0))
    return fmpq(0) if is_infinite(size) else size


def _excess(first: Number, second: Number) -> Number:
    first, second = Interval.of(first).high, Interval.of(second).low
    if is_infinite(first) and is_infinite(second) and first == second:
        return fmpq(0)
    try:
        return above(first - second)
    except Undecidable:
        return INF


def examine(question: Question, offered: PointEvidence, witnessed: Scope | None) -> Finding:
    statement, point = question.statement, offered.point
    if point.keys() != set(question.coordinates):
        raise Rejected(f"a point must give exactly these: {', '.join(question.coordinates)}")
    try:
        scope = statement.scope(point)
        whole = all(isinstance(x := point[n], fmpq) and x.q == 1 for n in statement.integers)
        if not whole or not all(map(scope.satisfies, question.filters)):
            raise Rejected("a point breaks the hypotheses")
        duals: list[Dual] = []
        intervals = {
            target.formula.text: _enclosure(question, target, scope, offered, duals)
            for target in question.targets
        }
        scope = statement.scope({**point, **intervals})
        bound = -INF if question.larger is None else Interval.of(scope(question.larger)).low
        upper = Interval.of(scope(question.smaller)).high
        return Finding(offered, question, upper, bound, witnessed, duals)
    except (Undefined, Undecidable) as error:
        raise Rejected(f"a point cannot be evaluated: {error}") from error


def _natural_enclosure(question: Question, formula: Node, scope: Scope) -> Interval:
    ranges = {}
    for quantity in question.statement.unknowns(formula):
        low, high = natural_range(quantity)
        lows = [scope(bound) for q, bound in question.facts.lower if q == quantity]
        highs = [scope(bound) for q, bound in question.facts.upper if q == quantity]
        ranges[quantity.text] = Interval(
            maximum(low, *(Interval.of(x).low for x in lows)),
            minimum(high, *(Interval.of(x).high for x in highs)),
        )
    if formula.text in ranges:
        return ranges[formula.text]
    return Interval.of(question.statement.scope({**scope.values, **ranges})(formula))


def _enclosure(
    question: Question, target: Target, scope: Scope, offered: PointEvidence, duals: list[Dual]
) -> Interval:
    natural = _natural_enclosure(question, target.formula, scope)
    remaining = list(offered.multipliers.get(target.formula.text, ()))

    def maximise(program: Program) -> Number:
        if not remaining:
            raise Undecidable("a program has no multipliers")
        multipliers = remaining.pop(0)
        duals.append(Dual(program, multipliers, dual_bound(program, multipliers)))
        return duals[-1].bound

    if target.reduction is None:
        return natural
    try:
        bound = target.bound(scope, maximise)
    except TooLarge:  # past the limits of the arithmetic, a point says nothing either way
        raise
    except (Undecidable, Undefined, ZeroDivisionError):
        return natural
    bound = Interval.of(bound).high
    if target.negated:
        return Interval(maximum(natural.low, -bound), natural.high)
    return Interval(natural.low, minimum(natural.high, bound))
