"""Rational functions whose generators are variables, and exp, log and Phi of other elements."""

from math import prod
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly

from verify.checker.calculus.elements import (
    ONE,
    Element,
    generators_in,
    limited,
    lowered,
    terms,
    whole,
    whole_power,
)
from verify.checker.symbolic.generators import (
    GENERATORS,
    MAX_GENERATORS,
    as_rational,
    constant,
    spelled,
)
from verify.checker.symbolic.signs import factorised, generators_of
from verify.checker.symbolic.smt import variables
from verify.errors import Undecidable
from verify.language.building import monomial, total
from verify.language.syntax import Node, apply, number

PEAK = apply("phi", number(0))
_MAX_POWER = 32  # of the generator that stands for an exponential or a root
_MAX_REMEMBERED = 20_000
_written: dict[tuple[str, ...], Node] = {}


class Generator(NamedTuple):
    """A name, or a function of `argument`. A root has a power that is another element."""

    formula: Node
    argument: Element
    root: tuple[int, Element] | None = None


class FinerUnit(Exception):
    """An exponential is no whole power of the generator that stands for its kind."""


class Ring:
    """`units` holds, for a term m, the c for which exp(c m) is the generator."""

    def __init__(self, units: dict[str, fmpq]) -> None:
        self.units = units
        self.generators: list[Generator] = []
        self._indices: dict[str, int] = {}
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
        used = generators_of(x.numerator) if len(x.numerator) == 1 else ()
        found = (i for i in used if (x - GENERATORS[i]).is_zero())
        return next((g for i in found if (g := self.generators[i]).formula.op == op), None)

    def variable(self, name: Node) -> Element:
        return self._generator(Generator(name, ONE))

    def log_of_factor(self, x: Element) -> Element:
        if exponential := self._alone(x, "exp"):
            return exponential.argument
        if as_rational(x) == 1:
            return constant(0)
        return self._generator(Generator(apply("log", self.formula(x)), x))

    def peak(self) -> Element:
        """The constant 1/sqrt(2 pi)."""
        return self._generator(Generator(PEAK, constant(0)))

    def density(self, x: Element) -> Element:
        return self.peak() * self.exp(self.reduced(-x * x / 2))

    def normal_cdf(self, x: Element) -> Element:
        """Phi(x) and Phi(-x) share a generator."""
        if (lead := self.factors(x)[0]) >= 0:
            return 1 - self.normal_cdf(-x) if lead else ONE / 2
        return self._generator(Generator(apply("Phi", self.formula(x)), x))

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
        return whole_power(logarithm.argument, abs(count)) ** (1 if count > 0 else -1)

    def reduced(self, x: Element) -> Element:
        """The same number, with whole powers taken out of the powers of each root."""
        for index, order, base in reversed(self._roots):
            if max(x.numerator.degrees()[index], x.denominator.degrees()[index]) >= order:
                upper, lower = (
                    lowered(p, index, order, base) for p in (x.numerator, x.denominator)
                )
                x = upper / lower
        return limited(x)

    def derivative(self, x: Element, variable: str) -> Element:
        """By the quotient rule and the chain rule."""
        upper, lower, result = x.numerator, x.denominator, constant(0)
        for i in generators_in(x):
            formula, argument, _ = self.generators[i]
            if variable in formula.names:
                inner = ONE if formula.op == "name" else self.derivative(argument, variable)
                partial = upper.derivative(i) * lower - upper * lower.derivative(i)
                result += whole(partial) * self._outer_derivative(i) * inner
        return self.reduced(result / whole(lower) ** 2)

    def _outer_derivative(self, index: int) -> Element:
        formula, argument, _ = self.generators[index]
        if formula.op == "Phi":
            return self.density(argument)
        return {"name": ONE, "exp": GENERATORS[index], "log": argument**-1}[formula.op]

    def factors(self, x: Element) -> tuple[fmpq, list[tuple[Element, int]]]:
        """A constant and irreducible polynomials, with negative counts for the denominator."""
        if (value := as_rational(x)) is not None:
            return value, []
        (upper, above), (lower, below) = factorised(x.numerator), factorised(x.denominator)
        lead, found = upper / lower, []
        for factor, count in [
            (f.polynomial, side * f.power) for side, fs in ((1, above), (-1, below)) for f in fs
        ]:
            is_up = min(factor.coeffs()) > 0 or self._terms(factor)[0][0] > 0
            sign = 1 if is_up else -1  # whatever the order of generators
            lead *= sign ** (count % 2)
            found.append((whole(sign * factor), int(count)))
        return lead, found

    def formula(self, x: Element) -> Node:
        """As a product of its irreducible factors."""
        if (found := _written.get(key := self._spelled(x))) is None:
            if len(_written) > _MAX_REMEMBERED:
                _written.clear()
            found = _written[key] = self._product(x)
        return found

    def _spelled(self, x: Element) -> tuple[str, ...]:
        """What it is in any ring: its text, and the formulas of the generators in that."""
        text = spelled(x)
        return text, *(self.generators[i].formula.text for i in sorted(variables(text)))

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
