"""The privacy classes among the hypotheses, as numbers."""

from collections.abc import Iterable
from typing import Any, TypeAlias

from flint import fmpq

from verify.arithmetic import Number, Real, above
from verify.arithmetic.simplest import simplest_between
from verify.errors import Undecidable
from verify.language.syntax import ROWS, K, Node, name
from verify.privacy.cones.cone import Cone
from verify.privacy.cones.divergence import RowDivergence
from verify.privacy.cones.pairwise import PairwiseDp
from verify.privacy.guarantee import Polyhedral
from verify.reductions.facts import Fact, Facts, as_guarantee
from verify.reductions.reduction import Value
from verify.reductions.terms import is_divergence, letter_term, summands, to_sum

_BITS = 160
Privacy: TypeAlias = Cone | PairwiseDp | RowDivergence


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


def _arguments(fact: Fact, neighbours: bool) -> Iterable[Node] | None:
    """The numbers and the data of a hypothesis that a design can impose."""
    if isinstance(guarantee := as_guarantee(fact), Polyhedral):
        return guarantee if neighbours or guarantee.binds_all_rows else None
    if fact.quantity.op != "between_rows" or fact.quantity.args[1] != K:
        return None
    measure = fact.quantity.args[0]
    weights = [weight for weight, _ in summands(measure, ROWS)]
    is_convex = is_divergence(measure, ROWS) and not any(set(w.walk()) & {*ROWS} for w in weights)
    parameters = (name(text) for text in measure.names if text != "x")
    return [fact.bound, *parameters] if is_convex else None


def is_class(fact: Fact, facts: Facts, neighbours: bool = True) -> bool:
    """Whether an upper bound is a privacy class whose every argument is known."""
    if fact.bound.objects or (arguments := _arguments(fact, neighbours)) is None:
        return False
    return all(known(arg, facts) if arg.kind or arg.objects else not arg.names for arg in arguments)


def classes(
    facts: Facts, value: Value, inputs: int, neighbours: bool = True
) -> tuple[Privacy, ...]:
    usable = (fact for fact in facts.upper if is_class(fact, facts, neighbours))
    return tuple(_class(fact, facts, value, inputs) for fact in usable)


def _class(fact: Fact, facts: Facts, value: Value, inputs: int) -> Privacy:
    """Each class grows with its numbers, so irrational ones are rounded up."""

    def rounded_up(node: Node) -> Any:
        if data := known(node, facts):
            return tuple(map(rounded_up, data.args))
        if type(number := value(node)) not in (fmpq, Real):
            raise Undecidable("a design needs numbers")
        return short_rational(number, 1, _BITS)

    if (level := rounded_up(fact.bound)) < 0:
        raise Undecidable("no mechanism has a negative privacy level")
    if isinstance(guarantee := as_guarantee(fact), Polyhedral):
        return guarantee.at(rounded_up).on(inputs)
    measure = fact.quantity.args[0]
    limit = short_rational(to_sum(measure, value, level), 1, _BITS)
    if (privacy := RowDivergence(letter_term(measure, value, ROWS), limit, inputs)).budget < 0:
        raise Undecidable(f"no mechanism has {measure.text[:80]} that low")
    return privacy
