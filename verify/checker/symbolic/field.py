"""Real numbers as rational functions of generators, and their signs as logic.

A generator is a parameter, an unknown quantity, or the exp, log or root of something else. The
last kinds are tied to their arguments only by axioms that are true of the real functions, so
whatever z3 proves from them is true, while a solution that it finds may be spurious.
"""

from collections.abc import Callable
from functools import reduce
from math import prod
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mpoly

from verify import arithmetic
from verify.arithmetic.rational_function import RationalFunction
from verify.checker.symbolic import logic
from verify.checker.symbolic.logic import FALSE, TRUE, Logic, all_of, any_of, implies, negation
from verify.errors import Undecidable

MAX_GENERATORS = 40
MAX_DEGREE = 64
_MAX_TERMS = 2_000
_ENCLOSURE_BITS = 80
_GENERATORS = RationalFunction.generators([f"x{i}" for i in range(MAX_GENERATORS)])
constant = _GENERATORS[0].constant


class Meaning(NamedTuple):
    """What a generator stands for: "name" of a text, or a function of an element."""

    kind: str  # "name", "exp", "log", "root", "ceil" or "value"
    argument: Any
    degree: int = 1


def as_rational(x: RationalFunction) -> fmpq | None:
    if not (x.numerator.is_constant() and x.denominator.is_constant()):
        return None
    return fmpq(0) if x.is_zero() else fmpq(x.numerator.leading_coefficient())


def linear_form(x: RationalFunction) -> tuple[dict[int, fmpq], fmpq] | None:
    """The coefficient of each generator and the constant, if x is affine in the generators."""
    if not x.denominator.is_constant() or x.numerator.total_degree() > 1:
        return None
    terms = {(m.index(1) if any(m) else -1): c for m, c in x.numerator.terms()}
    return {i: c for i, c in terms.items() if i >= 0}, terms.get(-1, fmpq(0))


class Field:
    def __init__(self) -> None:
        self.meanings: list[Meaning] = []
        self.axioms: list[Logic] = []
        self.images: dict[int, RationalFunction] = {}  # exp of a generator
        self.links: dict[int, list[Logic]] = {}  # axioms that matter only if the generator does
        self.positive: set[str] = set()
        self._indices: dict[str, int] = {}

    def index(self, meaning: Meaning, introduce: Callable[[int], None] | None = None) -> int:
        """The generator with this meaning. `introduce` states its axioms when it is new."""
        if (key := repr(meaning)) not in self._indices:
            if len(self.meanings) == MAX_GENERATORS:
                raise Undecidable(f"more than {MAX_GENERATORS} symbols")
            self._indices[key] = len(self.meanings)
            self.meanings.append(meaning)
            if introduce:
                introduce(self._indices[key])
        return self._indices[key]

    @staticmethod
    def generator(index: int) -> RationalFunction:
        return _GENERATORS[index]

    def exp(self, x: RationalFunction) -> RationalFunction:
        if (form := linear_form(x)) is None:
            return self._exp_generator(x)
        for i in form[0].keys() - self.images.keys():
            self._link(i, self._exp_generator(_GENERATORS[i]))
        factors = (self.power(self.images[i], c) for i, c in form[0].items())
        return prod(factors, start=self._exp_constant(form[1]))

    def log(self, x: RationalFunction) -> RationalFunction:
        """log x, where x > 0."""
        if as_rational(x) == 1:
            return constant(0)

        def introduce(i: int) -> None:
            self._link(i, x)
            if (value := as_rational(x)) is not None and value > 0:
                self.links[i].append(self._enclosure(i, arithmetic.log(value)))

        known = (i for i, image in self.images.items() if (image - x).is_zero())
        index = next(known, None)
        return _GENERATORS[self.index(Meaning("log", x), introduce) if index is None else index]

    def power(self, x: RationalFunction, exponent: fmpq) -> RationalFunction:
        """x^exponent, where x >= 0 unless the exponent is whole, and x != 0 if it is negative."""
        if max(abs(exponent.p), exponent.q) > MAX_DEGREE:
            raise Undecidable(f"an exponent past {MAX_DEGREE}")
        if x.is_zero():
            return x
        degree = int(exponent.q)

        def introduce(i: int) -> None:
            root = _GENERATORS[i]
            rules = [self.plain_sign(root, False), negation(self.nonzero(root**degree - x))]
            self.axioms.append(implies(self._is_real(x, strict=False), all_of(rules)))

        base = x if degree == 1 else _GENERATORS[self.index(Meaning("root", x, degree), introduce)]
        return base ** int(exponent.p)

    def _exp_generator(self, x: RationalFunction) -> RationalFunction:
        def introduce(i: int) -> None:
            self.axioms.append(f"(> x{i} 0.0)")
            self.positive.add(f"x{i}")
            if (value := as_rational(x)) is not None:
                self.axioms.append(self._enclosure(i, arithmetic.exp(value)))

        return _GENERATORS[self.index(Meaning("exp", x), introduce)]

    def _exp_constant(self, value: fmpq) -> RationalFunction:
        if value == 0:
            return constant(1)
        for i, (kind, argument, _) in enumerate(self.meanings):
            unit = as_rational(argument) if kind == "exp" else None
            if unit and (value / unit).q == 1 and abs(value / unit) <= 4:
                return _GENERATORS[i] ** int(value / unit)
        return self._exp_generator(constant(abs(value))) ** (1 if value > 0 else -1)

    def _link(self, index: int, image: RationalFunction) -> None:
        """1 - 1/u <= log u <= u - 1."""
        x, self.images[index] = _GENERATORS[index], image
        bounds = [self.plain_sign(d, False) for d in (image - 1 - x, image * x - image + 1)]
        self.links[index] = [implies(self._is_real(image, strict=True), all_of(bounds))]

    @staticmethod
    def _enclosure(index: int, value: arithmetic.Number) -> Logic:
        low, high = (f(value, _ENCLOSURE_BITS) for f in (arithmetic.below, arithmetic.above))
        return f"(<= {logic.numeral(low)} x{index} {logic.numeral(high)})"

    def _is_real(self, x: RationalFunction, strict: bool) -> Logic:
        return all_of([self.is_defined(x), self.plain_sign(x, strict)])

    def _factors(self, polynomial: fmpq_mpoly) -> tuple[fmpq, list[tuple[str, int]]]:
        """The constant, and the irreducible factors that are not plainly positive."""
        if len(polynomial) > _MAX_TERMS or polynomial.total_degree() > 4 * MAX_DEGREE:
            raise Undecidable("a polynomial too large to reason about")
        lead, factors = polynomial.factor()
        unsure = [(f, count) for f, count in factors if not self._is_positive(f)]
        return lead, [(logic.polynomial(factor), count) for factor, count in unsure]

    def _is_positive(self, factor: fmpq_mpoly) -> bool:
        used = {f"x{i}" for i, degree in enumerate(factor.degrees()) if degree > 0}
        return used <= self.positive and all(c > 0 for c in factor.coeffs())

    def nonzero(self, x: RationalFunction) -> Logic:
        if x.is_zero():
            return FALSE
        return all_of(f"(not (= {factor} 0.0))" for factor, _ in self._factors(x.numerator)[1])

    def is_defined(self, x: RationalFunction) -> Logic:
        return self.nonzero(RationalFunction(x.denominator, constant(1).numerator))

    def plain_sign(self, x: RationalFunction, strict: bool) -> Logic:
        """x > 0 or x >= 0, where x is defined: an even number of its factors is negative."""
        if x.is_zero():
            return FALSE if strict else TRUE
        (lead, upper), (scale, lower) = self._factors(x.numerator), self._factors(x.denominator)
        negative = [f"(< {factor} 0.0)" for factor, count in upper + lower if count % 2]
        odd = reduce(lambda a, b: f"(xor {a} {b})", negative) if negative else FALSE
        right_parity = negation(odd) if lead * scale > 0 else odd
        nonzero = all_of(f"(not (= {factor} 0.0))" for factor, _ in upper)
        return (
            all_of([nonzero, right_parity]) if strict else any_of([negation(nonzero), right_parity])
        )

    def sign(self, x: RationalFunction, strict: bool) -> Logic:
        """The same, with a sum of logarithms compared by its exponential: eps >= 0 is a >= 1."""
        plain, form = self.plain_sign(x, strict), linear_form(x)
        if not form or not form[0] or form[0].keys() - self.images.keys():
            return plain
        unit = reduce(fmpq.gcd, form[0].values(), fmpq(0))
        too_steep = max(abs(c / unit) for c in form[0].values()) > 16
        if too_steep or abs(form[1] / unit) > 1000:
            return plain
        exponentiated = self.plain_sign(self.exp(x / unit) - 1, strict)
        real = all_of(self._is_real(self.images[i], strict=True) for i in form[0])
        for i in form[0]:
            self.links[i].append(implies(real, f"(= {plain} {exponentiated})"))
        return exponentiated
