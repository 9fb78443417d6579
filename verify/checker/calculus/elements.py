"""Quotients of polynomials: their terms, their powers, and the limits on their size."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from math import comb
from typing import TypeAlias

from flint import fmpq, fmpq_mpoly

from verify.arithmetic.rational_function import RationalFunction
from verify.checker.symbolic.generators import GENERATORS, constant
from verify.checker.symbolic.signs import generators_of
from verify.errors import Undecidable

Element: TypeAlias = RationalFunction
ONE = constant(1)
MAX_DEGREE = 128
_MAX_TERMS = 400
_MAX_BITS = 20_000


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


def whole_power(x: Element, count: int) -> Element:
    if comb(max(len(x.numerator), len(x.denominator)) + count - 1, count) > 50 * _MAX_TERMS:
        raise Undecidable("a formula too large to reason about")
    return limited(x**count)


def lowered(polynomial: fmpq_mpoly, index: int, order: int, base: Element) -> Element:
    """With `base` for each power of this order of a generator."""
    higher, rest = divmod(polynomial, GENERATORS[index].numerator ** order)
    return whole(rest) + (0 if higher.is_zero() else base * lowered(higher, index, order, base))


def limited(x: Element) -> Element:
    for part in (x.numerator, x.denominator):
        is_long = len(part) > _MAX_TERMS or part.total_degree() > MAX_DEGREE
        if is_long or (len(part) and part.leading_coefficient().height_bits() > _MAX_BITS):
            raise Undecidable("a formula too large to reason about")
    return x
