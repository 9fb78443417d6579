"""Worst cases under a bound on a smooth divergence."""

from collections.abc import Iterator, Sequence

from verify.language.syntax import Node
from verify.model.instance import Instance
from verify.reductions.facts import Facts
from verify.reductions.program import Solution
from verify.reductions.reduction import Value
from verify.reductions.smooth_limits import implied, is_reversed, with_limits
from verify.solvers.witnesses import Witnesses, coefficients


def under_smooth_limits(inner: Witnesses) -> Witnesses:
    def witnesses(
        target: Node, facts: Facts, value: Value, solutions: Sequence[Solution]
    ) -> Iterator[Instance]:
        yield from inner(target, with_limits(target, facts, value), value, solutions)
        for _, (_, y, x) in implied(target, facts, value):
            u, v = (x, y) if is_reversed(target) else (y, x)
            for found in coefficients.worst_rows(facts, value, solutions):
                yield from coefficients.with_inputs(found, (), [(u, v), (1 - u, 1 - v)])

    return witnesses
