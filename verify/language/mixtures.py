"""Read a sum in an object's place as a mixture."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce

from verify.language.building import is_subtracted
from verify.language.syntax import ONE, Node, apply

Kind = Callable[[Node], str | None]  # what a formula is already known to be, if it is an object


def terms(
    node: Node, kind: Kind, guesses: bool, weight: Node = ONE
) -> Iterator[tuple[Node, Node | None]]:
    """The weights and the parts of a sum. A part is None while it cannot be told."""
    if node.op in ("+", "-"):
        signed = weight if node.op == "+" else apply("neg", weight)
        yield from terms(node.args[0], kind, guesses, weight)
        yield from terms(node.args[1], kind, guesses, signed)
    elif node.op == "/":
        yield from terms(node.args[0], kind, guesses, apply("/", weight, node.args[1]))
    elif node.op != "*":
        yield weight, node
    elif (position := _position_of_part(node, kind, guesses)) is None:
        yield weight, None
    else:
        factor = node.args[1 - position]
        scaled = factor if weight == ONE else apply("*", weight, factor)
        yield from terms(node.args[position], kind, guesses, scaled)


def _position_of_part(product: Node, kind: Kind, guesses: bool) -> int | None:
    left, right = product.args
    if kind(right) or kind(left):
        return int(bool(kind(right)))
    return int(_has_capital(right) or not _has_capital(left)) if guesses else None


def _has_capital(node: Node) -> bool:
    return any(name[0].isupper() for name in node.names)


def mixed(found: Sequence[tuple[Node, Node]]) -> Node:
    """A part that is subtracted gets one weight, so that P + q*(Q - P) allows q above 0."""
    args: list[Node] = []
    for part in dict.fromkeys(part for _, part in found):
        weights = [weight for weight, other in found if other == part]
        if any(is_subtracted(node) for weight in weights for node in weight.walk()):
            weights = [reduce(_plus, weights)]
        args += (x for weight in weights for x in (weight, part))
    return apply("mixture", *args)


def _plus(left: Node, right: Node) -> Node:
    return apply("-", left, *right.args) if right.op == "neg" else apply("+", left, right)
