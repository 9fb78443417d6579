"""One output event: five numbers on which every hypothesis is linear, for any alphabet size.

Fix an event B, and let v_x = K(B | x), with largest entry M, least entry m and mean `mean`. Let
p = KP(B) and q = KQ(B). Each constraint holds for B and again for its complement:

* LDP says M <= a m + delta, by its definition.
* PML says M <= a KR(B) for every prior R with masses at least c. It holds for B because it holds
  for each output in B, and the least KR(B) is linear in m and the mean.
* N entries with extremes M and m have a sum of at least M + (N - 1) m.
* (v - m) / (M - m) is a randomised test of the input, so E_gamma(P || Q) <= t gives
  (p - m) - gamma (q - m) <= t (M - m).
* minp(P) >= c puts p above the same least value as in PML. With N not given, N = 2 is used,
  which says only that the row of M has mass at least c.
* F_gamma(t) <= s gives t (M - m) - (gamma - 1) m <= s, for the pair of inputs in `curve`.

Conversely, a solution is a mechanism with two outputs and the rows M, m and N - 2 equal ones,
with what the floors leave of P and Q on the first two rows.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from flint import fmpq

from verify.arithmetic import Number, is_infinite, minimum
from verify.language.syntax import KP, Node, P, Q, apply
from verify.model.channels import least_output_mass
from verify.model.instance import Instance
from verify.reductions.facts import Facts, Limit
from verify.reductions.program import Constraint, Linear, Program
from verify.reductions.reduction import Value

LEMMAS = {
    "one-event": "Hockey-stick and max divergences are attained on one output event B, and each "
    "hypothesis bounds linearly the largest, least and mean probability of B over the inputs "
    "(M, m, mean) and its probabilities p = KP(B) and q = KQ(B)."
}


class Event(NamedTuple):
    """An output event, as a program's variables or as their values."""

    name: str
    top: Any
    bottom: Any
    mean: Any
    p: Any
    q: Any

    def mass(self, distribution: Node) -> Any:
        return self.p if distribution in (P, KP) else self.q


VARIABLES = ("M", "m", "mean", "p", "q")
B = Event("B", *map(Linear.variable, VARIABLES))
_SIDES = (B, Event("not B", *(1 - x for x in (B.bottom, B.top, B.mean, B.p, B.q))))
_RANGES = [
    Constraint("M is a probability", B.top - 1),
    Constraint("p is at most M", B.p - B.top),
    Constraint("p is at least m", B.bottom - B.p),
    Constraint("q is at most M", B.q - B.top),
    Constraint("q is at least m", B.bottom - B.q),
]


def rounded_up(value: Value, node: Node) -> Number:
    return node.value if node.op == "number" else -value(apply("neg", node))


def numbered(label: str, index: int) -> str:
    """A name for the index-th hypothesis of one kind."""
    return label if index == 0 else f"{label} #{index + 1}"


def input_count(facts: Facts, value: Value) -> Number:
    return value(facts.inputs) if facts.inputs else fmpq(2)


def ldp_constraints(a: Number, delta: Number, label: str) -> list[Constraint]:
    return [Constraint(f"{label} of {e.name}", e.top - a * e.bottom - delta) for e in _SIDES]


def limit_constraints(gamma: Number, t: Number, first: Node, label: str) -> Iterator[Constraint]:
    for e in () if is_infinite(gamma) else _SIDES:
        p, q = (e.p, e.q) if first in (P, KP) else (e.q, e.p)
        excess = p - e.bottom - gamma * (q - e.bottom) - t * (e.top - e.bottom)
        yield Constraint(f"{label} on {e.name}", excess)


def input_constraints(limits: Sequence[Limit], value: Value) -> Iterator[Constraint]:
    for index, (gamma, t, first, _) in enumerate(limits):
        label = numbered("input divergence", index)
        yield from limit_constraints(value(gamma), value(t), first, label)


def _mechanism_constraints(facts: Facts, value: Value) -> Iterator[Constraint]:
    for index, (a, delta, _) in enumerate(facts.ldp):
        yield from ldp_constraints(value(a), value(delta), numbered("LDP", index))
    for index, (a, c) in enumerate(facts.pml):
        for e in () if is_infinite(value(a)) else _SIDES:
            least = least_output_mass(value(c), input_count(facts, value), e.mean, e.bottom)
            yield Constraint(f"{numbered('PML', index)} of {e.name}", e.top - value(a) * least)
    for index, nodes in enumerate(facts.curves):
        gamma, t, bound = map(value, nodes)
        for e in _SIDES:
            excess = t * (e.top - e.bottom) - (gamma - 1) * e.bottom - bound
            yield Constraint(f"{numbered('curve', index)} on {e.name}", excess)


def _floor_constraints(facts: Facts, value: Value) -> Iterator[Constraint]:
    for index, (which, c) in enumerate(facts.floors):
        floor, n = rounded_up(value, c), input_count(facts, value)
        for e in _SIDES:
            excess = least_output_mass(floor, n, e.mean, e.bottom) - e.mass(which)
            yield Constraint(f"{numbered(f'floor of {which}', index)} on {e.name}", excess)


def _output_constraints(facts: Facts, value: Value) -> Iterator[Constraint]:
    for index, (gamma, t, first, second) in enumerate(facts.output_limits):
        for e in () if is_infinite(value(gamma)) else _SIDES:
            excess = e.mass(first) - value(gamma) * e.mass(second) - value(t)
            yield Constraint(f"{numbered('output divergence', index)} on {e.name}", excess)


def proper_constraints(facts: Facts, value: Value) -> Iterator[Constraint]:
    """Floors on the outputs. They hold only for an event that is neither empty nor everything."""
    for index, (which, c) in enumerate(facts.output_floors):
        for e in _SIDES:
            label = f"{numbered(f'floor of {which}', index)} on {e.name}"
            yield Constraint(label, rounded_up(value, c) - e.mass(which))


def constraints(
    facts: Facts, value: Value, on_k: bool, on_inputs: bool, with_mean: bool = False
) -> list[Constraint]:
    """What the facts say about K, about P and Q, or about all three.

    Without K, the identity can stand in for it, which gives the divergences of P and Q themselves.
    """
    found = list(_mechanism_constraints(facts, value)) if on_k else []
    if on_inputs:
        found += [*input_constraints(facts.limits, value), *_floor_constraints(facts, value)]
    if on_k and on_inputs:
        found += _output_constraints(facts, value)
    if with_mean or any("mean" in constraint.excess.coefficients for constraint in found):
        n = input_count(facts, value)
        found += [
            Constraint(f"mean of {e.name}", e.top + (n - 1) * e.bottom - n * e.mean) for e in _SIDES
        ]
    return found


def program(objective: Linear, hypotheses: Sequence[Constraint]) -> Program:
    everything = [*_RANGES, *hypotheses]
    used = {variable for c in everything for variable in c.excess.coefficients}
    return Program(objective, everything, {v: fmpq(1) for v in VARIABLES if v in used})


def solved(values: Mapping[str, Number]) -> Event:
    event = Event("B", *(values.get(v, fmpq(0)) for v in VARIABLES))
    return event if "mean" in values else event._replace(mean=(event.top + event.bottom) / 2)


def binary_rows(*masses: Number) -> tuple[tuple[Number, Number], ...]:
    return tuple((mass, 1 - mass) for mass in masses)


def instance(event: Event, facts: Facts, value: Value) -> Instance:
    """The mechanism with rows M, m and n - 2 equal ones, and inputs that give p and q."""
    n, spread = input_count(facts, value), event.top - event.bottom
    floors = {which: max(rounded_up(value, c), fmpq(0)) for which, c in facts.floors}

    def distribution(which: Node) -> tuple[Number, ...]:
        floor = floors.get(which, fmpq(0))
        lifted = event.mass(which) - least_output_mass(floor, n, event.mean, event.bottom)
        on_top = lifted / spread if spread else fmpq(0)
        return (floor + on_top, 1 - (n - 1) * floor - on_top, floor)[: 2 + (n > 2)]

    rest = [(n * event.mean - event.top - event.bottom) / (n - 2)] if n > 2 else []
    rows, counts = binary_rows(event.top, event.bottom, *rest), (1, 1, int(n) - 2)
    return Instance(K=rows, P=distribution(P), Q=distribution(Q), counts=counts if rest else None)


def blind_instance(facts: Facts, value: Value) -> Instance:
    """A mechanism that reveals nothing, on inputs as far apart as the facts allow."""
    n = input_count(facts, value)
    floor = max([fmpq(0), *(rounded_up(value, c) for _, c in facts.floors)])
    t = minimum(1 - n * floor, *(value(limit.t) for limit in facts.limits))
    letters = 2 + (n > 2)
    pair = [(floor + w, 1 - (n - 1) * floor - w, floor)[:letters] for w in (t, 0)]
    p, q = pair if all(limit.first == P for limit in facts.limits) else pair[::-1]
    counts = (1, 1, int(n) - 2) if n > 2 else None
    return Instance(K=binary_rows(*[fmpq(1, 2)] * letters), P=p, Q=q, counts=counts)


def is_exact(facts: Facts, on_k: bool) -> bool:
    """Whether the converse holds: every fact is a constraint, and floors meet no limit."""
    on_mechanism = [*facts.ldp, *facts.pml, *facts.curves, *facts.output_limits]
    used = len(facts.limits) + on_k * len(on_mechanism)
    floors_only = len(facts.lower) == len(facts.floors) == len(dict(facts.floors))
    attainable = facts.only_budgets or (floors_only and not facts.limits and bool(facts.inputs))
    return used == len(facts.upper) and attainable and not facts.statement.objects
