"""How wide a formula is set, and names for the parts that a long one repeats."""

from collections import Counter
from collections.abc import Collection
from itertools import count

from verify.arithmetic.notation import RELATIONS
from verify.language.syntax import Node, apply, name
from verify.results.notation.symbols import symbol

LINE = 78  # characters
_WORTH_A_NAME = 9  # operations and operands


def width(node: Node) -> float:
    """In characters, roughly."""
    op, parts = node.op, list(map(width, node.args))
    if not parts:
        is_letter = node.op != "number" and "(" not in node.text and symbol(node.text)
        return 1.3 if is_letter else len(node.text) * (0.6 if "(" in node.text else 1)
    if op == "/" or (op == "list" and node.args[0].op == "list"):
        return 1 + max(parts)
    if op in ("exp", "^"):
        return (parts[0] + 2 if op == "^" else 1) + 0.7 * parts[-1]
    if op == "*":
        return sum(parts) + 2 * sum(arg.op in ("+", "-") for arg in node.args)
    if op in ("+", "-", "neg", "@", "sqrt", *RELATIONS):
        return sum(parts) + 2.3 * (op != "@")
    return sum(parts) + len(parts) + min(len(op), 4) + 2


def abbreviated(node: Node, taken: Collection[str]) -> list[Node]:
    """The formula, and then an equation for each name that had to be given to fit it on lines."""
    lines = [node]
    names = (name(f"T{n}") for n in count(1) if f"T{n}" not in taken)
    while max(map(width, lines)) > LINE and (part := _most_repeated(lines)):
        new = next(names)
        lines = [*(line.substitute({part.text: new}) for line in lines), apply("==", new, part)]
    return lines


def _most_repeated(lines: list[Node]) -> Node | None:
    """The part whose name saves the most. One with x may be bound by a divergence, and stays."""
    parts = Counter(part for line in lines for part in line.walk() if part.size >= _WORTH_A_NAME)
    repeated = [p for p, times in parts.items() if times > 1 and not p.kind and "x" not in p.names]
    return max(repeated, key=lambda part: (parts[part] - 1) * width(part), default=None)
