"""Quotients of polynomials with rational coefficients, kept in lowest terms."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from math import comb, prod
from operator import call
from typing import Any, TypeVar

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from verify.arithmetic.number import Varying
from verify.deadline import checkpoint
from verify.errors import TooLarge

# FLINT cannot be interrupted, so a product or a power is sized before it is computed.
_MAX_TERMS = 20_000
_MAX_PRODUCTS = 2_000_000  # of terms
_MAX_BITS = 20_000_000  # in the coefficients of a power
_MAX_REMEMBERED_TERMS = 40
T = TypeVar("T")
# The cases of a proof repeat their steps, so the same objects give the same object again.
recall: Any = lru_cache(8192)(call)


def remembered(function: Callable[..., T]) -> Callable[..., T]:
    return lambda x, *options: (recall if x.is_small else call)(function, x, *options)


def _binary(operation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def method(x: "RationalFunction", y: Any) -> Any:
        if not isinstance(y, RationalFunction):
            return method(x, x.constant(y)) if isinstance(y, (int, fmpq)) else NotImplemented
        return recall(operation, x, y) if x.is_small and y.is_small else operation(x, y)

    return method


class RationalFunction(Varying):
    """A field element, so programs and their duals can be built on it unchanged."""

    __slots__ = ("denominator", "is_small", "numerator")

    def __init__(
        self, numerator: fmpq_mpoly, denominator: fmpq_mpoly, in_lowest_terms: bool = False
    ) -> None:
        if denominator.is_zero():
            raise ZeroDivisionError("a rational function with denominator 0")
        if not denominator.is_one():
            _limit(len(numerator) + len(denominator), _MAX_TERMS)
            if not in_lowest_terms and not (common := numerator.gcd(denominator)).is_one():
                numerator, denominator = numerator / common, denominator / common
            if (lead := denominator.leading_coefficient()) != 1:
                numerator, denominator = numerator / lead, denominator / lead
        self.numerator, self.denominator = numerator, denominator
        self.is_small = len(numerator) + len(denominator) <= _MAX_REMEMBERED_TERMS

    @staticmethod
    def generators(names: Sequence[str]) -> list["RationalFunction"]:
        context = fmpq_mpoly_ctx.get(tuple(names), "degrevlex")
        return [RationalFunction(g, context.constant(1)) for g in context.gens()]

    def constant(self, value: fmpq | int) -> "RationalFunction":
        """A constant of the same field."""
        return recall(_constant, self.numerator.context(), value.numerator, value.denominator)

    def is_zero(self) -> bool:
        return bool(self.numerator.is_zero())

    def is_constant(self) -> bool:
        return bool(self.numerator.is_constant() and self.denominator.is_one())

    def __repr__(self) -> str:
        return f"({self.numerator})/({self.denominator})"

    @_binary
    def __add__(self, term: Any) -> Any:
        if not (self.numerator and term.numerator):
            return self if self.numerator else term
        if self.denominator == term.denominator:
            return RationalFunction(self.numerator + term.numerator, self.denominator)
        return RationalFunction(
            _times(self.numerator, term.denominator) + _times(term.numerator, self.denominator),
            _times(self.denominator, term.denominator),
            in_lowest_terms=self.denominator.is_one() or term.denominator.is_one(),
        )

    @_binary
    def __mul__(self, factor: Any) -> Any:
        if not (self.numerator and factor.numerator):
            return factor if self.numerator else self
        return RationalFunction(
            _times(self.numerator, factor.numerator),
            _times(self.denominator, factor.denominator),
            in_lowest_terms=self.is_constant() or factor.is_constant(),
        )

    @remembered
    def __neg__(self) -> "RationalFunction":
        return RationalFunction(-self.numerator, self.denominator, in_lowest_terms=True)

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    @_binary
    def __truediv__(self, other: Any) -> Any:
        return self * other**-1

    def __rtruediv__(self, other: Any) -> Any:
        return self**-1 * other

    @remembered
    def __pow__(self, exponent: int) -> "RationalFunction":
        parts = [_power(part, abs(exponent)) for part in (self.numerator, self.denominator)]
        upper, lower = parts[::-1] if exponent < 0 else parts
        return RationalFunction(upper, lower, in_lowest_terms=True)

    __radd__ = __add__
    __rmul__ = __mul__


def _constant(context: fmpq_mpoly_ctx, *fraction: Any) -> RationalFunction:
    return RationalFunction(context.constant(fmpq(*fraction)), context.constant(1))


def _limit(size: int, most: int) -> None:
    checkpoint()
    if size > most:
        raise TooLarge("a polynomial too large to reason about")


def _times(first: fmpq_mpoly, second: fmpq_mpoly) -> fmpq_mpoly:
    if first.is_one() or second.is_one():
        return second if first.is_one() else first
    _limit(len(first) * len(second), _MAX_PRODUCTS)
    return first * second


def _power(base: fmpq_mpoly, exponent: int) -> fmpq_mpoly:
    if exponent > 1 and not base.is_zero():
        terms = comb(len(base) + exponent - 1, exponent)
        if terms > _MAX_TERMS:  # many of them may fall together
            terms = min(terms, prod(exponent * int(degree) + 1 for degree in base.degrees()))
        _limit(terms, _MAX_TERMS)
        _limit(terms * exponent * max(c.height_bits() for c in base.coeffs()), _MAX_BITS)
    return base**exponent
