"""Phi on symbols. z3 is told that it is symmetric, and increases from 0 to 1."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from verify.arithmetic import Real
from verify.arithmetic.rational_function import RationalFunction
from verify.checker.symbolic.field import Field, Meaning, as_rational
from verify.checker.symbolic.logic import Logic, all_of, implies
from verify.checker.symbolic.signs import Signs
from verify.errors import Undecidable

_FARTHEST_ENCLOSED = 40  # beyond it the numerals grow too long for z3


def normal_axioms(
    signs: Signs, pairs: Sequence[tuple[RationalFunction, RationalFunction]]
) -> Iterator[Logic]:
    """For pairs of x and Phi(x), where each x is defined. That Phi is positive is left out."""
    for x, value in pairs:
        yield signs.plain_sign(1 - value, strict=True)
        yield signs.same_sign(x, 2 * value - 1)
    for (x, u), (y, v) in combinations(pairs, 2):
        yield signs.same_sign(x - y, u - v)
        yield signs.same_sign(x + y, u + v - 1)


def normal(field: Field, kind: str, x: RationalFunction) -> RationalFunction:
    """The generator for Phi(x), or for the density phi(x)."""

    def introduce(i: int) -> None:
        field.declare_positive(i)
        if (value := as_rational(x)) is not None and abs(value) <= _FARTHEST_ENCLOSED:
            field.axioms.append(field.enclosure(i, Real(kind, value)))
        for k, (other, y, _) in enumerate(field.meanings):
            if kind == other == "Phi":
                pairs = [(x, field.generator(i)), (y, field.generator(k))]
                defined = all_of([field.is_defined(x), field.is_defined(y)])
                field.axioms.append(implies(defined, all_of(normal_axioms(field, pairs))))

    return field.generator(field.index(Meaning(kind, x), introduce))


def inverse(field: Field, mass: RationalFunction) -> RationalFunction:
    """The probit of a mass that is Phi(x) or 1 - Phi(x) for some x."""
    for index, (kind, x, _) in enumerate(field.meanings):
        if kind == "Phi" and (mass - field.generator(index)).is_zero():
            return x
        if kind == "Phi" and (1 - mass - field.generator(index)).is_zero():
            return -x
    raise Undecidable("probit among symbols")
