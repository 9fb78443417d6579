"""Logarithms as generators, and sharper axioms for where a solution gives one a wrong value.

With z = (u - 1)/(u + 1), log u = 2 artanh z. Its Padé approximant 6z/(3 - z^2) lies between 0 and
log u, and (u - 1)(u + 5)/(4u + 2) is at least log u, as differentiating shows. The second is
applied to u/c and to c/u, for a rational c next to the solution.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations
from typing import NamedTuple

from flint import fmpq

from verify.arithmetic import above, below, log, power
from verify.arithmetic.rational_function import RationalFunction
from verify.arithmetic.simplest import simplest_between
from verify.checker.symbolic.field import (
    Field,
    Meaning,
    as_rational,
    constant,
    exponents_of,
    value_at,
)
from verify.checker.symbolic.logic import Logic, all_of, implies
from verify.checker.symbolic.signs import generators_of
from verify.checker.symbolic.smt import Model
from verify.errors import Undecidable

_BITS = 64


def logarithm(field: Field, x: RationalFunction) -> RationalFunction:
    """log x, where x > 0 throughout the case. Known logarithms are taken out of it."""
    if (known := as_rational(x)) == 1:
        return constant(0)
    if known is not None and known <= 0:
        raise Undecidable("a logarithm of 0, in a case that may be empty")
    for i, image in field.images.items():
        for sign in (1, -1) if _share_a_factor(x, image) else ():
            rest = x / image**sign
            if _degree(rest) < _degree(x) or as_rational(rest) == 1:
                return logarithm(field, rest) + sign * field.generator(i)

    def introduce(i: int) -> None:
        field.link(i, x)
        if (value := as_rational(x)) is not None:
            field.links[i].append(field.enclosure(i, log(value)))

    return field.generator(field.index(Meaning("log", x), introduce))


def _share_a_factor(x: RationalFunction, y: RationalFunction) -> bool:
    first, second = x.numerator * x.denominator, y.numerator * y.denominator
    return bool(second.is_constant() or not first.gcd(second).is_constant())


def _degree(x: RationalFunction) -> int:
    return int(x.numerator.total_degree() + x.denominator.total_degree())


class _Pair(NamedTuple):
    """x = log u, and the values that a solution gives them."""

    x: RationalFunction
    u: RationalFunction
    x_value: fmpq
    u_value: fmpq


def rule_out(field: Field, model: Model) -> bool:
    """Add true axioms about what the solution gets wrong. False if there are none to add."""
    pairs = list(_pairs(field, model))
    varying = [pair for pair in pairs if as_rational(pair.u) is None and _error(pair)]
    general = [_increasing(field, *two) for two in combinations(pairs, 2) if _disagree(*two)]
    general += [  # -x = log(1/u) as well
        _increasing(field, first, _Pair(-x, 1 / u, -x_value, 1 / u_value))
        for first, (x, u, x_value, u_value) in combinations(pairs, 2)
        if first.x_value == -x_value != 0 and first.u_value * u_value != 1
    ]
    general += [_around_one(field, pair) for pair in varying]
    local = [_around(field, pair, _centre(pair)) for pair in varying]
    for axioms in (general, [*local, *_large_powers(field, model)]):
        if new := [axiom for axiom in axioms if axiom not in field.axioms]:
            field.axioms += new
            return True
    return False


def _pairs(field: Field, model: Model) -> Iterator[_Pair]:
    linked = [(field.generator(i), u) for i, u in field.images.items()]
    exps = [
        (m.argument, field.generator(i)) for i, m in enumerate(field.meanings) if m.kind == "exp"
    ]
    for x, u in linked + [(x, u) for x, u in exps if not exponents_of(x)]:
        with suppress(ZeroDivisionError):
            if generators_of(x.numerator) <= model.keys() and value_at(u, model) > 0:
                yield _Pair(x, u, value_at(x, model), value_at(u, model))


def _where_real(field: Field, axioms: list[Logic], *pairs: _Pair) -> Logic:
    real = [all_of([field.is_defined(x), field.is_real(u, strict=True)]) for x, u, _, _ in pairs]
    return implies(all_of(real), all_of(axioms))


def _disagree(first: _Pair, second: _Pair) -> bool:
    x, u = first.x_value - second.x_value, first.u_value - second.u_value
    return (x > 0, x < 0) != (u > 0, u < 0)


def _increasing(field: Field, first: _Pair, second: _Pair) -> Logic:
    ordered = field.same_sign(first.x - second.x, first.u - second.u)
    return _where_real(field, [ordered], first, second)


def _error(pair: _Pair) -> fmpq:
    error = abs(below(log(pair.u_value), _BITS) - pair.x_value)
    return min(error, fmpq(1)) if error > fmpq(1, 2 ** (_BITS - 12)) else fmpq(0)


def _centre(pair: _Pair) -> fmpq:
    """The approximants are off by the fourth power of the distance, so a short number will do."""
    reach = fmpq(1, 2 ** (3 + (1 / _error(pair)).ceil().bit_length() // 4))
    return simplest_between(pair.u_value * (1 - reach), pair.u_value * (1 + reach))


def _around_one(field: Field, pair: _Pair) -> Logic:
    z = (pair.u - 1) / (pair.u + 1)
    beyond = field.same_sign(pair.x - 6 * z / (3 - z * z), pair.u - 1)
    return all_of([_where_real(field, [beyond], pair), _around(field, pair, fmpq(1))])


def _around(field: Field, pair: _Pair, centre: fmpq) -> Logic:
    low, high = below(log(centre), _BITS), above(log(centre), _BITS)
    rise, fall = _above_log(pair.u / centre), _above_log(centre / pair.u)
    margins = (high + rise - pair.x, pair.x - low + fall)
    return _where_real(field, [field.plain_sign(margin, False) for margin in margins], pair)


def _above_log(u: RationalFunction) -> RationalFunction:
    """At least log u: the difference has the derivative (u - 1)^3 / (u (2u + 1)^2)."""
    result: RationalFunction = (u - 1) * (u + 5) / (4 * u + 2)
    return result


def _large_powers(field: Field, model: Model) -> Iterator[Logic]:
    """b^n is ordered against c^n as b is against c, for c between b and the solution's root."""
    for i, (kind, base, degree) in enumerate(field.meanings):
        with suppress(ZeroDivisionError):
            if kind == "large power" and model.get(i, 0) > 0 and (b := value_at(base, model)) >= 0:
                root = below(power(model[i], fmpq(1, degree)), _BITS)
                if abs(root - b) > root / 2**20:
                    c = simplest_between(*sorted([(4 * b + root) / 5, (2 * b + root) / 3]))
                    ordered = field.same_sign(field.generator(i) - c**degree, base - c)
                    yield implies(field.is_real(base, strict=False), ordered)
