"""One output event: five numbers on which every hypothesis is linear, for any alphabet size.

Fix an event B, and let v_x = K(B | x), with largest entry M, least entry m and mean `mean`. Let
p = KP(B) and q = KQ(B). Each constraint holds for B and again for its complement:

* A privacy class brings its own, such as M <= a m + delta for LDP.
* N entries with extremes M and m have a sum of at least M + (N - 1) m.
* (v - m) / (M - m) is a randomised test of the input, so E_gamma(P || Q) <= t gives
  (p - m) - gamma (q - m) <= t (M - m).
* minp(P) >= c puts p above c N mean + (1 - c N) m. With N not given, N = 2 is used,
  which says only that the row of M has mass at least c.
* `priors` and `neighbours` add what holds under one prior, and between neighbouring inputs.

Conversely, a solution is a mechanism with two outputs and the rows M, m and N - 2 equal ones,
with what the floors leave of P and Q on the first two rows.
"""

from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import Any

from flint import fmpq

from verify.arithmetic import Number, is_infinite
from verify.language.syntax import KP, K, Node, P, apply
from verify.model.channels import least_output_mass
from verify.privacy.guarantee import BetweenNeighbours, Event, LinearOnEvents
from verify.reductions.facts import UNDER_A_PRIOR, EventLimit, Facts, numbered, with_number
from verify.reductions.program import Constraint, Linear, Program
from verify.reductions.reduction import Value

LEMMAS = {
    "one-event": "Hockey-stick and max divergences are attained on one output event B, and each "
    "hypothesis bounds linearly the largest, least and mean probability of B over the inputs "
    "(M, m, mean) and its probabilities p = KP(B) and q = KQ(B)."
}


def mass(event: Event, distribution: Node) -> Any:
    return event.p if distribution in (P, KP) else event.q


VARIABLES = ("M", "m", "mean", "p", "q", "envelope")
B = Event("B", *map(Linear.variable, VARIABLES))
SIDES = (B, Event("not B", *(1 - x for x in (B.bottom, B.top, *B[3:]))))
_RANGES = [
    Constraint("M is a probability", B.top - 1),
    Constraint("p is at most M", B.p - B.top),
    Constraint("p is at least m", B.bottom - B.p),
    Constraint("q is at most M", B.q - B.top),
    Constraint("q is at least m", B.bottom - B.q),
]


def rounded_up(value: Value, node: Node) -> Number:
    return node.value if node.op == "number" else -value(apply("neg", node))


def input_count(facts: Facts, value: Value) -> Number:
    return value(facts.inputs) if facts.inputs else fmpq(2)


def class_constraints(
    guarantees: Sequence[LinearOnEvents], facts: Facts, value: Value
) -> Iterator[Constraint]:
    for label, guarantee in numbered(guarantees):
        numbers = guarantee.at(value)
        for e in SIDES:
            if (excess := numbers.excess_on(e, input_count(facts, value))) is not None:
                yield Constraint(f"{label} {guarantee.preposition} {e.name}", excess)


def limit_constraints(gamma: Number, t: Number, first: Node, label: str) -> Iterator[Constraint]:
    for e in () if is_infinite(gamma) else SIDES:
        p, q = (e.p, e.q) if first in (P, KP) else (e.q, e.p)
        excess = p - e.bottom - gamma * (q - e.bottom) - t * (e.top - e.bottom)
        yield Constraint(f"{label} on {e.name}", excess)


def input_constraints(limits: Sequence[EventLimit], value: Value) -> Iterator[Constraint]:
    for index, (gamma, t, first, _) in enumerate(limits):
        label = with_number("input divergence", index)
        yield from limit_constraints(value(gamma), value(t), first, label)


def _floor_constraints(facts: Facts, value: Value) -> Iterator[Constraint]:
    for index, (which, c) in enumerate(facts.floors):
        floor, n = rounded_up(value, c), input_count(facts, value)
        for e in SIDES:
            excess = least_output_mass(floor, n, e.mean, e.bottom) - mass(e, which)
            yield Constraint(f"{with_number(f'floor of {which}', index)} on {e.name}", excess)


def _output_constraints(facts: Facts, value: Value) -> Iterator[Constraint]:
    for index, (gamma, t, first, second) in enumerate(facts.output_limits):
        for e in () if is_infinite(value(gamma)) else SIDES:
            excess = mass(e, first) - value(gamma) * mass(e, second) - value(t)
            yield Constraint(f"{with_number('output divergence', index)} on {e.name}", excess)


def proper_constraints(facts: Facts, value: Value) -> Iterator[Constraint]:
    """Floors on the outputs. They hold only for an event that is neither empty nor everything."""
    for index, (which, c) in enumerate(facts.output_floors):
        for e in SIDES:
            label = f"{with_number(f'floor of {which}', index)} on {e.name}"
            yield Constraint(label, rounded_up(value, c) - mass(e, which))


def _extensions(facts: Facts) -> list[Any]:
    """The modules that add constraints on K, each loaded only for facts that need it."""
    has_prior = any(quantity.op in UNDER_A_PRIOR for quantity, _ in facts.upper)
    needed = {"priors": has_prior, "neighbours": facts.of(BetweenNeighbours)}
    return [import_module(f"verify.reductions.{name}") for name in needed if needed[name]]


def further_lemmas(target: Node, facts: Facts) -> dict[str, str]:
    """For the hypotheses on K whose constraints are not their definitions."""
    found = [g.lemmas for g in facts.of(LinearOnEvents)] + [m.LEMMAS for m in _extensions(facts)]
    return dict(item for x in found for item in x.items()) if K.text in target.objects else {}


def constraints(
    facts: Facts, value: Value, on_k: bool, on_inputs: bool, with_mean: bool = False
) -> list[Constraint]:
    """What the facts say about K, about P and Q, or about all three.

    Without K, the identity can stand in for it, which gives the divergences of P and Q themselves.
    """
    found = list(class_constraints(facts.of(LinearOnEvents), facts, value)) if on_k else []
    if on_inputs:
        found += [*input_constraints(facts.limits, value), *_floor_constraints(facts, value)]
    if on_k and on_inputs:
        found += _output_constraints(facts, value)
    for module in _extensions(facts) if on_k else ():
        found += module.constraints(facts, value, on_inputs)
    if with_mean or any("mean" in constraint.excess.coefficients for constraint in found):
        n = input_count(facts, value)
        found += [
            Constraint(f"mean of {e.name}", e.top + (n - 1) * e.bottom - n * e.mean) for e in SIDES
        ]
    return found


def program(objective: Linear, hypotheses: Sequence[Constraint]) -> Program:
    everything = [*_RANGES, *hypotheses]
    used = {variable for c in everything for variable in c.excess.coefficients}
    variables = [*(v for v in VARIABLES if v in used), *sorted(used.difference(VARIABLES))]
    return Program(objective, everything, dict.fromkeys(variables, fmpq(1)))


def is_exact(facts: Facts, on_k: bool) -> bool:
    """Whether the converse holds: every fact is a constraint, and floors meet no limit."""
    on_mechanism = [*facts.of(LinearOnEvents), *facts.output_limits]
    used = len(facts.limits) + on_k * len(on_mechanism)
    floors_only = len(facts.lower) == len(facts.floors) == len(dict(facts.floors))
    attainable = facts.only_budgets or (floors_only and not facts.limits and bool(facts.inputs))
    return used == len(facts.upper) and attainable and not facts.objects
