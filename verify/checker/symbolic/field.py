"""Real numbers as rational functions of generators, and their signs as logic.

A generator is a parameter, an unknown quantity, or the exp, log, root or power of something else.
The last kinds are tied to their arguments only by axioms that are true of the real functions, so
whatever z3 proves from them is true, while a solution that it finds may be spurious.
"""

from functools import reduce
from math import prod

from flint import fmpq

from verify import arithmetic
from verify.arithmetic.rational_function import RationalFunction
from verify.checker.symbolic import logic, signs
from verify.checker.symbolic.generators import (
    GENERATORS,
    MAX_GENERATORS,
    Meaning,
    as_rational,
    constant,
    linear_form,
    value_at,
)
from verify.checker.symbolic.logic import Logic, all_of, implies
from verify.checker.symbolic.symbols import Symbols
from verify.errors import Undecidable
from verify.lazy import late

__all__ = [
    "MAX_GENERATORS",
    "Field",
    "Meaning",
    "as_rational",
    "constant",
    "exponents_of",
    "linear_form",
    "value_at",
]

_exp_of_product, _large_power, _root = (
    late("verify.checker.symbolic.powers", name)
    for name in ("exp_of_product", "large_power", "root")
)
MAX_DEGREE = 64  # of a root, and of a power that is multiplied out
_MAX_EXPONENT = 10_000
_MAX_EXPANDED_TERMS = 250
_ENCLOSURE_BITS = 80
_MAX_ENCLOSED_EXPONENT = 2_000  # z3 overruns its limits on numerals of thousands of digits


class Field(Symbols):
    def exp(self, x: RationalFunction) -> RationalFunction:
        if (form := exponents_of(x)) is None:
            power = _exp_of_product(self, x)
            return self._exp_generator(x) if power is None else power
        for i in sorted(form[0].keys() - self.images.keys()):
            self.link(i, self._exp_generator(GENERATORS[i]))
        factors = (self.power(self.images[i], c) for i, c in form[0].items())
        return prod(factors, start=self._exp_constant(form[1]))

    def power(self, x: RationalFunction, exponent: fmpq) -> RationalFunction:
        """x^exponent, where x >= 0 unless the exponent is whole, and x != 0 if it is negative."""
        if abs(exponent.p) > _MAX_EXPONENT or exponent.q > MAX_DEGREE:
            raise Undecidable(f"an exponent past {_MAX_EXPONENT}, or a root past {MAX_DEGREE}")
        if x.is_zero():
            return x
        base = x if exponent.q == 1 else _root(self, x, int(exponent.q))
        count = abs(int(exponent.p))
        used = signs.generators_of(base.numerator * base.denominator)
        is_small = count <= 8 or (count <= MAX_DEGREE and count ** len(used) <= _MAX_EXPANDED_TERMS)
        result = base**count if is_small or not used else _large_power(self, base, count)
        return result if exponent > 0 else result**-1

    def _exp_generator(self, x: RationalFunction) -> RationalFunction:
        def introduce(i: int) -> None:
            self.declare_positive(i)
            if (value := as_rational(x)) is not None and value > _MAX_ENCLOSED_EXPONENT:
                self.axioms.append(self.plain_sign(GENERATORS[i] - x, True))
            elif value is not None:
                self.axioms.append(self.enclosure(i, arithmetic.exp(value)))
            elif exponents_of(x) is None:
                tangent = self.plain_sign(GENERATORS[i] - 1 - x, False)
                from_above = self.plain_sign(1 - GENERATORS[i] * (1 - x), False)
                self.axioms.append(implies(self.is_defined(x), all_of([tangent, from_above])))

        return GENERATORS[self.index(Meaning("exp", x), introduce)]

    def _exp_constant(self, value: fmpq) -> RationalFunction:
        if value == 0:
            return constant(1)
        for i, (kind, argument, _) in enumerate(self.meanings):
            unit = as_rational(argument) if kind == "exp" else None
            if unit and (value / unit).q == 1 and abs(value / unit) <= 4:
                return GENERATORS[i] ** int(value / unit)
        return self._exp_generator(constant(abs(value))) ** (1 if value > 0 else -1)

    def link(self, index: int, image: RationalFunction) -> None:
        """1 - 1/u <= log u <= u - 1."""
        x, self.images[index] = GENERATORS[index], image
        bounds = [self.plain_sign(d, False) for d in (image - 1 - x, image * x - image + 1)]
        self.links[index] = [implies(self.is_real(image, strict=True), all_of(bounds))]

    @staticmethod
    def enclosure(index: int, value: arithmetic.Number) -> Logic:
        low, high = (f(value, _ENCLOSURE_BITS) for f in (arithmetic.below, arithmetic.above))
        return f"(<= {logic.numeral(low)} x{index} {logic.numeral(high)})"

    def sign(self, x: RationalFunction, strict: bool) -> Logic:
        """`plain_sign`, with a sum of logarithms compared by its exp: eps >= 0 is a >= 1."""
        plain, form = self.plain_sign(x, strict), linear_form(x)
        if not form or not form[0] or form[0].keys() - self.images.keys():
            return plain
        unit = reduce(fmpq.gcd, form[0].values(), fmpq(0))
        too_steep = max(abs(c / unit) for c in form[0].values()) > 8
        if too_steep or abs(form[1] / unit) > 1000:
            return plain
        exponentiated = self.plain_sign(self.exp(x / unit) - 1, strict)
        real = all_of(self.is_real(self.images[i], strict=True) for i in form[0])
        for i in form[0]:
            self.links[i].append(implies(real, f"(= {plain} {exponentiated})"))
        return exponentiated


def exponents_of(x: RationalFunction) -> tuple[dict[int, fmpq], fmpq] | None:
    """Its linear form, if exp(x) is a product of powers that can be written with roots."""
    form = linear_form(x)
    return form if form and all(c.q <= MAX_DEGREE for c in form[0].values()) else None
