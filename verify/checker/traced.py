"""Run a check once for a whole family of parameter points.

The check is run on rational functions of the parameters. Each comparison that it makes is decided
at one point, and the signs of the polynomials involved are kept. Wherever those signs are the
same, the check would make the same decisions, so its conclusion holds there too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, NamedTuple

from flint import arb, fmpq, fmpq_mpoly

from verify.arithmetic import INF, Number, Real, exp
from verify.arithmetic.notation import FIELD_OPERATIONS
from verify.arithmetic.ordered import Ordered
from verify.arithmetic.precision import working_precision
from verify.arithmetic.rational_function import RationalFunction
from verify.checker.symbolic.field import MAX_GENERATORS, Field, constant
from verify.errors import Undecidable, Undefined

_PRECISION = 256
_ACCURACY = 100  # bits that a value must keep
Terms = Sequence[tuple[fmpq, Sequence[int]]]


class NotRational(Exception):
    """The check uses an operation that rational functions do not have."""


def _terms(polynomial: fmpq_mpoly) -> Terms:
    return [
        (coefficient, [i for i, count in enumerate(exponents) for _ in range(count)])
        for exponents, coefficient in polynomial.terms()
    ]


def _value(terms: Terms, point: Sequence[Number]) -> Number:
    return sum((prod([point[i] for i in factors], start=c) for c, factors in terms), fmpq(0))


def _sign(value: Number) -> int | None:
    """Balls compare with certainty, so None means that the sign is not known."""
    return 1 if value > 0 else -1 if value < 0 else 0 if value == 0 else None


class Tape:
    """The generators' values at the traced point, and the signs that were relied on."""

    def __init__(self) -> None:
        self.point: list[Number] = []
        self.signs: dict[str, tuple[Terms, int]] = {}
        self._constants: dict[str, Traced] = {}

    def variable(self, value: Number) -> "Traced":
        if len(self.point) == MAX_GENERATORS:
            raise NotRational
        self.point.append(value)
        return Traced(self, Field.generator(len(self.point) - 1))

    def lift(self, value: Number) -> "Traced":
        if isinstance(value, Traced):
            return value
        if isinstance(value, RationalFunction):
            if self._polynomial_sign(value.denominator) == 0:
                raise Undefined("division by 0")
            return Traced(self, value)
        if isinstance(value, Real) and value.op in FIELD_OPERATIONS:
            return FIELD_OPERATIONS[value.op](*map(self.lift, value.args))
        if isinstance(value, Real):
            if value.text not in self._constants:
                self._constants[value.text] = self.variable(value)
            return self._constants[value.text]
        if isinstance(value, int | fmpq):
            return Traced(self, constant(value))
        raise NotRational

    def at_the_point(self, x: RationalFunction) -> Number:
        return _value(_terms(x.numerator), self.point) / _value(_terms(x.denominator), self.point)

    def sign(self, x: RationalFunction) -> int:
        return self._polynomial_sign(x.numerator) * self._polynomial_sign(x.denominator)

    def _polynomial_sign(self, polynomial: fmpq_mpoly) -> int:
        lead, factors = polynomial.factor()
        for factor, _ in factors:
            if str(factor) not in self.signs:
                terms = _terms(factor)
                self.signs[str(factor)] = terms, _sign(_value(terms, self.point)) or 0
        return prod((self.signs[str(f)][1] ** n for f, n in factors), start=_sign(lead) or 0)


def _operator(apply: Any) -> Any:
    def method(self: "Traced", other: Any) -> Any:
        if not isinstance(other, Traced | Real | fmpq | int):
            return NotImplemented
        return apply(self, self.tape.lift(other))

    return method


def _refuse(self: Any, *others: Any) -> Any:
    """Infinity, an interval or a linear form knows how to take a traced number."""
    if all(isinstance(other, _OnATape | Real | fmpq | int) for other in others):
        raise NotRational
    return NotImplemented


class _OnATape(Ordered):
    """Has every operation of a number. Those that a subclass cannot follow raise Untraceable."""

    __slots__ = ()

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _refuse
    __truediv__ = __rtruediv__ = __pow__ = __abs__ = __float__ = __int__ = _refuse
    exp = log = power = ceil = _refuse


class Traced(_OnATape):
    __slots__ = ("form", "tape")

    def __init__(self, tape: Tape, form: RationalFunction) -> None:
        self.tape, self.form = tape, form

    def _over(self, other: "Traced") -> "Traced":
        if other == 0:
            raise Undefined("division by 0")
        return Traced(self.tape, self.form / other.form)

    compare = _operator(lambda x, y: x.tape.sign(x.form - y.form))
    __add__ = __radd__ = _operator(lambda x, y: Traced(x.tape, x.form + y.form))
    __mul__ = __rmul__ = _operator(lambda x, y: Traced(x.tape, x.form * y.form))
    __sub__ = _operator(lambda x, y: x + -y)
    __rsub__ = _operator(lambda x, y: y + -x)
    __truediv__ = _operator(_over)
    __rtruediv__ = _operator(lambda x, y: y._over(x))

    def __neg__(self) -> "Traced":
        return Traced(self.tape, -self.form)

    def max(self, other: Number) -> Number:
        return self if self >= other else other

    def log(self) -> Number:
        if self < 0:
            raise Undefined("the logarithm of a negative number")
        return Logarithm(self) if self > 0 else -INF


class Logarithm(_OnATape):
    """The logarithm of a positive traced number. It is how eps is held."""

    __slots__ = ("argument",)

    def __init__(self, argument: Traced) -> None:
        self.argument = argument

    def exp(self) -> Traced:
        return self.argument

    def compare(self, other: Any) -> Any:
        known = isinstance(other, _OnATape | Real | fmpq | int)
        return self.argument.compare(exp(other)) if known else NotImplemented

    def __neg__(self) -> "Logarithm":
        return Logarithm(1 / self.argument)

    def max(self, other: Number) -> Number:
        return self if self >= other else other


class _Formula(NamedTuple):
    numerator: Terms
    denominator: Terms
    is_logarithm: bool

    def ends(self, point: Sequence[Number]) -> tuple[fmpq, fmpq]:
        value: fmpq | arb = _value(self.numerator, point) / _value(self.denominator, point)
        value = arb(value).log() if self.is_logarithm else value
        if isinstance(value, fmpq):
            return value, value
        if not value.is_finite() or value.rel_accuracy_bits() < _ACCURACY:
            raise Undecidable("too few digits")
        return value.lower().fmpq(), value.upper().fmpq()


@dataclass(frozen=True)
class Family:
    """A number that was checked on a tape, for every point with that tape's signs."""

    signs: Sequence[tuple[Terms, int]]
    constants: Sequence[Number]
    formula: _Formula

    @staticmethod
    def of(tape: Tape, variables: int, value: Number) -> "Family":
        """The first `variables` generators change from point to point."""
        is_logarithm = isinstance(value, Logarithm)
        form = tape.lift(value.argument if isinstance(value, Logarithm) else value).form
        formula = _Formula(_terms(form.numerator), _terms(form.denominator), is_logarithm)
        return Family(list(tape.signs.values()), tape.point[variables:], formula)

    def enclose(self, values: Sequence[Number]) -> tuple[fmpq, fmpq] | None:
        """Rationals around the number at another point, if that point is in the family."""
        point = [x.ball if isinstance(x, Real) else x for x in (*values, *self.constants)]
        with working_precision(_PRECISION):
            if any(_sign(_value(terms, point)) != sign for terms, sign in self.signs):
                return None
            try:
                return self.formula.ends(point)
            except Undecidable:
                return None
