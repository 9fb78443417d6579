"""Hockey-stick objectives after a cascade whose stages all have the same guarantees.

The output pair of one stage is the input pair of the next. So one event bounds E_h after
the first stage, and that bound limits the input of the second, and so on. The chain loses
nothing: a binary stage (M, m) takes p - h q to (M - m)(p - h q) - (h - 1) m, which depends on its
input only through p - h q, so the optimal stages can be applied one after another.
"""

from flint import fmpq

from verify.arithmetic import Number, Real, above
from verify.arithmetic.binary import bits_below
from verify.arithmetic.rounding import BITS
from verify.errors import Undecidable
from verify.language.syntax import Node
from verify.language.vocabulary import MAX_STEPS
from verify.privacy.guarantee import LinearOnEvents
from verify.reductions import event
from verify.reductions.facts import Facts
from verify.reductions.hockey_stick import as_objective, objective_of
from verify.reductions.program import Program
from verify.reductions.reduction import Maximise, Reduction, Value, is_symbolic

_MAX_BITS = 2_000
LEMMAS = event.LEMMAS | {
    "stage-by-stage": "A bound on the hockey-stick divergence after one stage of a cascade is a "
    "limit on the input of the next stage."
}


def _applies(target: Node, facts: Facts) -> bool:
    objective = as_objective(target)
    return bool(facts.cascade and objective and objective.is_on_outputs)


def stage(target: Node, facts: Facts, value: Value, before: Number | None) -> Program:
    """One stage's program: the first, or one whose inputs have a divergence of at most `before`."""
    objective = objective_of(target)
    if before is None:
        limits = facts.limits if objective.own_limits is None else objective.own_limits
        limit = event.input_constraints(limits, value)
    else:
        gamma = event.rounded_up(value, objective.gamma)
        limit = event.limit_constraints(gamma, before, objective.first, "input divergence")
    each, most = facts.stages[0].facts, 1 if is_symbolic(facts, value) else None  # fewer regions
    privacy = event.class_constraints(each.of(LinearOnEvents)[:most], each, value)
    return event.program(objective.linear(value), [*privacy, *limit])


def _bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    steps, before = value(facts.stages[0].times), None
    if getattr(steps, "q", None) != 1 or not 1 <= steps <= MAX_STEPS:
        raise Undecidable(f"a cascade is bounded for a given number of steps up to {MAX_STEPS}")
    for _ in range(int(steps)):
        bound = maximise(stage(target, facts, value, before))
        before = _shortened(bound)
    return bound


def _shortened(bound: Number) -> Number:
    """Rounded up, if it is irrational or so long that exact arithmetic would crawl."""
    if isinstance(bound, fmpq) and bound.height_bits() > _MAX_BITS:
        return -bits_below(-bound, BITS)
    return above(bound) if isinstance(bound, Real) else bound


def _is_exact(target: Node, facts: Facts) -> bool:
    is_linear = len(facts.stages[0].facts.of(LinearOnEvents)) == 1
    alone = is_linear and len(facts.upper) == 1 + len(facts.limits)
    return alone and facts.only_budgets and not facts.objects


def _lemmas(target: Node, facts: Facts) -> dict[str, str]:
    return event.further_lemmas(target, facts.stages[0].facts)


CASCADE = Reduction("cascade", LEMMAS, _applies, _bound, _is_exact, _lemmas)
REDUCTIONS = (CASCADE,)
