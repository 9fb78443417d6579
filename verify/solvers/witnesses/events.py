"""Mechanisms with two outputs, from the solution of a program on one event."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from flint import fmpq

from verify.arithmetic import Number, minimum
from verify.language.syntax import K, Node, P, Q
from verify.model.channels import binary_rows, least_output_mass
from verify.model.instance import Cascade, Instance
from verify.privacy.guarantee import BetweenNeighbours, Event
from verify.reductions.event import VARIABLES, input_count, mass, rounded_up
from verify.reductions.facts import Facts
from verify.reductions.program import Solution
from verify.reductions.reduction import Value
from verify.solvers.witnesses.roles import in_roles


def solved(values: Mapping[str, Number]) -> Event:
    event = Event("B", *(values.get(v, fmpq(0)) for v in VARIABLES))
    return event if "mean" in values else event._replace(mean=(event.top + event.bottom) / 2)


def instance(event: Event, facts: Facts, value: Value) -> Instance:
    """The mechanism with rows M, m and n - 2 equal ones, and inputs that give p and q."""
    n, spread = input_count(facts, value), event.top - event.bottom
    floors = {which: max(rounded_up(value, c), fmpq(0)) for which, c in facts.floors}

    def distribution(which: Node) -> tuple[Number, ...]:
        floor = floors.get(which, fmpq(0))
        lifted = mass(event, which) - least_output_mass(floor, n, event.mean, event.bottom)
        on_top = lifted / spread if spread else fmpq(0)
        return (floor + on_top, 1 - (n - 1) * floor - on_top, floor)[: 2 + (n > 2)]

    rest = [(n * event.mean - event.top - event.bottom) / (n - 2)] if n > 2 else []
    rows, counts = binary_rows(event.top, event.bottom, *rest), (1, 1, int(n) - 2)
    return in_roles(rows, distribution(P), distribution(Q), counts if rest else None)


def instances(values: Mapping[str, Number], facts: Facts, value: Value) -> Iterator[Instance]:
    """A prior takes the place of an input distribution, and a walk gives a row to each input."""
    event = solved(values)
    if "r" in values:
        event = event._replace(p=values["r"], q=values["r"])
    yield instance(event, facts, value)
    if facts.of(BetweenNeighbours):
        yield from _along_walks(event, values, facts, value)


def _along_walks(
    event: Event, values: Mapping[str, Number], facts: Facts, value: Value
) -> Iterator[Instance]:
    from verify.reductions import neighbours

    spread = event.top - event.bottom
    for _, guarantee, between in neighbours.walks(facts, value):
        walk = [event.bottom, *(values.get(v, fmpq(0)) for v in between), event.top]
        steps = list(range(len(walk)))
        if guarantee.graph is not None:
            steps = neighbours.distances(guarantee.graph) or steps
        ends = steps.index(len(walk) - 1), steps.index(0)
        shares = ((x - event.bottom) / spread if spread else fmpq(0) for x in (event.p, event.q))
        masses = (dict(zip(ends, (w, 1 - w), strict=True)) for w in shares)
        p, q = (tuple(found.get(x, fmpq(0)) for x in range(len(steps))) for found in masses)
        yield in_roles(binary_rows(*(walk[k] for k in steps)), p, q)


def blind_instance(facts: Facts, value: Value) -> Instance:
    """A mechanism that reveals nothing, on inputs as far apart as the facts allow."""
    n = input_count(facts, value)
    floor = max([fmpq(0), *(rounded_up(value, c) for _, c in facts.floors)])
    t = minimum(1 - n * floor, *(value(limit.t) for limit in facts.limits))
    letters = 2 + (n > 2)
    pair = [(floor + w, 1 - (n - 1) * floor - w, floor)[:letters] for w in (t, 0)]
    p, q = pair if all(limit.first == P for limit in facts.limits) else pair[::-1]
    counts = (1, 1, int(n) - 2) if n > 2 else None
    return in_roles(binary_rows(*[fmpq(1, 2)] * letters), p, q, counts)


def of_hockey_stick(
    target: Node, facts: Facts, value: Value, solutions: Sequence[Solution]
) -> Iterator[Instance]:
    for solution in solutions[:1]:
        if solution.optimum == 0:  # every mechanism does as well
            yield blind_instance(facts, value)
        yield from instances(solution.values, facts, value)


def of_ratio(
    target: Node, facts: Facts, value: Value, solutions: Sequence[Solution]
) -> Iterator[Instance]:
    for values in (solution.values for solution in solutions[-1:]):  # none, past the limits
        scale = values.get("s", 1)
        yield from instances({v: x / scale for v, x in values.items()}, facts, value)


def of_cascade(
    target: Node, facts: Facts, value: Value, solutions: Sequence[Solution]
) -> Iterator[Instance]:
    events = [solved(solution.values) for solution in solutions[1:]]
    later = [binary_rows(event.top, event.bottom) for event in events]
    for first in of_hockey_stick(target, replace(facts, lower=()), value, solutions[:1]):
        yield first.with_objects({K.text: Cascade([first[K.text], *later])})


def of_several(
    target: Node, facts: Facts, value: Value, solutions: Sequence[Solution]
) -> Iterator[Instance]:
    """Each named distribution on two letters."""
    from verify.reductions.several_distributions import linked, variable

    values, named = solutions[-1].values, [x for x in linked(target, facts)[0] if x.op == "object"]
    masses = (values.get(variable(x), fmpq(0)) / values.get("s", 1) for x in named)
    yield Instance(dict(zip((x.text for x in named), binary_rows(*masses), strict=True)))
