"""Roots, ceilings, and powers that are no polynomials of modest size, with true axioms.

b^n, for b > 0 and a symbol n, is one generator, and b^(2n + 1) is b times its square. Two powers
are ordered as their exponents or their bases are. For k = ceil(log u / log b), b^k and b^(k - 1)
lie on either side of u, which says what k is with no logarithm in it.
"""

from math import prod

from verify.arithmetic.rational_function import RationalFunction
from verify.checker.symbolic.generators import Meaning, as_rational, constant, linear_form
from verify.checker.symbolic.logic import Logic, all_of, any_of, implies, negation
from verify.checker.symbolic.symbols import Symbols

_NEAR = 4  # large exponents this close to a multiple of one another share a generator


def exp_of_product(field: Symbols, x: RationalFunction) -> RationalFunction | None:
    """exp(x) as a power, if x is an affine exponent times a sum of logarithms."""
    if not x.denominator.is_constant() or x.numerator.total_degree() != 2:
        return None
    for factor, _ in x.numerator.factor()[1]:
        logarithm = RationalFunction(factor, x.denominator)
        if field.is_sum_of_logs(logarithm) and (form := linear_form(x / logarithm)):
            base = field.exp(logarithm)
            powers = (field.power(_varying(field, base, i), c) for i, c in form[0].items())
            return prod(powers, start=field.power(base, form[1]))
    return None


def root(field: Symbols, x: RationalFunction, order: int) -> RationalFunction:
    """The root of a number that is at least 0 throughout the case."""
    for i, (kind, argument, known) in enumerate(field.meanings):
        if (kind, known) == ("root", order) and (x * argument - 1).is_zero():
            return field.generator(i) ** -1

    def introduce(i: int) -> None:
        value = field.generator(i)
        rules = [field.plain_sign(value, False), negation(field.nonzero(value**order - x))]
        field.axioms.append(implies(field.is_real(x, strict=False), all_of(rules)))

    return field.generator(field.index(Meaning("root", x, order), introduce))


def ceiling(field: Symbols, x: RationalFunction) -> int:
    """The generator for ceil(x). That it is whole is left to the caller to say."""

    def introduce(i: int) -> None:
        if not _ceiling_of_logs(field, i, x):
            excess = field.generator(i) - x
            between = [field.plain_sign(excess, False), field.plain_sign(1 - excess, True)]
            field.axioms.append(any_of([negation(field.is_defined(x)), all_of(between)]))

    return field.index(Meaning("ceil", x), introduce)


def _ceiling_of_logs(field: Symbols, index: int, x: RationalFunction) -> bool:
    """Characterise the generator ceil(x) by powers, if x is a quotient of logarithms."""
    one = constant(1).numerator
    upper, lower = RationalFunction(x.numerator, one), RationalFunction(x.denominator, one)
    if not (field.is_sum_of_logs(upper) and field.is_sum_of_logs(lower)):
        return False
    u, base = field.exp(upper), field.exp(lower)
    power = _varying(field, base, index)
    side = base - 1
    between = [
        field.plain_sign((power - u) * side, False),
        field.plain_sign((u - power / base) * side, True),
    ]
    field.axioms.append(implies(field.nonzero(side), all_of(between)))
    return True


def large_power(field: Symbols, base: RationalFunction, exponent: int) -> RationalFunction:
    """base^exponent for a large whole exponent, and a base of any sign."""
    known = [m.degree for m in field.meanings if m.kind == "large power"]
    fitting = (d for d in known if 1 <= exponent // d <= _NEAR and exponent % d <= _NEAR)
    degree = next(fitting, exponent - _NEAR // 2)

    def introduce(i: int) -> None:
        others = [(constant(0), constant(0)), (constant(1), constant(1))]
        others += [
            (m.argument, field.generator(k))
            for k, m in enumerate(field.meanings[:i])
            if (m.kind, m.degree) == ("large power", degree)
        ]
        for other, power in others:
            both = all_of(field.is_real(b, strict=False) for b in (base, other))
            ordered = field.same_sign(field.generator(i) - power, base - other)
            field.axioms.append(implies(both, ordered))
            field.axioms += _squares(field, (base, field.generator(i)), (other, power))

    atom = field.generator(field.index(Meaning("large power", base, degree), introduce))
    return atom ** (exponent // degree) * base ** (exponent % degree)


def _varying(field: Symbols, base: RationalFunction, exponent: int) -> RationalFunction:
    """base^(the generator with this index), where base > 0."""
    known = [
        (k, m.argument[0], m.argument[1]) for k, m in enumerate(field.meanings) if m.kind == "power"
    ]
    if any((base * other - 1).is_zero() for _, other, _ in known) and as_rational(base) != 1:
        return 1 / _varying(field, 1 / base, exponent)
    n = field.generator(exponent)

    def introduce(i: int) -> None:
        field.declare_positive(i)
        atom = field.generator(i)
        field.axioms += _by_exponents(field, base, atom, n)
        for k, other, other_exponent in known:
            ratio = atom / field.generator(k)
            if (base - other).is_zero():
                field.axioms += _by_exponents(
                    field, base, ratio, n - field.generator(other_exponent)
                )
            elif other_exponent == exponent:
                field.axioms.append(field.same_sign(ratio - 1, (base - other) * n))
                field.axioms += _squares(field, (base, atom), (other, field.generator(k)))

    return field.generator(field.index(Meaning("power", (base, exponent)), introduce))


def _squares(field: Symbols, *powers: tuple[RationalFunction, RationalFunction]) -> list[Logic]:
    """(b^2)^n = (b^n)^2, for two bases and their powers with one exponent."""
    return [
        negation(field.nonzero(power - root_power * root_power))
        for (base, power), (root, root_power) in (powers, powers[::-1])
        if (base - root * root).is_zero()
    ]


def _by_exponents(
    field: Symbols, base: RationalFunction, power: RationalFunction, exponent: RationalFunction
) -> list[Logic]:
    """How power = base^exponent compares with 1/base, 1 and base."""
    return [field.same_sign(power - base**k, (base - 1) * (exponent - k)) for k in (-1, 0, 1)]
