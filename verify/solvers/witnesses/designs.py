"""A design's solver brings its mechanism with its solution."""

from collections.abc import Iterator, Sequence

from verify.language.syntax import Node
from verify.model.instance import Instance
from verify.reductions.design.task import Designed
from verify.reductions.facts import Facts
from verify.reductions.program import Solution
from verify.reductions.reduction import Value
from verify.solvers.witnesses.roles import in_roles


def of_design(
    target: Node, facts: Facts, value: Value, solutions: Sequence[Solution]
) -> Iterator[Instance]:
    return (in_roles(s.matrix) for s in solutions if isinstance(s, Designed) and s.matrix)
