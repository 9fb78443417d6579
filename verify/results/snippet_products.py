"""NumPy source for a quantity of a product that is too large to write out."""

from collections.abc import Callable

from verify.errors import InputError, TooLarge
from verify.language.evaluate import Scope
from verify.language.products import pair_of
from verify.language.syntax import Node
from verify.language.vocabulary import QUANTITIES

Code = Callable[[Node], str]


def merged_arguments(quantity: Node, scope: Scope, code: Code) -> list[str]:
    """Its arguments. In a large product, the outputs with proportional columns are merged."""
    if quantity.op not in QUANTITIES or not any(_is_large(arg, scope) for arg in quantity.args):
        return list(map(code, quantity.args))
    if not (pair := pair_of(quantity)):
        return [_mechanism(x, code) if _is_large(x, scope) else code(x) for x in quantity.args]
    args, first = list(map(code, quantity.args)), quantity.args.index(pair[0])
    return [*args[:first], f"*{_pair(pair[0], pair[1], code)}", *args[first + 2 :]]


def _is_large(node: Node, scope: Scope) -> bool:
    try:
        return bool(node.kind and node.objects) and not scope.array(node)
    except TooLarge:
        return True


def _merged(node: Node, parts: list[str], code: Code) -> str:
    copies = f"*[{parts[0]}] * int({code(node.args[1])})" if node.op.endswith("copies") else ""
    return f"by_ratios({copies or ', '.join(parts)})"


def _mechanism(node: Node, code: Code) -> str:
    if node.op.startswith("product"):
        raise InputError(f"{node} has too many rows for NumPy. Use the witness's JSON or LaTeX.")
    if not node.op.startswith("joint"):
        return code(node)
    return _merged(node, [_mechanism(part, code) for part in node.args if part.kind], code)


def _pair(first: Node, second: Node, code: Code) -> str:
    """A matrix with two rows."""
    if first.op == second.op and first.op.startswith("product"):
        parts = zip(first.args, second.args, strict=True)
        return _merged(first, [_pair(x, y, code) for x, y in parts if x.kind], code)
    if first.op == second.op == "@" and first.args[1] == second.args[1]:
        inputs = f"np.array([{code(first.args[0])}, {code(second.args[0])}])"
        return f"({inputs} @ {_mechanism(first.args[1], code)})"
    return f"np.array([{code(first)}, {code(second)}])"
