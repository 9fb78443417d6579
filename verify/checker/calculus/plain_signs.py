"""The signs that follow from the shape of a normal form, which spares most questions to z3."""

from collections.abc import Callable
from contextlib import suppress
from itertools import product

from verify.checker.calculus.formulas import ANY_SIGN, POSITIVE
from verify.errors import Undecidable
from verify.language.evaluate import constant
from verify.language.syntax import Node

_Signs = frozenset[int]


def _of_sum(x: int, y: int) -> _Signs:
    return ANY_SIGN if x * y < 0 else frozenset({x or y})


_OPERATIONS: dict[str, Callable[..., _Signs]] = {
    "+": _of_sum,
    "-": lambda x, y: _of_sum(x, -y),
    "*": lambda x, y: frozenset({x * y}),
    "/": lambda x, y: frozenset({x * y}),
    "neg": lambda x: frozenset({-x}),
}


class PlainSigns:
    def __init__(self) -> None:
        self._learnt: dict[str, _Signs] = {}

    def of(self, formula: Node) -> _Signs:
        """The signs that it may have, where it is defined."""
        return self._learnt.get(formula.text, ANY_SIGN) & self._by_shape(formula)

    def _by_shape(self, formula: Node) -> _Signs:
        if formula.op in POSITIVE:
            return frozenset({1})
        if not formula.names:
            with suppress(Undecidable, ArithmeticError):
                value = constant(formula)
                return frozenset({1 if value > 0 else -1 if value < 0 else 0})
        if formula.op == "^":  # a normal form has only positive whole exponents
            return frozenset(
                sign ** int(formula.args[1].value) for sign in self.of(formula.args[0])
            )
        if formula.op not in _OPERATIONS:
            return ANY_SIGN
        choices = product(*map(self.of, formula.args))
        return frozenset().union(*(_OPERATIONS[formula.op](*signs) for signs in choices))

    def learn(self, formula: Node, signs: _Signs) -> None:
        """Take it that a formula has one of these signs, and pass that on to a factor of it."""
        self._learnt[formula.text] = self._learnt.get(formula.text, ANY_SIGN) & signs
        if formula.op == "neg":
            self.learn(formula.args[0], frozenset(-sign for sign in signs))
        for factor, other in (formula.args, formula.args[::-1]) if formula.op in ("*", "/") else ():
            for known in (1, -1):
                if self.of(other) == {known}:
                    self.learn(factor, frozenset(sign * known for sign in signs))
