"""A square matrix with one value on its diagonal and another off it, or the identity."""

from collections.abc import Iterator, Sequence

from flint import fmpq

from verify.language.syntax import Node
from verify.model.instance import Instance
from verify.reductions.facts import Facts
from verify.reductions.input_pairs import known_inputs
from verify.reductions.program import Solution
from verify.reductions.reduction import Value
from verify.solvers.witnesses.roles import in_roles

_MOST_INPUTS = 40


def of_totals(
    target: Node, facts: Facts, value: Value, solutions: Sequence[Solution]
) -> Iterator[Instance]:
    n = known_inputs(facts, value)
    if n and n <= _MOST_INPUTS:
        diagonal = solutions[0].values.get("bottom" if target.op == "neg" else "top", fmpq(0))
        on, off = diagonal / n, (1 - diagonal / n) / (n - 1)
        yield in_roles(tuple(tuple(on if x == y else off for y in range(n)) for x in range(n)))
    if facts.outputs and (m := int(value(facts.outputs))) <= min(n or m, _MOST_INPUTS):
        yield in_roles(tuple(tuple(fmpq(x == y) for y in range(m)) for x in range(m)))
