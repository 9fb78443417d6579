"""E_h, TV, eta_gamma and F_gamma(t), over every mechanism of a class.

E_h(KP || KQ) is the largest p - h q over events, so the constraints on one event bound it, and
their converse attains it with two outputs. eta_h is the same with no limit on the inputs, by the
choice of point masses, and F_h(t) with the one limit E_h(P || Q) <= t.

The empty event and the whole alphabet show at most 0. Any other event and its complement each hold
an output, so both meet any floor on the output masses.
"""

from collections.abc import Sequence
from typing import NamedTuple

from verify.arithmetic import Number, maximum
from verify.language.syntax import KP, KQ, K, Node, P, Q
from verify.reductions import event
from verify.reductions.event import B
from verify.reductions.facts import EventLimit, Facts, as_contraction, as_hockey_stick
from verify.reductions.program import Linear, Program
from verify.reductions.reduction import Maximise, Reduction, Value, reusing


class Objective(NamedTuple):
    """E_gamma(first || second). eta and F choose their own inputs, within `own_limits`."""

    gamma: Node
    first: Node
    second: Node
    own_limits: Sequence[EventLimit] | None = None

    @property
    def is_on_outputs(self) -> bool:
        return self.first in (KP, KQ)

    def linear(self, value: Value) -> Linear:
        gamma = event.rounded_up(value, self.gamma)
        return event.mass(B, self.first) - event.mass(B, self.second) * gamma


def as_objective(target: Node) -> Objective | None:
    if gamma := as_contraction(target):
        return Objective(gamma, KP, KQ, [])
    if target.op == "F" and target.args[2] == K:
        gamma, t, _ = target.args
        return Objective(gamma, KP, KQ, [EventLimit(gamma, t, P, Q)])
    parts = as_hockey_stick(target)
    return Objective(*parts) if parts and set(parts[1:]) in ({KP, KQ}, {P, Q}) else None


def objective_of(target: Node) -> Objective:
    objective = as_objective(target)
    assert objective, "the reduction applies"
    return objective


@reusing
def _program(target: Node, facts: Facts, value: Value) -> tuple[Program, bool]:
    """And whether it holds only for an event that is neither empty nor everything."""
    objective = objective_of(target)
    own = event.input_constraints(objective.own_limits or (), value)
    given = event.constraints(facts, value, objective.is_on_outputs, objective.own_limits is None)
    is_floored = objective.is_on_outputs and objective.own_limits is None
    floors = list(event.proper_constraints(facts, value)) if is_floored else []
    return event.program(objective.linear(value), [*given, *own, *floors]), bool(floors)


def _bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    program, is_proper = _program(target, facts, value)
    return maximum(maximise(program), 0) if is_proper else maximise(program)


def _is_exact(target: Node, facts: Facts) -> bool:
    """On two inputs, a distant P and Q with close outputs bind the rows, which eta does not see."""
    objective = objective_of(target)
    binds_rows = facts.inputs and facts.lower and facts.limits and facts.output_limits
    is_unseen = binds_rows and objective.own_limits is not None
    return not is_unseen and event.is_exact(facts, objective.is_on_outputs)


HOCKEY_STICK = Reduction(
    "hockey stick",
    event.LEMMAS,
    lambda target, facts: as_objective(target) is not None,
    _bound,
    _is_exact,
    event.further_lemmas,
)
REDUCTIONS = (HOCKEY_STICK,)
