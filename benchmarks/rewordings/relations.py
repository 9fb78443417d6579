"""Equivalent forms of one inequality."""

from collections.abc import Iterator

from verify.language.classes import expanded, template
from verify.language.objects import with_objects
from verify.language.parser import parse
from verify.language.statement import Statement
from verify.language.syntax import Node, apply, as_typed, in_order
from verify.language.vocabulary import QUANTITIES, natural_range, quantities

_SPELLED_OUT = {
    "tanh": "(exp(2*u) - 1)/(exp(2*u) + 1)",
    "sqrt": "u^(1/2)",
    "max": "(u + v + abs(u - v))/2",
    "min": "-max(-u, -v)",
}


def relation_of(text: str) -> Node | None:
    """If the text is one inequality, or a class."""
    first, *others = with_objects(parse(text))
    return None if others or (relation := expanded(first)).op == "==" else relation


def restated(text: str, statement: Statement) -> Iterator[tuple[str, str]]:
    """Terms are moved only where that cannot make infinity minus infinity."""
    if (relation := relation_of(text)) is None:
        return
    ((smaller, larger),), op = in_order(relation), relation.op.replace(">", "<")
    left, right, flipped = f"({as_typed(smaller)})", f"({as_typed(larger)})", op.replace("<", ">")
    is_finite = [_is_finite(side, statement) for side in (smaller, larger)]
    yield "flipped", f"-{left} {flipped} -{right}"
    yield "scaled", f"{left}*3 + 1 {op} 1 + 3*{right}"
    yield "exp", f"exp({left}) {op} exp({right})"
    yield "tanh", f"tanh({left}/2) {op} tanh({right}/2)"
    if reals := [name for name in statement.parameters if name not in statement.integers]:
        yield "weighted", f"(1 + {reals[0]}^2)*{left} {op} {right}*(1 + {reals[0]}^2)"
    if any(is_finite):
        yield "moved", f"{right} - {left} {flipped} 0"
    if is_finite[1] and larger.op in ("+", "-"):
        first, second = map(as_typed, larger.args)
        yield "one term moved", f"{left} {'-+'[larger.op == '-']} ({second}) {op} {first}"
    if smaller.op in QUANTITIES and natural_range(smaller)[0] == 0:
        yield "squared", f"{left}^2 {op} {right}^2"
        yield "root", f"sqrt({left}) {op} sqrt({right})"
        yield "log", f"log(1 + {left}) {op} log(1 + {right})"
    if larger.op == "min":
        yield "split", f"{left} {op} {as_typed(larger.args[-1])}"
    if smaller.op == "max":
        yield "split", f"{as_typed(smaller.args[-1])} {op} {right}"
    if is_finite[1] and (spelled := larger.rewrite(_spelled_out)) != larger:
        yield "spelled out", f"{left} {op} {as_typed(spelled)}"


def _is_finite(side: Node, statement: Statement) -> bool:
    found = quantities(side.substitute(statement.definitions))
    return all(natural_range(quantity)[1] in (1, 2) for quantity in found)


def _spelled_out(node: Node) -> Node | None:
    if node.op not in _SPELLED_OUT:
        return None
    first, *rest = (arg.rewrite(_spelled_out) for arg in node.args)
    second = apply(node.op, *rest) if rest[1:] else (rest or [first])[0]
    return template(_SPELLED_OUT[node.op]).substitute({"u": first, "v": second})
