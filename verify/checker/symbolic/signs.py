"""The sign of a rational function as logic, by way of its irreducible factors."""

from functools import reduce
from itertools import compress, count
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from verify.arithmetic.rational_function import RationalFunction, remembered
from verify.checker.symbolic import logic
from verify.checker.symbolic.generators import text_of
from verify.checker.symbolic.logic import FALSE, TRUE, Logic, all_of, any_of, negation
from verify.errors import Undecidable

_MAX_TERMS = 2_000
_MAX_DEGREE = 256
_MAX_CHARACTERS = 200_000
_MAX_REMEMBERED = 20_000


class Factor(NamedTuple):
    polynomial: fmpq_mpoly
    text: str
    power: int
    generators: frozenset[int]
    has_no_minus: bool


# Every case of a proof repeats the steps of the one before, so the same polynomials recur.
_remembered: dict[str, tuple[fmpq, list[Factor]]] = {}


def generators_of(polynomial: fmpq_mpoly) -> frozenset[int]:
    return frozenset(() if polynomial.is_zero() else compress(count(), polynomial.degrees()))


def factorised(polynomial: fmpq_mpoly) -> tuple[fmpq, list[Factor]]:
    if polynomial.is_constant():
        return polynomial.leading_coefficient(), []
    if len(polynomial) > _MAX_TERMS or polynomial.total_degree() > _MAX_DEGREE:
        raise Undecidable("a polynomial too large to reason about")
    if (found := _remembered.get(key := text_of(polynomial))) is None:
        if len(key) > _MAX_CHARACTERS:
            raise Undecidable("a polynomial too large to reason about")
        if len(_remembered) > _MAX_REMEMBERED:
            _remembered.clear()
        lead, factors = _factors(polynomial)
        described = [
            Factor(f, logic.polynomial(f), n, generators_of(f), min(f.coeffs()) > 0)
            for f, n in factors
        ]
        found = _remembered[key] = lead, described
    return found


def _factors(polynomial: fmpq_mpoly) -> tuple[fmpq, list[tuple[fmpq_mpoly, int]]]:
    """Each has coprime whole coefficients, of which the first is positive."""
    if polynomial.total_degree() == 1:
        content = reduce(fmpq.gcd, polynomial.coeffs())
        lead = abs(content) * (1 if polynomial.leading_coefficient() > 0 else -1)
        return lead, [(polynomial / lead, 1)]
    ring, used = polynomial.context(), sorted(generators_of(polynomial))
    small = fmpq_mpoly_ctx.get(("x", len(used)), "degrevlex")  # spare generators slow FLINT
    lead, few = polynomial.project_to_context(small, dict(zip(used, count()))).factor()
    return lead, [(f.project_to_context(ring, dict(enumerate(used))), n) for f, n in few]


@remembered
def _factorised_part(x: RationalFunction, part: str) -> tuple[fmpq, list[Factor]]:
    return factorised(getattr(x, part))


class Signs:
    def __init__(self) -> None:
        self.positive: set[int] = set()  # generators
        self.polynomials: dict[str, fmpq_mpoly] = {}  # each factor that a condition tests, by text

    def _unsure(self, x: RationalFunction, part: str) -> tuple[fmpq, list[Factor]]:
        """The constant, and the irreducible factors that are not plainly positive."""
        lead, factors = _factorised_part(x, part)
        unsure = [f for f in factors if not (f.has_no_minus and f.generators <= self.positive)]
        for factor in unsure:
            self.polynomials[factor.text] = factor.polynomial
        return lead, unsure

    def nonzero(self, x: RationalFunction) -> Logic:
        return FALSE if x.is_zero() else _none_is_zero(self._unsure(x, "numerator")[1])

    def is_defined(self, x: RationalFunction) -> Logic:
        return _none_is_zero(self._unsure(x, "denominator")[1])

    def is_real(self, x: RationalFunction, strict: bool) -> Logic:
        """x is defined, and positive or at least 0."""
        return all_of([self.is_defined(x), self.plain_sign(x, strict)])

    def plain_sign(self, x: RationalFunction, strict: bool) -> Logic:
        """x > 0 or x >= 0, where x is defined: an even number of its factors is negative."""
        if x.is_zero():
            return FALSE if strict else TRUE
        (lead, upper), (scale, lower) = self._unsure(x, "numerator"), self._unsure(x, "denominator")
        if len(upper) == 1 and upper[0].power % 2 and not lower:
            relation = (">" if lead * scale > 0 else "<") + ("" if strict else "=")
            return f"({relation} {upper[0].text} 0.0)"
        negative = [f"(< {f.text} 0.0)" for f in upper + lower if f.power % 2]
        odd = reduce(lambda a, b: f"(xor {a} {b})", negative) if negative else FALSE
        right_parity = negation(odd) if lead * scale > 0 else odd
        if strict:
            return all_of([_none_is_zero(upper), right_parity])
        return any_of([negation(_none_is_zero(upper)), right_parity])

    def same_sign(self, first: RationalFunction, second: RationalFunction) -> Logic:
        pairs = ([self.plain_sign(x, strict) for x in (first, second)] for strict in (True, False))
        return all_of(f"(= {one} {other})" for one, other in pairs)


def _none_is_zero(factors: list[Factor]) -> Logic:
    return all_of(f"(not (= {factor.text} 0.0))" for factor in factors)
