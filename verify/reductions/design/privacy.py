"""The privacy classes among the hypotheses, as numbers."""

from typing import TypeAlias

from flint import fmpq

from verify.arithmetic import Number, Real, above
from verify.arithmetic.rounding import simplest_between
from verify.errors import Undecidable
from verify.language.syntax import K, Node, apply
from verify.model.known_inputs import edges
from verify.privacy.cones.cone import Cone, PmlCone, PriorPmlCone
from verify.privacy.cones.pairwise import PairwiseDp
from verify.reductions.facts import Fact, Facts, as_contraction
from verify.reductions.reduction import Value

_BITS = 160
_LEAKAGES = ("PML", "prior_PML")
_PLAIN = (*_LEAKAGES, "eta", "eta_TV")


Privacy: TypeAlias = Cone | PairwiseDp


def short_rational(value: Number, side: int, bits: int) -> Number:
    """An irrational number moved up (1) or down (-1), by 2^-bits of its distance from 0 or 1."""
    if not isinstance(value, Real):
        return value
    end = side * above(side * value)
    room = min(abs(end), abs(end - 1)) / 2**bits
    return simplest_between(*sorted([end, end + side * room]))


def known(node: Node, facts: Facts) -> Node | None:
    """The vector or matrix of rationals that a list or a fixed object is."""
    node = facts.objects.get(node.text, node)
    return node if node.is_data else None


def numbers(node: Node) -> tuple[fmpq, ...]:
    return tuple(entry.value for entry in node.args)


def is_class(fact: Fact, facts: Facts, neighbours: bool = True) -> bool:
    """Whether an upper bound is a privacy class whose every argument is known."""
    quantity, bound = fact
    is_privacy = neighbours if quantity.op == "eta_neighbours" else quantity.op in _PLAIN
    if not is_privacy or K not in quantity.args or bound.names or bound.objects:
        return False
    rest = [arg for arg in quantity.args if arg != K]
    return all(
        known(arg, facts) if arg.op == "list" or arg.objects else not arg.names for arg in rest
    )


def classes(
    facts: Facts, value: Value, inputs: int, neighbours: bool = True
) -> tuple[Privacy, ...]:
    """Each class grows with its numbers, so irrational ones are rounded up."""

    def rounded_up(node: Node) -> fmpq:
        if type(number := value(node)) not in (fmpq, Real):
            raise Undecidable("a design needs numbers")
        return short_rational(number, 1, _BITS)

    usable = [fact for fact in facts.upper if is_class(fact, facts, neighbours)]
    return tuple(_class(fact, facts, rounded_up, inputs) for fact in usable)


def _class(fact: Fact, facts: Facts, value: Value, inputs: int) -> Privacy:
    quantity, bound = fact
    if value(bound) < 0:
        raise Undecidable("no mechanism has a negative privacy level")
    if quantity.op in _LEAKAGES:
        b, prior = 1 / value(apply("exp", bound)), known(quantity.args[0], facts)
        if prior:
            return PriorPmlCone(b, numbers(prior))
        return PmlCone(b, (min(value(quantity.args[0]), fmpq(1, inputs)),) * inputs)
    if gamma := as_contraction(quantity):
        pairs = PairwiseDp(value(gamma), value(bound), inputs)
        return pairs if pairs.delta else pairs.pure
    graph = [numbers(row) for table in quantity.args[2:] for row in table.args]
    return PairwiseDp(value(quantity.args[0]), value(bound), inputs, edges(inputs, graph or None))
