"""Powers and signs as a person writes them. Each step keeps the value wherever there is one."""

from functools import reduce

from verify.language.building import is_subtracted, negative
from verify.language.syntax import ONE, Node, apply, number

_HALF = number(1).value / 2


def tidy(node: Node) -> Node:
    if node.is_data or not node.args:
        return node
    args = tuple(map(tidy, node.args))
    found = _of_powers(node.op, args) or _of_signs(node.op, args)
    return found or (node if args == node.args else apply(node.op, *args))


def _of_powers(op: str, args: tuple[Node, ...]) -> Node | None:
    first, last = args[0], args[-1]
    if op == "sqrt" and first.op == "exp":
        return apply("exp", _times(number(_HALF), first.args[0]))
    if op == "^" and first.op == "exp":
        return apply("exp", _times(last, first.args[0]))
    if op == "^" and first.op == "^" and last.op == "number" and last.value.q == 1:
        return apply("^", first.args[0], _times(last, first.args[1]))
    if op == "/" and first == ONE and last.op == "exp":
        return apply("exp", negative(last.args[0]))
    if op == "log" and first.op == "exp":
        return first.args[0]
    return _merged(_factors(first) + _factors(last)) if op == "*" else None


def _of_signs(op: str, args: tuple[Node, ...]) -> Node | None:
    last = args[-1]
    if op in ("+", "-") and is_subtracted(last):
        return apply("-" if op == "+" else "+", args[0], negative(last))
    if op == "neg" and last.op == "-":
        return tidy(apply("-", *last.args[::-1]))
    return last.args[0] if op == last.op == "neg" else None


def _factors(x: Node) -> list[Node]:
    return [factor for arg in x.args for factor in _factors(arg)] if x.op == "*" else [x]


def _merged(factors: list[Node]) -> Node | None:
    """A product with its powers of e as one, if it has several."""
    exponents = [factor.args[0] for factor in factors if factor.op == "exp"]
    if len(exponents) < 2:
        return None
    first = [factor.op for factor in factors].index("exp")
    others = [factor for factor in factors if factor.op != "exp"]
    is_repeated = len(set(exponents)) == 1
    total = reduce(lambda x, y: tidy(apply("+", x, y)), exponents)
    power = apply("exp", _times(number(len(exponents)), exponents[0]) if is_repeated else total)
    return reduce(lambda x, y: apply("*", x, y), [*others[:first], power, *others[first:]])


def _times(x: Node, y: Node) -> Node:
    """A product with its sign and its number in front, and its denominator last."""
    if is_subtracted(x) or is_subtracted(y):
        return negative(_times(negative(x), y) if is_subtracted(x) else _times(x, negative(y)))
    factors = _factors(x) + _factors(y)
    size = reduce(lambda a, b: a * b, (f.value for f in factors if f.op == "number"), ONE.value)
    above = [number(size.p)] * (size.p != 1) + [f for f in factors if f.op != "number"]
    product = reduce(lambda a, b: apply("*", a, b), above or [ONE])
    return product if size.q == 1 else apply("/", product, number(size.q))
