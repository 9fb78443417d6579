"""Rational functions as formulas, factored and collected the way a person would write them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce

from flint import fmpq, fmpq_mpoly

from verify.arithmetic import Number, is_infinite
from verify.arithmetic.rational_function import RationalFunction
from verify.checker.calculus.elements import whole
from verify.checker.symbolic.cases import value_at
from verify.checker.symbolic.field import Field, as_rational
from verify.checker.symbolic.generators import text_of
from verify.checker.symbolic.signs import factorised, generators_of
from verify.checker.symbolic.smt import Model
from verify.checker.symbolic.term import Term
from verify.errors import Undecidable
from verify.language.parser import parse
from verify.language.syntax import INFINITY, ONE, ZERO, Node, apply, number
from verify.results.dual_text import short, signed_sum

_SEARCHED = 14  # terms; a longer polynomial is collected in one way only
_NUMBER, _OPERATION = 0.6, 0.1  # how long each reads, beside a name


@dataclass(frozen=True)
class FactoredTerm:
    coefficient: fmpq
    factors: tuple[Node, ...] = ()

    @cached_property
    def magnitude(self) -> Node:
        """The product without its sign."""
        size = abs(self.coefficient)
        factors = [number(size)] * (size != 1) + sorted(self.factors, key=_place)
        return reduce(lambda x, y: apply("*", x, y), factors) if factors else ONE

    @cached_property
    def length(self) -> float:
        """That of `magnitude`, which is built only for the products that are chosen."""
        has_number = abs(self.coefficient) != 1 or not self.factors
        return _joined([_NUMBER] * has_number + list(map(length, self.factors)))


def _joined(lengths: Sequence[float]) -> float:
    return sum(lengths) + _OPERATION * (len(lengths) - 1)


def _length_of_sum(products: Sequence[FactoredTerm]) -> float:
    starts_with_minus = all(product.coefficient < 0 for product in products)
    return round(_joined([p.length for p in products]) + (1 + _OPERATION) * starts_with_minus, 1)


def _place(factor: Node) -> tuple[bool, bool, bool, float, str]:
    """Powers of e come first in a product, then names, then brackets, then logarithms."""
    return (
        factor.op == "log",
        factor.op != "exp",
        factor.op in ("+", "-"),
        length(factor),
        factor.text,
    )


def _sum(products: Sequence[FactoredTerm]) -> Node:
    ordered = sorted(products, key=lambda p: (not p.factors, all(f.op != "exp" for f in p.factors)))
    return signed_sum([(product.coefficient < 0, product.magnitude) for product in ordered])


@lru_cache(maxsize=4096)
def length(formula: Node) -> float:
    """How long a formula reads. A constant is lighter than a name."""
    if formula.op == "exp" or not formula.args:
        return _NUMBER if formula.op == "number" else 1
    return (formula.op == "neg") + _OPERATION + sum(map(length, formula.args))


def is_logarithm(quantity: Node) -> bool:
    """The bounds on these are written as the logarithm of one formula."""
    return quantity.op in ("Dmax", "PML", "leakage")


def logarithm(formula: Node) -> Node:
    if formula.op == "exp":
        return formula.args[0]
    return {ONE: ZERO, INFINITY: INFINITY}.get(formula) or apply("log", formula)


class Writer:
    """Each factor is turned so that it is positive at `point`: 1 - delta, and not delta - 1."""

    def __init__(self, field: Field, point: Model) -> None:
        self.field, self.point = field, point
        self._factored: dict[str, FactoredTerm] = {}
        self._collected: dict[str, list[FactoredTerm]] = {}
        self._generators: dict[int, Node] = {}

    def __call__(self, x: Number) -> Node:
        """The formula of a rational function, of a term or of infinity."""
        if is_infinite(x):
            return INFINITY if x > 0 else apply("neg", INFINITY)
        if isinstance(x, Term):
            if x.kind == "if":
                raise Undecidable("a bound has cases that no max or min expresses")
            return self(x.content) if x.kind == "leaf" else apply(x.kind, *map(self, x.parts))
        if not isinstance(x, RationalFunction):
            return short(x)
        plain = signed_sum([self.signed(x)])
        others = list(self._by_transcendentals(x))
        if not x.denominator.is_constant():
            others.append(signed_sum([(False, ONE), self.signed(x - 1)]))
        shortest = min(others, key=length, default=plain)
        return shortest if length(shortest) + 0.5 < length(plain) else plain

    def _by_transcendentals(self, x: RationalFunction) -> Iterator[Node]:
        """A sum with one term for each logarithm or root that x is linear in, if there is one."""
        roots = [i for i, meaning in enumerate(self.field.meanings) if meaning.kind == "root"]
        terms = []
        for index in sorted({*roots, *self.field.images}):
            if x.numerator.degrees()[index] == 1 and x.denominator.degrees()[index] <= 0:
                slope = RationalFunction(x.numerator.derivative(index), x.denominator)
                terms.append(slope * self.field.generator(index))
                x -= terms[-1]
        if terms:
            yield signed_sum([self.signed(term) for term in (x, *terms) if not term.is_zero()])

    def signed(self, x: RationalFunction) -> tuple[bool, Node]:
        """Whether a minus sign stands before x, and what follows it."""
        if (value := as_rational(x)) is not None:
            return bool(value < 0), number(abs(value))
        top, bottom = self._product(x.numerator), self._product(x.denominator)
        scale = top.coefficient / bottom.coefficient
        above = FactoredTerm(fmpq(scale.p), top.factors).magnitude
        below = FactoredTerm(fmpq(scale.q), bottom.factors).magnitude
        return bool(scale < 0), above if below == ONE else apply("/", above, below)

    def is_negative(self, polynomial: fmpq_mpoly) -> bool:
        return bool((value_at(whole(polynomial), self.point) or polynomial.coeffs()[0]) < 0)

    def _generator(self, index: int) -> Node:
        if index not in self._generators:
            self._generators[index] = self._meaning(index)
        return self._generators[index]

    def _meaning(self, index: int) -> Node:
        kind, argument, degree = self.field.meanings[index]
        if kind == "name":
            return parse(argument)[0]
        if kind == "power":
            return apply("^", self(argument[0]), self._generator(argument[1]))
        if kind not in ("root", "large power"):
            return apply(kind, self(argument))
        exponent = fmpq(1, degree) if kind == "root" else fmpq(degree)
        base = self(argument)
        return apply("sqrt", base) if exponent == fmpq(1, 2) else apply("^", base, number(exponent))

    def _product(self, polynomial: fmpq_mpoly) -> FactoredTerm:
        if (key := text_of(polynomial)) not in self._factored:
            self._factored[key] = self._factor(polynomial)
        return self._factored[key]

    def _factor(self, polynomial: fmpq_mpoly) -> FactoredTerm:
        lead, factors = factorised(polynomial)
        nodes = []
        for factor, count in ((f.polynomial, f.power) for f in factors):
            if len(factor) > 1 and self.is_negative(factor):
                factor, lead = -factor, lead * (-1) ** count
            base = _sum(self._terms(factor))
            nodes.append(base if count == 1 else apply("^", base, number(count)))
        return FactoredTerm(lead, tuple(nodes))

    def _terms(self, polynomial: fmpq_mpoly) -> list[FactoredTerm]:
        """The shortest way found to write a polynomial as a sum of products."""
        if (key := text_of(polynomial)) not in self._collected:
            self._collected[key] = min(self._ways(polynomial), key=_length_of_sum)
        return self._collected[key]

    def _ways(self, polynomial: fmpq_mpoly) -> Iterator[list[FactoredTerm]]:
        if polynomial.total_degree() <= 1:
            names = [(self._generator(i),) for i in sorted(generators_of(polynomial))]
            yield list(map(FactoredTerm, polynomial.coeffs(), [*names, ()]))  # the constant is last
        elif sum(factor.power for factor in factorised(polynomial)[1]) > 1:
            yield [self._product(polynomial)]
        else:
            for part, rest in splits(polynomial):
                if len(part) + len(rest) <= len(polynomial):  # one that adds terms is seldom best
                    yield [self._product(part), *self._terms(rest)]


def splits(polynomial: fmpq_mpoly) -> Iterator[tuple[fmpq_mpoly, fmpq_mpoly]]:
    """Ways to write a polynomial as a multiple of x or of x - 1, and a rest that has no x."""
    used = sorted(generators_of(polynomial), reverse=True)
    choices = [(i, centre) for i in used for centre in (0, 1)]
    for index, centre in choices if len(polynomial) <= _SEARCHED else choices[:1]:
        rest = polynomial.subs({index: centre})
        yield polynomial - rest, rest
