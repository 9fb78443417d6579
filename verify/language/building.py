"""Build sums and products as formulas, with no term or factor that adds nothing."""

from collections.abc import Iterable, Sequence
from functools import reduce

from flint import fmpq

from verify.language.syntax import ONE, ZERO, Node, apply, number


def negative(x: Node) -> Node:
    return x.args[0] if x.op == "neg" else apply("neg", x)


def minus(x: Node, y: Node) -> Node:
    return x if y == ZERO else negative(y) if x == ZERO else apply("-", x, y)


def times(x: Node, y: Node) -> Node:
    if is_subtracted(x) or is_subtracted(y):
        return negative(times(negative(x), y) if is_subtracted(x) else times(x, negative(y)))
    return ZERO if ZERO in (x, y) else y if x == ONE else x if y == ONE else apply("*", x, y)


def over(x: Node, y: Node) -> Node:
    return x if y == ONE else apply("/", x, y)


def monomial(coefficient: fmpq, factors: Iterable[tuple[Node, int]]) -> Node:
    """A coefficient times whole powers, with the negative ones as a denominator."""
    powers = [(apply("^", x, number(abs(n))) if abs(n) > 1 else x, n) for x, n in factors]
    upper = _product(abs(coefficient.p), [x for x, n in powers if n > 0])
    lower = _product(coefficient.q, [x for x, n in powers if n < 0])
    size = upper if lower == ONE else apply("/", upper, lower)
    return negative(size) if coefficient < 0 else size


def _product(whole: int, factors: Sequence[Node]) -> Node:
    parts = factors if whole == 1 and factors else [number(whole), *factors]
    return reduce(lambda x, y: apply("*", x, y), parts)


def total(terms: Iterable[Node]) -> Node:
    """A sum, with the terms that are subtracted last."""
    result = ZERO
    for term in sorted(terms, key=is_subtracted):
        if is_subtracted(term):
            result = minus(result, negative(term))
        elif term != ZERO:
            result = term if result == ZERO else apply("+", result, term)
    return result


def is_subtracted(term: Node) -> bool:
    return term.op == "neg" or (term.op == "number" and bool(term.value < 0))
