"""Write an element of a field of symbols as a formula with the same value."""

from collections.abc import Callable
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mpoly

from verify.arithmetic.rational_function import RationalFunction
from verify.checker.symbolic.field import Field
from verify.errors import Undecidable
from verify.language.building import monomial, total
from verify.language.syntax import ONE, ZERO, Node, apply, number


class Formulas(NamedTuple):
    """`named` gives the formula for a generator that is a name."""

    field: Field
    named: Callable[[Any], Node]

    def of(self, x: RationalFunction) -> Node:
        if x.is_zero():
            return ZERO
        upper, lower = self._product(x.numerator), self._product(x.denominator)
        return upper if lower == ONE else apply("/", upper, lower)

    def _product(self, polynomial: fmpq_mpoly) -> Node:
        lead, factors = polynomial.factor()
        return monomial(lead, [(self.sum(factor), int(count)) for factor, count in factors])

    def sum(self, polynomial: fmpq_mpoly) -> Node:
        terms = [
            monomial(lead, [(self._generator(i), int(n)) for i, n in enumerate(counts) if n])
            for counts, lead in polynomial.terms()
        ]
        return total(terms)

    def _generator(self, index: int) -> Node:
        kind, argument, degree = self.field.meanings[index]
        if kind == "name":
            return self.named(argument)
        if kind in ("exp", "log", "Phi", "phi"):
            return apply(kind, self.of(argument))
        if kind == "power":
            return apply("^", self.of(argument[0]), self._generator(argument[1]))
        if kind in ("root", "large power"):
            exponent = fmpq(1, degree) if kind == "root" else degree
            return apply("^", self.of(argument), number(exponent))
        raise Undecidable(f"the formula has a {kind}")
