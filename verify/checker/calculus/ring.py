"""Rational functions whose generators are variables, logarithms and exponentials."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from math import comb, prod
from typing import NamedTuple, TypeAlias

from flint import fmpq, fmpq_mpoly

from verify.arithmetic.rational_function import RationalFunction
from verify.checker.building import monomial, total
from verify.checker.symbolic.generators import GENERATORS, MAX_GENERATORS, as_rational, constant
from verify.checker.symbolic.signs import factorised, generators_of
from verify.errors import Undecidable
from verify.language.syntax import Node, apply, number

Element: TypeAlias = RationalFunction
ONE = constant(1)
_MAX_POWER = 32  # of the generator that stands for an exponential or a root
_MAX_TERMS = 400
MAX_DEGREE = 128
_MAX_BITS = 20_000


class Generator(NamedTuple):
    """A name, or the exp or log of `argument`. A root has a power that is another element."""

    formula: Node
    argument: Element
    root: tuple[int, Element] | None = None


class FinerUnit(Exception):
    """An exponential is no whole power of the generator that stands for its kind."""


def whole(polynomial: fmpq_mpoly) -> Element:
    return RationalFunction(polynomial, ONE.denominator)


def terms(polynomial: fmpq_mpoly) -> Iterator[tuple[fmpq, Element]]:
    """Each coefficient and its monomial."""
    for counts, coefficient in polynomial.terms():
        yield coefficient, whole(polynomial.context().term(exp_vec=counts))


def collected(polynomial: fmpq_mpoly, chosen: Collection[int]) -> list[tuple[Element, Element]]:
    """Each monomial in the chosen generators, after its coefficient in the others."""
    context, groups = polynomial.context(), defaultdict(list)
    for counts, coefficient in polynomial.terms():
        own = tuple(int(n) if i in chosen else 0 for i, n in enumerate(counts))
        groups[own].append(context.term(coefficient, counts))
    monomials = {own: context.term(exp_vec=own) for own in groups}
    return [(whole(sum(groups[own]) / m), whole(m)) for own, m in monomials.items()]


def generators_in(x: Element) -> frozenset[int]:
    return generators_of(x.numerator) | generators_of(x.denominator)


class Ring:
    """`units` holds, for a term m, the c for which exp(c m) is the generator."""

    def __init__(self, units: dict[str, fmpq]) -> None:
        self.units = units
        self.generators: list[Generator] = []
        self._indices: dict[str, int] = {}
        self._written: dict[str, Node] = {}
        self._roots: list[tuple[int, int, Element]] = []

    def _generator(self, generator: Generator) -> Element:
        if (text := generator.formula.text) not in self._indices:
            if (index := len(self.generators)) == MAX_GENERATORS:
                raise Undecidable(f"more than {MAX_GENERATORS} symbols")
            self._indices[text] = index
            self.generators.append(generator)
            self._roots += [(index, *generator.root)] if generator.root else []
        return GENERATORS[self._indices[text]]

    def _alone(self, x: Element, op: str) -> Generator | None:
        """The generator that x is, if it is one of this kind."""
        found = (i for i in generators_of(x.numerator) if (x - GENERATORS[i]).is_zero())
        return next((g for i in found if (g := self.generators[i]).formula.op == op), None)

    def variable(self, name: Node) -> Element:
        return self._generator(Generator(name, ONE))

    def log_of_factor(self, x: Element) -> Element:
        if exponential := self._alone(x, "exp"):
            return exponential.argument
        if as_rational(x) == 1:
            return constant(0)
        return self._generator(Generator(apply("log", self.formula(x)), x))

    def exp(self, x: Element) -> Element:
        """The product of the exponentials of its terms."""
        quotient, remainder = divmod(x.numerator, x.denominator)
        parts = [*terms(quotient), *((c, m / whole(x.denominator)) for c, m in terms(remainder))]
        return prod((self._exp_of_term(c, term) for c, term in parts), start=ONE)

    def _exp_of_term(self, scale: fmpq, term: Element) -> Element:
        text, logarithm = self.formula(term).text, self._alone(term, "log")
        if logarithm and 0 < abs(count := int(scale.floor())) <= _MAX_POWER:
            return self._exp_of_term(scale - count, term) * self._signed_power(logarithm, count)
        if scale == 0:
            return ONE
        known = self.units.setdefault(text, fmpq(1, scale.q) if logarithm else abs(scale))
        if max(abs(scale), known) / (unit := fmpq.gcd(known, scale)) > _MAX_POWER:
            unit = abs(scale)
        elif unit != known:
            self.units[text] = unit
            raise FinerUnit
        is_root = logarithm and unit.p == 1 and 1 < unit.q <= _MAX_POWER
        root = (int(unit.q), logarithm.argument) if logarithm and is_root else None
        formula = apply("exp", self.formula(unit * term))
        return self._generator(Generator(formula, unit * term, root)) ** int(scale / unit)

    def _signed_power(self, logarithm: Generator, count: int) -> Element:
        return self.whole_power(logarithm.argument, abs(count)) ** (1 if count > 0 else -1)

    def whole_power(self, x: Element, count: int) -> Element:
        if comb(max(len(x.numerator), len(x.denominator)) + count - 1, count) > 50 * _MAX_TERMS:
            raise Undecidable("a formula too large to reason about")
        return _limited(x**count)

    def reduced(self, x: Element) -> Element:
        """The same number, with whole powers taken out of the powers of each root."""
        for index, order, base in reversed(self._roots):
            if max(x.numerator.degrees()[index], x.denominator.degrees()[index]) >= order:
                upper, lower = (
                    _lowered(p, index, order, base) for p in (x.numerator, x.denominator)
                )
                x = upper / lower
        return _limited(x)

    def derivative(self, x: Element, variable: str) -> Element:
        """By the quotient rule and the chain rule."""
        upper, lower, result = x.numerator, x.denominator, constant(0)
        for i in generators_in(x):
            formula, argument, _ = self.generators[i]
            if variable in formula.names:
                inner = ONE if formula.op == "name" else self.derivative(argument, variable)
                outer = {"name": ONE, "exp": GENERATORS[i], "log": argument**-1}[formula.op]
                partial = upper.derivative(i) * lower - upper * lower.derivative(i)
                result += whole(partial) * outer * inner
        return self.reduced(result / whole(lower) ** 2)

    def factors(self, x: Element) -> tuple[fmpq, list[tuple[Element, int]]]:
        """A constant and irreducible polynomials, with negative counts for the denominator."""
        if (value := as_rational(x)) is not None:
            return value, []
        (upper, above), (lower, below) = factorised(x.numerator), factorised(x.denominator)
        lead, found = upper / lower, []
        for factor, count in [
            (f.polynomial, side * f.power) for side, fs in ((1, above), (-1, below)) for f in fs
        ]:
            sign = 1 if self._terms(factor)[0][0] > 0 else -1  # whatever the order of generators
            lead *= sign ** (count % 2)
            found.append((whole(sign * factor), int(count)))
        return lead, found

    def formula(self, x: Element) -> Node:
        """As a product of its irreducible factors."""
        if (key := repr(x)) not in self._written:
            self._written[key] = self._product(x)
        return self._written[key]

    def _product(self, x: Element) -> Node:
        if len(x.numerator) == 1 == len(x.denominator):
            ((upper, above),), ((lower, below),) = map(self._terms, (x.numerator, x.denominator))
            return monomial(upper / lower, [*above, *((g, -count) for g, count in below)])
        lead, factors = self.factors(x)
        sums = [(total(monomial(*t) for t in self._terms(f.numerator)), n) for f, n in factors]
        return monomial(lead, sorted(sums, key=_place)) if lead else number(0)

    def _terms(self, polynomial: fmpq_mpoly) -> list[tuple[fmpq, list[tuple[Node, int]]]]:
        """Each coefficient with its powers of generators, in an order that their texts fix."""
        used = [(i, self.generators[i].formula) for i in generators_of(polynomial)]
        found = [
            (c, sorted(((g, int(counts[i])) for i, g in used if counts[i]), key=_place))
            for counts, c in polynomial.terms()
        ]
        return sorted(found, key=lambda t: (-sum(n for _, n in t[1]), list(map(_place, t[1]))))


def _place(power: tuple[Node, int]) -> tuple[int, str, int]:
    return power[0].size, power[0].text, -power[1]


def _lowered(polynomial: fmpq_mpoly, index: int, order: int, base: Element) -> Element:
    higher, rest = divmod(polynomial, GENERATORS[index].numerator ** order)
    return whole(rest) + (0 if higher.is_zero() else base * _lowered(higher, index, order, base))


def _limited(x: Element) -> Element:
    for part in (x.numerator, x.denominator):
        is_long = len(part) > _MAX_TERMS or part.total_degree() > MAX_DEGREE
        if is_long or (len(part) and part.leading_coefficient().height_bits() > _MAX_BITS):
            raise Undecidable("a formula too large to reason about")
    return x
