"""The dominating pairs of a composition, as its mechanisms."""

from collections.abc import Iterator, Sequence

from flint import fmpq

from verify.language.products import pair_of
from verify.language.syntax import Node
from verify.model.channels import binary_rows, columns
from verify.model.divergences import Vector
from verify.model.instance import Instance
from verify.reductions.composition import choices
from verify.reductions.facts import Facts
from verify.reductions.program import Solution
from verify.reductions.reduction import Value


def of_composition(
    target: Node, facts: Facts, value: Value, solutions: Sequence[Solution]
) -> Iterator[Instance]:
    """Two distributions that are compared start from the two inputs."""
    inputs: dict[str, Vector] = {}
    for side, point_mass in zip(pair_of(target), binary_rows(fmpq(1), fmpq(0)), strict=False):
        named = (node for node in side.walk() if node.op == "object" and node.kind == side.kind)
        inputs |= {node.text: point_mass for node in named}
    for choice in choices(target, facts):
        rows = {x.text: g.at(value).dominating_rows() for x, g, _ in choice if x.op == "object"}
        used = {name: tuple(columns(list(filter(any, columns(x))))) for name, x in rows.items()}
        yield Instance(inputs | used)
    yield Instance()  # constant mechanisms, whose composition is never too large to evaluate
