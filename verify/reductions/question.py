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

from verify.arithmetic import Number
from verify.language.statement import Statement
from verify.language.syntax import (
    INFINITY,
    ONE,
    SIZES,
    ZERO,
    Node,
    apply,
    compares_objects,
    in_order,
    number,
)
from verify.language.vocabulary import QUANTITIES, natural_range
from verify.lazy import late
from verify.reductions.facts import Fact, Facts, as_hockey_stick
from verify.reductions.reduction import Maximise, Reduction, Value
from verify.reductions.registry import applicable, of_composition, of_mixtures, of_several, special
from verify.reductions.views import View, view_of

_inherited = late("verify.reductions.additivity", "inherited")
_of_first_stage = late("verify.reductions.additivity", "of_first_stage")
_compound = late("verify.reductions.compound", "facts_of")
_ADDITIVITY = {
    "additivity": "Between the rows of a composition, bounds on KL, on a Renyi or max divergence, "
    "on zCDP and on the range add, and bounds on GDP add in squares. A cascade keeps them, "
    "and any bound on its first stage's leakage, or on a divergence between that stage's rows. "
    "It keeps a bound on a hockey-stick divergence between the rows of any stage."
}
_BY_OWN_NAMES = (of_several, of_mixtures, of_composition)


class Target(NamedTuple):
    """A subformula and the reduction that bounds it: from below if `negated`, as -formula."""

    formula: Node
    view: View
    reduction: Reduction | None = None
    negated: bool = False

    @property
    def maximised(self) -> Node:
        """What the reduction bounds, in the roles of the view."""
        seen = self.view.seen(self.formula, is_target=True)
        assert seen, "a reduction applies"
        return apply("neg", seen) if self.negated else seen

    @property
    def facts(self) -> Facts:
        return self.view.facts

    def bound(self, scope: Value, maximise: Maximise, facts: Facts | None = None) -> Number:
        """At least `maximised`. `facts` are fewer than the view has."""
        assert self.reduction
        value = self.view.value(scope)
        return self.reduction.bound(self.maximised, facts or self.facts, value, maximise)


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
        found = dict(_ADDITIVITY) if self.facts.has_inherited else {}
        for target in self.targets:
            if reduction := target.reduction:
                found |= reduction.all_lemmas(target.maximised, target.facts)
        return found

    @cached_property
    def formulas(self) -> list[Node]:
        """Those of the statement, and the forms in which its guarantees hold their numbers."""
        views = (self.facts, *(target.facts for target in self.targets))
        fields = [field for facts in views for found in facts.guarantees for field in found]
        return [*self.statement.formulas, *(field for field in fields if not field.objects)]

    @cached_property
    def filters(self) -> tuple[Node, ...]:
        """Relations among the coordinates that every instance of the hypotheses satisfies."""
        direct = [h for h in self.statement.hypotheses if self._is_on_coordinates(h)]
        return tuple(dict.fromkeys([*direct, *_consequences(self.statement, self.facts)]))

    @cached_property
    def budgets(self) -> tuple[Node, ...]:
        """That no varying bound exceeds its quantity's range. Tightness is judged only there.

        A parameter that has another use, as eps has in ldp(eps), is judged at all of its values.
        One that is in several bounds is judged wherever any of them is within its range.
        """
        highs = [(b, natural_range(q)[1]) for q, b in self.facts.upper if b.names or b.objects]
        uses = [*self.statement.quantities, *(b for b, x in highs if not isinstance(x, fmpq))]
        shared = frozenset().union(*(use.names for use in uses))
        own = [(b, high) for b, high in highs if shared.isdisjoint(b.names)]
        excesses = [(b, apply("-", b, number(high))) for b, high in own if isinstance(high, fmpq)]
        alike = (
            [x for c, x in excesses if c == b or {*b.names} & {*c.names}] for b in dict(excesses)
        )
        return tuple(apply("<=", apply("min", *x) if x[1:] else x[0], ZERO) for x in alike)

    @cached_property
    def has_side_levels(self) -> bool:
        """Whether a level varies that the bound does not name. A gap at one value is no gap.

        The bound is the larger side, unless all that is bounded stands there, as in 1 - TV >= b.
        """
        bounded = {target.formula for target in self.targets if not target.negated}
        is_lower_bound = bounded and bounded.isdisjoint(self.smaller.walk())
        named = set((self.smaller if is_lower_bound else self.larger or ZERO).walk())
        equations = (h.args for h in self.statement.hypotheses if h.op == "==")
        sides = (pair for args in equations for pair in (args, args[::-1]))
        fixed = {x for x, value in sides if set(self.statement.unknowns(value)) <= named}
        return not set(self.levels) <= named | fixed

    @cached_property
    def is_exact(self) -> bool:
        """Whether the one target's bound is its true worst case, at every admissible point."""
        if not self.targets and not self.levels:
            return all(map(self._is_on_coordinates, self.statement.hypotheses))
        if len(self.targets) != 1 or (reduction := self.targets[0].reduction) is None:
            return False
        understood = all(map(self._is_understood, self.statement.hypotheses))
        target = self.targets[0]
        return (
            understood
            and target.view.is_whole
            and reduction.is_exact(target.maximised, target.facts)
        )

    def _is_understood(self, relation: Node) -> bool:
        """Whether the filters or the facts hold all that a hypothesis says."""
        is_fact = _is_plain(relation, self.statement) and INFINITY not in relation.args
        return is_fact or self._is_on_coordinates(relation)

    def _is_on_coordinates(self, relation: Node) -> bool:
        if compares_objects(relation):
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
    rising = {node for node, sign in signs(excess, 1) if sign > 0 and node in unknowns}
    falling = {node for node, sign in signs(excess, 1) if sign < 0}
    stages = {x for q in falling if q.op == "doeblin" and q.args[0].op == "@" for x in q.walk()}
    measures = {q for q in rising if q.op not in ("minp", "doeblin")}  # side conditions
    measures = measures or {q for q in rising if q.op == "minp" or q.args[0] not in stages}
    bounded = (
        {q for q in measures if _has_mechanism(q, statement)} or measures - falling or measures
    )
    lifted = [q for q in unknowns if q not in bounded]
    if larger:
        lifted += [q for q in _entangled(statement) if q not in unknowns]
    plain = _facts(statement, ())
    negated = (target_of(q, statement, plain, True) for q in lifted if q not in rising)
    from_below = [target for target in negated if target.reduction]
    levels = tuple(q for q in lifted if q not in [target.formula for target in from_below])
    if not larger:  # an objective has no coordinates to range over
        bounded, levels = bounded | set(levels), ()
    facts = _facts(statement, levels) if levels else plain
    sides = [(smaller, 1), *([(larger, -1)] if larger else [])]
    targets = [target for side in sides for target in _targets(*side, bounded, statement, facts)]
    from_below = [t._replace(view=view_of(t.formula, statement, facts)) for t in from_below]
    unique = tuple({target.formula: target for target in targets + from_below}.values())
    return Question(statement, smaller, larger, strict, unique, levels, facts)


def _has_mechanism(quantity: Node, statement: Statement) -> bool:
    return any(len(statement.alphabets.axes[name]) == 2 for name in quantity.objects)


def signs(node: Node, sign: int) -> Iterator[tuple[Node, int]]:
    """Each quantity, and whether the formula seems to rise or fall with it."""
    if node.op in QUANTITIES:
        yield node, sign
        return
    for arg, inner in signed_args(node, sign):
        yield from signs(arg, inner)


def signed_args(node: Node, sign: int) -> Iterator[tuple[Node, int]]:
    if node.op in ("*", "/") and any(a.op == "number" and a.value < 0 for a in node.args):
        sign = -sign
    for position, arg in enumerate(node.args):
        flips = node.op == "neg" or (node.op in ("-", "/") and position == 1)
        yield arg, -sign if flips else sign


def target_of(formula: Node, statement: Statement, facts: Facts, negated: bool = False) -> Target:
    """A quantity that only the pair problem bounds from below says more as a level."""
    for by_own_names in () if negated or statement.alphabets.is_standard else _BY_OWN_NAMES:
        if reduction := by_own_names(formula, facts):
            return Target(formula, View(statement, facts), reduction)
    target = Target(formula, view_of(formula, statement, facts), None, negated)
    if target.view.seen(formula, is_target=True) is None:
        return target
    found = (special if negated else applicable)(target.maximised, target.facts)
    return target._replace(reduction=next(found, None))


def _targets(
    node: Node, sign: int, bounded: set[Node], statement: Statement, facts: Facts
) -> Iterator[Target]:
    """The largest subformulas that a reduction bounds whole, and the quantities left over."""
    inside = set(statement.unknowns(node))
    if not inside & bounded:
        return
    is_of_use = sign > 0 or len(inside) > 1 or node.op in QUANTITIES  # not so 1 - TV in a divisor
    target = target_of(node, statement, facts) if inside <= bounded and is_of_use else None
    if target and (target.reduction or node.op in QUANTITIES):
        yield target
    else:
        for arg, inner in signed_args(node, sign):
            yield from _targets(arg, inner, bounded, statement, facts)


def _is_plain(relation: Node, statement: Statement) -> bool:
    """Whether a hypothesis bounds one bare quantity by a formula in the parameters."""
    unknowns = [statement.unknowns(side) for side in relation.args]
    return unknowns in ([[relation.args[0]], []], [[], [relation.args[1]]])


def _entangled(statement: Statement) -> list[Node]:
    """Input quantities that the hypotheses bound in a way that no reduction reads directly."""
    awkward = [h for h in statement.hypotheses if not _is_plain(h, statement)]
    found = [q for h in awkward for q in statement.unknowns(h)]
    found += [q for q, _ in _facts(statement, ()).lower if as_hockey_stick(q)]
    return list(dict.fromkeys(q for q in found if not _has_mechanism(q, statement)))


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
    stated = len(upper)
    upper += list(_of_first_stage(upper)) if statement.steps else ()
    upper += () if statement.alphabets.is_standard else list(_inherited(statement, upper))
    sizes = {which: statement.size(which) for which in SIZES}
    known = (tuple(upper), tuple(lower), statement.objects, sizes, statement.parameters)
    strict = (in_order(h)[0][::-1] for h in statement.hypotheses if h.op in ("<", ">"))
    awkward = (h for h in statement.hypotheses if not _is_plain(h, statement))
    compound = (fact for h in awkward if statement.unknowns(h) for fact in _compound(h, statement))
    rest = tuple(compound), tuple(Fact(*pair) for pair in strict)
    return Facts(*known, *rest, has_inherited=len(upper) > stated)


def _consequences(statement: Statement, facts: Facts) -> Iterator[Node]:
    """A bound on a quantity cannot lie beyond the other end of the quantity's range."""
    for quantity, bound in facts.upper:
        if natural_range(quantity)[0] == 0:
            yield apply("<=", ZERO, bound)
        elif quantity.op == "Dmax":  # the whole alphabet is an event
            yield apply("<=", apply("-", ONE, quantity.args[2]), apply("exp", bound))
    for quantity, bound in facts.lower:
        if isinstance(high := natural_range(quantity)[1], fmpq):
            yield apply("<=", bound, number(high))
        if quantity.op == "minp" and quantity.args[0].op != "list":
            size = statement.size_of(statement.alphabets.of(quantity.args[0])[0])
            yield from [apply("<=", apply("*", bound, size), ONE)] if size else []
