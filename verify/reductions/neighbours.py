"""One event, followed along a walk between neighbours.

The inputs that give an event its least and its largest probability, m and M, are joined by a walk
of at most d steps, where d is the diameter of the neighbour relation. Privacy between neighbours
bounds each step: v' <= a v + delta, and the same for the complement. Both bounds on v' rise with v
and allow v' = v. So the walk's running maximum, kept at M until step d, meets them too: it is a
sequence m = v_0 <= v_1 <= ... <= v_d = M.

Conversely such a sequence is a mechanism with two outputs: take an input that is d steps from
another, and give the row v_k to the inputs that are k steps from it.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any

from flint import fmpq

from verify.arithmetic import Number, is_infinite
from verify.language.syntax import ONE, Node, apply, number
from verify.model.known_inputs import edges
from verify.privacy.guarantee import BetweenNeighbours
from verify.reductions.event import B
from verify.reductions.facts import Facts, numbered
from verify.reductions.program import Constraint, Linear
from verify.reductions.reduction import Value, is_symbolic

LEMMAS = {
    "walk": "The inputs that give B its least and largest probability are at most d steps apart, "
    "where d is the diameter of the neighbour relation. So a rising walk goes from m to M, "
    "in which each step meets the guarantee between neighbours, on B and on its complement."
}
MAX_STEPS, MAX_SYMBOLIC_STEPS = 40, 3  # that a program lists
MAX_GRAPH = 256  # inputs


@lru_cache(maxsize=8)
def distances(graph: Node) -> list[int] | None:
    """From an input at one end of a diameter, if the relation connects all the inputs."""
    near: list[set[int]] = [set() for _ in graph.args]
    for x, z in edges(len(near), [[entry.value for entry in row.args] for row in graph.args]):
        near[x].add(z)
        near[z].add(x)
    steps = max((_steps_from(x, near) for x in range(len(near))), key=lambda d: max(d.values()))
    return [steps[x] for x in range(len(near))] if len(steps) == len(near) else None


def _steps_from(start: int, near: list[set[int]]) -> dict[int, int]:
    steps, queue = {start: 0}, [start]
    for x in queue:
        queue += (new := near[x].difference(steps))
        steps |= dict.fromkeys(new, steps[x] + 1)
    return steps


def diameter(guarantee: BetweenNeighbours, facts: Facts) -> Node | None:
    graph: Any = guarantee.graph
    if graph is None:
        return facts.inputs and apply("-", facts.inputs, ONE)
    found = distances(graph) if graph.is_data and len(graph.args) <= MAX_GRAPH else None
    return number(max(found)) if found and max(found) else None


def step_constraints(
    a: Number, delta: Number, before: Any, after: Any, name: str
) -> Iterator[Constraint]:
    yield Constraint(f"{name} does not fall", before - after)
    if not is_infinite(a):
        yield Constraint(f"{name} of B", after - before * a - delta)
        yield Constraint(f"{name} of not B", (1 - before) - (1 - after) * a - delta)


def walks(facts: Facts, value: Value) -> Iterator[tuple[str, BetweenNeighbours, list[str]]]:
    """Each guarantee whose walk is short enough to list, with the variables between m and M."""
    most = MAX_SYMBOLIC_STEPS if is_symbolic(facts, value) else MAX_STEPS
    for index, (label, guarantee) in enumerate(numbered(facts.of(BetweenNeighbours))):
        steps: Any = (found := diameter(guarantee, facts)) and value(found)
        if type(steps) is fmpq and steps <= most:
            yield label, guarantee, [f"{'v' * (index + 1)}{k}" for k in range(1, int(steps))]


def constraints(facts: Facts, value: Value, on_inputs: bool) -> Iterator[Constraint]:
    for label, guarantee, between in walks(facts, value):
        walk = [B.bottom, *map(Linear.variable, between), B.top]
        a, delta = value(guarantee.a), value(guarantee.delta)
        for k, step in enumerate(pairwise(walk), start=1):
            yield from step_constraints(a, delta, *step, f"{label} step {k}")
