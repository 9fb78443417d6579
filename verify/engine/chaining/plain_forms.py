"""Plainer forms of a relation. They are only guesses at equivalent ones, for z3 to confirm."""

from collections.abc import Iterator
from typing import TypeAlias

from verify.engine.chaining.matching import solved
from verify.language.syntax import ONE, ZERO, Node, apply, in_order
from verify.language.vocabulary import QUANTITIES, quantities

_Sides: TypeAlias = tuple[Node, Node]  # the smaller and the larger
_INCREASING = ("exp", "log", "sqrt", "tanh", "sinh", "Phi", "probit")


def simplified(relation: Node) -> Node:
    """Without what was done to both sides alike, and with no quantity subtracted from the rest."""
    if len(pairs := in_order(relation)) != 1:
        return relation
    sides = pairs[0]
    while step := _unwrapped(*sides) or _without_terms(*sides) or _without_factors(*sides):
        if sides[0] == sides[1]:  # they would cancel to 0 and to 1 in turn, without end
            break
        sides = step
    return relation if sides == pairs[0] else apply(relation.op.replace(">", "<"), *sides)


def isolated(relation: Node) -> Node:
    """Solved for the one quantity of its smaller side, or else of its larger."""
    if len(pairs := in_order(relation)) != 1:
        return relation
    (smaller, larger), op = pairs[0], relation.op.replace(">", "<")
    for side, other, is_smaller in ((smaller, larger, True), (larger, smaller, False)):
        if side.op in QUANTITIES:
            break
        if len(forms := list(solved(side, other, is_smaller))) == 1:
            quantity, bound, is_above = forms[0]
            if quantity not in quantities(bound):
                return apply(op, *(quantity, bound)[:: 1 if is_above else -1])
    return relation


def without_a_shared_quantity(relation: Node) -> Node | None:
    """Without a factor or a term that both sides have, if it has a quantity."""
    smaller, larger = relation.args
    as_factor = _cancelled(smaller, larger, "*", "/", ONE, is_measured=True)
    sides = as_factor or _cancelled(smaller, larger, "+", "-", ZERO, is_measured=True)
    return apply(relation.op, *sides) if sides and sides[0] != sides[1] else None


def _unwrapped(smaller: Node, larger: Node) -> _Sides | None:
    is_power = smaller.op == "^" and smaller.args[1:] == larger.args[1:]
    if smaller.op == larger.op and (smaller.op in _INCREASING or is_power):
        is_falling = is_power and smaller.args[1].text.startswith("-")
        first, second = (larger, smaller) if is_falling else (smaller, larger)
        return first.args[0], second.args[0]
    return None


def _without_terms(smaller: Node, larger: Node) -> _Sides | None:
    if smaller.op == "neg" and larger.op in ("neg", "number"):
        return _negated(larger), smaller.args[0]
    if smaller == ZERO and larger.op == "-":
        return larger.args[1], larger.args[0]
    if larger == ZERO and smaller.op == "-":
        return smaller.args[0], smaller.args[1]
    return _cancelled(smaller, larger, "+", "-", ZERO)


def _without_factors(smaller: Node, larger: Node) -> _Sides | None:
    if larger == ONE and smaller.op == "/":
        return smaller.args[0], smaller.args[1]
    return _cancelled(smaller, larger, "*", "/", ONE)


def _negated(side: Node) -> Node:
    return side.args[0] if side.op == "neg" else apply("neg", side)


def _cancelled(
    smaller: Node, larger: Node, op: str, inverse: str, unit: Node, is_measured: bool = False
) -> _Sides | None:
    """One term or factor fewer on each side: one with a quantity, or else one without."""
    for part, left in _each_removed(smaller, op, inverse, unit):
        for other, right in _each_removed(larger, op, inverse, unit):
            if part == other and part[0] != unit and bool(quantities(part[0])) == is_measured:
                is_negative = op == "*" and part[0].op == "number" and part[0].value < 0
                return (right, left) if is_negative else (left, right)
    return None


def _each_removed(
    side: Node, op: str, inverse: str, unit: Node
) -> Iterator[tuple[tuple[Node, bool], Node]]:
    """Each term or factor, whether it is inverted, and the side without it. Outer ones first."""
    if side.op not in (op, inverse):
        yield (side, False), unit
        return
    first, second = side.args
    alone = second if side.op == op else _negated(second) if op == "+" else apply("/", ONE, second)
    yield (second, side.op == inverse), first
    yield (first, False), alone
    for part, rest in _each_removed(first, op, inverse, unit) if first.op in (op, inverse) else ():
        yield part, apply(side.op, rest, second)
    for part, rest in (
        _each_removed(second, op, inverse, unit) if second.op == side.op == op else ()
    ):
        yield part, apply(op, first, rest)
