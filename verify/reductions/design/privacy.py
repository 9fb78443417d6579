"""The privacy classes among the hypotheses, as numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import TypeAlias

from flint import fmpq

from verify.arithmetic import Number, Real, above
from verify.arithmetic.rounding import simplest_between
from verify.errors import Undecidable
from verify.language.statement import Statement
from verify.language.syntax import K, Node, apply
from verify.model.known_inputs import edges
from verify.reductions.design.cones import Cone, Ldp, Pml, PriorPml
from verify.reductions.facts import Fact, Facts, as_contraction
from verify.reductions.reduction import Value

_BITS = 160
_LEAKAGES = ("PML", "prior_PML")
_PLAIN = (*_LEAKAGES, "eta", "eta_TV")


@dataclass(frozen=True)
class Pairs:
    """E_a(row x || row z) <= delta for all neighbours x and z. With no edges given, all are."""

    a: fmpq
    delta: fmpq
    inputs: int
    edges: Sequence[tuple[int, int]] | None = None

    @property
    def pure(self) -> Ldp:
        return Ldp(1 / self.a, (0,) * self.inputs)

    @property
    def count(self) -> int:
        return self.inputs * (self.inputs - 1) if self.edges is None else 2 * len(self.edges)

    def ordered(self) -> Iterator[tuple[int, int]]:
        if self.edges is None:
            return permutations(range(self.inputs), 2)
        return (pair for x, z in self.edges for pair in ((x, z), (z, x)))


Privacy: TypeAlias = Cone | Pairs


def short_rational(value: Number, side: int, bits: int) -> Number:
    """An irrational number moved up (1) or down (-1), by 2^-bits of its distance from 0 or 1."""
    if not isinstance(value, Real):
        return value
    end = side * above(side * value)
    room = min(abs(end), abs(end - 1)) / 2**bits
    return simplest_between(*sorted([end, end + side * room]))


def known(node: Node, statement: Statement) -> Node | None:
    """The vector or matrix of rationals that a list or a fixed object is."""
    node = statement.objects.get(node.text, node)
    return node if node.is_data else None


def numbers(node: Node) -> tuple[fmpq, ...]:
    return tuple(entry.value for entry in node.args)


def is_class(fact: Fact, statement: Statement, neighbours: bool = True) -> bool:
    """Whether an upper bound is a privacy class whose every argument is known."""
    quantity, bound = fact
    is_privacy = neighbours if quantity.op == "eta_neighbours" else quantity.op in _PLAIN
    if not is_privacy or K not in quantity.args or bound.names or bound.objects:
        return False
    rest = [arg for arg in quantity.args if arg != K]
    return all(
        known(arg, statement) if arg.op == "list" or arg.objects else not arg.names for arg in rest
    )


def classes(
    facts: Facts, value: Value, inputs: int, neighbours: bool = True
) -> tuple[Privacy, ...]:
    """Each class grows with its numbers, so irrational ones are rounded up."""

    def rounded_up(node: Node) -> fmpq:
        if type(number := value(node)) not in (fmpq, Real):
            raise Undecidable("a design needs numbers")
        return short_rational(number, 1, _BITS)

    statement = facts.statement
    usable = [fact for fact in facts.upper if is_class(fact, statement, neighbours)]
    return tuple(_class(fact, statement, rounded_up, inputs) for fact in usable)


def _class(fact: Fact, statement: Statement, value: Value, inputs: int) -> Privacy:
    quantity, bound = fact
    if value(bound) < 0:
        raise Undecidable("no mechanism has a negative privacy level")
    if quantity.op in _LEAKAGES:
        b, prior = 1 / value(apply("exp", bound)), known(quantity.args[0], statement)
        if prior:
            return PriorPml(b, numbers(prior))
        return Pml(b, (min(value(quantity.args[0]), fmpq(1, inputs)),) * inputs)
    if gamma := as_contraction(quantity):
        pairs = Pairs(value(gamma), value(bound), inputs)
        return pairs if pairs.delta else pairs.pure
    graph = [numbers(row) for table in quantity.args[2:] for row in table.args]
    return Pairs(value(quantity.args[0]), value(bound), inputs, edges(inputs, graph or None))
