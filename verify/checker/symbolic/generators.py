"""The generators from which every symbolic number is built, and what each can stand for."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import compress, count, repeat
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mpoly, fmpz

from verify.arithmetic.rational_function import RationalFunction, remembered

MAX_GENERATORS = 40
GENERATORS = RationalFunction.generators([f"x{i}" for i in range(MAX_GENERATORS)])
constant = GENERATORS[0].constant
_SOME_POINT = [fmpq(pow(7, i + 9, 1_000_003)) for i in range(MAX_GENERATORS)]


class Meaning(NamedTuple):
    """What a generator stands for: "name" of a text, or a function of an element.

    The argument of a "power" is its base, and the index of the generator in its exponent.
    """

    kind: str  # "name", "exp", "log", "root", "ceil", "power", "large power", "Phi" or "phi"
    argument: Any
    degree: int = 1


def as_rational(x: RationalFunction) -> fmpq | None:
    if not x.is_constant():
        return None
    return fmpq(0) if x.is_zero() else fmpq(x.numerator.leading_coefficient())


@remembered
def linear_form(x: RationalFunction) -> tuple[dict[int, fmpq], fmpq] | None:
    """The coefficient of each generator and the constant, if x is affine in the generators."""
    if not x.denominator.is_constant() or x.numerator.total_degree() > 1:
        return None
    terms = {next(compress(count(), m), -1): c for m, c in x.numerator.terms()}
    return {i: c for i, c in terms.items() if i >= 0}, terms.get(-1, fmpq(0))


@remembered
def spelled(x: RationalFunction) -> str:
    return text_of(x.numerator) + (
        "" if x.denominator.is_one() else f" over {text_of(x.denominator)}"
    )


def text_of(polynomial: fmpq_mpoly) -> str:
    """python-flint 0.9 leaks memory whenever it writes a polynomial, so each is written once."""
    written = _written(polynomial(*_SOME_POINT).p) if polynomial.total_degree() < 100 else []
    for known, text in written:
        if known == polynomial:
            return text
    written.append((polynomial, text := str(polynomial)))
    return text


@lru_cache(maxsize=20_000)
def _written(value: fmpz) -> list[tuple[fmpq_mpoly, str]]:
    """The polynomials so far that have this value at the point, with their texts."""
    return []


def value_at(x: RationalFunction, model: Mapping[int, fmpq]) -> fmpq:
    if (value := as_rational(x)) is not None:
        return value
    point = list(map(model.get, range(MAX_GENERATORS), repeat(fmpq(1))))
    value = x.numerator(*point)
    return value if x.denominator.is_one() else value / x.denominator(*point)
