"""Match a rule's formula against a statement's, and solve a relation for one of its quantities."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

from verify.language.syntax import ONE, SYMMETRIC, ZERO, Node, apply, name
from verify.language.vocabulary import QUANTITIES, quantities

Values: TypeAlias = Mapping[str, Node]
_AT_SLOPE_ONE = {"TV": "E", "eta_TV": "eta"}
_INVERSES = {"exp": "log", "log": "exp"}


def matches(pattern: Node, formula: Node, values: Values) -> Iterator[Values]:
    """Each way to extend the values of the pattern's names so that it becomes the formula."""
    if pattern.op in ("name", "object"):
        if pattern.kind == formula.kind and values.get(pattern.text, formula) == formula:
            yield {**values, pattern.text: formula}
    elif not pattern.args or pattern.is_data:
        yield from [values] * (pattern == formula)
    elif pattern.op == formula.op == "Df":  # the variable of f stands only for itself
        for found in _all_match(pattern.args, formula.args, {**values, "x": name("x")}):
            yield {key: value for key, value in found.items() if key != "x"}
    else:
        for args in _readings(pattern.op, formula):
            yield from _all_match(pattern.args, args, values)


def _all_match(patterns: Sequence[Node], args: Sequence[Node], values: Values) -> Iterator[Values]:
    if not patterns or len(patterns) != len(args):
        yield from [values] * (len(patterns) == len(args))
        return
    for extended in matches(patterns[0], args[0], values):
        yield from _all_match(patterns[1:], args[1:], extended)


def _readings(op: str, formula: Node) -> Iterator[Sequence[Node]]:
    """The ways in which the formula is this operation, as its arguments."""
    args = formula.args
    if _AT_SLOPE_ONE.get(formula.op) == op:
        yield ONE, *args
        yield from [(ONE, *args[::-1])] * (len(args) - 1)
    if op == "exp" and formula == ONE:
        yield (ZERO,)
    if formula.op != op:
        return
    yield args
    if op in SYMMETRIC:
        yield args[::-1]
    if op == "mixture" and len(args) == 4:
        yield *args[2:], *args[:2]
    while op == "@" and args[0].op == "@":  # the mechanism may be the last few of a cascade
        yield (args := (args[0].args[0], apply("@", args[0].args[1], args[1])))


def solved(side: Node, other: Node, is_smaller: bool) -> Iterator[tuple[Node, Node, bool]]:
    """From side <= other, or >=: a quantity of that side, its bound, and whether from above."""
    if side.op in QUANTITIES:
        yield side, other, is_smaller
    for position, inner in enumerate(side.args if side.op not in QUANTITIES else ()):
        if quantities(inner) and (undone := _undone(side, position, other)):
            flips = side.op == "neg" or (side.op in ("-", "/") and position == 1)
            yield from solved(inner, undone, is_smaller != flips)


def _undone(side: Node, position: int, other: Node) -> Node | None:
    """What one argument equals if the side equals `other`. Factors are taken to be positive."""
    op, rest = side.op, side.args[-1 - position]
    if other.op == op and (not side.args[1:] or other.args[-1 - position] == rest):
        return other.args[position]
    if op in _INVERSES or op == "neg":
        return apply(_INVERSES.get(op, op), other)
    if op == "sqrt":
        return apply("*", other, other)
    if op == "^" and position == 0 and rest.op == "number" and rest.value > 0:
        return apply("^", other, apply("/", ONE, rest))
    if op in ("+", "*"):
        return apply("-" if op == "+" else "/", other, rest)
    if op in ("-", "/"):
        return apply(op, rest, other) if position else apply("+" if op == "-" else "*", other, rest)
    return None
