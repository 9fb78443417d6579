"""How far the larger side stays above the smaller, over one box and all mechanisms."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import product
from typing import TypeAlias

from flint import arb, fmpq

from verify.arithmetic import INF, Interval, Number, is_infinite
from verify.checker.boxes.cancelling import cancelled
from verify.checker.boxes.cover import Box
from verify.checker.boxes.paths import each_path
from verify.checker.boxes.ranges import outer_box
from verify.checker.boxes.taylor import Frame, ball, ends
from verify.checker.duality import dual_bound
from verify.errors import Undecidable, Undefined
from verify.language.evaluate import Scope
from verify.language.syntax import Node, apply, compares_objects, name
from verify.language.vocabulary import QUANTITIES, natural_range
from verify.reductions.facts import Facts, is_on_mechanism
from verify.reductions.program import Program
from verify.reductions.question import Question, Target

# For each constraint: its multiplier's value at the centre, and its other terms as in `taylor`.
Varying: TypeAlias = Mapping[str, Sequence[fmpq]]
Multipliers: TypeAlias = Callable[[Program, Frame], Varying]
_MONOTONE = ("+", "-", "*", "/", "neg", "exp", "log", "sqrt", "tanh", "sinh", "min", "max")


@dataclass(frozen=True)
class Margin:
    question: Question

    def on(self, box: Box, multipliers: Multipliers) -> list[Number]:
        """Numbers of which, at each allowed point of the box, one is at most larger - smaller."""
        runs = each_path(lambda path: list(self._on_path(box, Frame(len(box), path), multipliers)))
        return [margin for run in runs for margin in run]

    @cached_property
    def formula(self) -> Node:
        question = self.question
        assert question.larger
        variables = [*map(name, question.statement.parameters), *question.levels]
        variables += [target.formula for target in question.targets]
        sides = (cancelled(side, variables) for side in (question.larger, question.smaller))
        return apply("-", *sides)

    @cached_property
    def facts(self) -> Facts:
        return _without_output_floors(self.question.facts)

    @cached_property
    def outer(self) -> Box:
        """The bounded coordinates that the margin can depend on. Any other may take any value."""
        facts, statement = self.facts, self.question.statement
        formulas = [self.formula, *statement.objects.values(), *filter(None, [facts.inputs])]
        formulas += [formula for fact in (*facts.upper, *facts.lower) for formula in fact]
        used = {node.text for formula in formulas for node in formula.walk()}
        return {c: interval for c, interval in outer_box(self.question).items() if c in used}

    def _on_path(self, box: Box, frame: Frame, multipliers: Multipliers) -> Iterator[Number]:
        question = self.question
        # A number cancels against itself, so each unbounded coordinate needs one of its own.
        values = {c: frame.holding(arb(0, float("inf"))) for c in question.coordinates}
        values |= {c: frame.coordinate(offset, *box[c]) for offset, c in enumerate(box)}
        scope = question.statement.scope(values)
        if any(_is_broken(relation, scope) for relation in question.filters):
            return

        def maximise(program: Program) -> Number:
            if any(map(is_infinite, program.ceilings.values())):
                raise Undecidable("a program whose variables have no ceiling")
            table = frame.path.settled(multipliers(program, frame))
            return dual_bound(program, {c: frame.polynomial(y) for c, y in table.items()})

        choices = [self._values(t, scope, maximise, frame) for t in question.targets]
        for chosen in product(*choices):
            targets = zip((t.formula.text for t in question.targets), chosen, strict=True)
            yield question.statement.scope(values | dict(targets))(self.formula)

    def _values(
        self, target: Target, scope: Scope, maximise: Callable[[Program], Number], frame: Frame
    ) -> list[Number]:
        """The ends of a target's range if the margin is monotone in it, or else all of it."""
        low, high = self._range(target, scope, maximise)
        if self._is_monotone_in[target.formula]:
            return [low, high]
        return [frame.holding(ball(low).union(ball(high)))]

    def _range(
        self, target: Target, scope: Scope, maximise: Callable[[Program], Number]
    ) -> tuple[Number, Number]:
        is_quantity = target.formula.op in QUANTITIES
        low, high = natural_range(target.formula) if is_quantity else (-INF, INF)
        if target.reduction is None:
            return low, high
        bound = target.bound(scope, maximise, _without_output_floors(target.facts))
        if isinstance(bound, Interval):
            bound = bound.high
        return (-bound, high) if target.negated else (low, bound)

    @cached_property
    def _is_monotone_in(self) -> dict[Node, bool]:
        return {t.formula: _is_monotone(self.formula, t) for t in self.question.targets}


@lru_cache(maxsize=16)
def _without_output_floors(facts: Facts) -> Facts:
    """Their caps on the ratios have too many cases."""
    upper, lower = (
        tuple(f for f in group if not (f.quantity.op == "minp" and is_on_mechanism(f.quantity)))
        for group in (facts.upper, facts.lower)
    )
    return replace(facts, upper=upper, lower=lower)


def _is_monotone(formula: Node, target: Target) -> bool:
    """Whether the target appears at most once, and only under monotone operations."""
    variable = target.formula
    holders = [k for k, arg in enumerate(formula.args) if variable in arg.walk()]
    if formula == variable or not holders:
        return True
    if formula.op == "^" and holders == [0]:  # of a divergence, whose range starts at 0
        is_quantity = formula.args[0] == variable and variable.op in QUANTITIES
        from_zero = is_quantity and natural_range(variable)[0] == 0 and not target.negated
        return from_zero and _is_positive(formula.args[1])
    if len(holders) > 1 or formula.op not in _MONOTONE or (formula.op, holders) == ("/", [1]):
        return False
    return _is_monotone(formula.args[holders[0]], target)


def _is_positive(node: Node) -> bool:
    return node.op == "number" and bool(node.value > 0)


def _is_broken(relation: Node, scope: Scope) -> bool:
    """Whether a hypothesis certainly fails throughout the box."""
    if compares_objects(relation):
        return False
    with suppress(Undecidable, Undefined):
        low, high = ends(scope(relation.args[0]) - scope(relation.args[1]))
        return bool((low > 0 and ">" not in relation.op) or (high < 0 and "<" not in relation.op))
    return False
