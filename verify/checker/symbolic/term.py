"""A symbolic number: rational functions, combined by max, min and if-then-else."""

import operator
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Protocol

from flint import fmpq

from verify import arithmetic
from verify.arithmetic import INF, Infinity, Interval, Number, Real, Symbolic
from verify.arithmetic.notation import FIELD_OPERATIONS
from verify.arithmetic.rational_function import RationalFunction
from verify.checker.symbolic.field import Field, as_rational, constant, linear_form
from verify.checker.symbolic.generators import spelled
from verify.checker.symbolic.logic import FALSE, TRUE, Logic, all_of, any_of, either, negation
from verify.deadline import checkpoint
from verify.errors import Undecidable
from verify.lazy import late

_MAX_LEAVES = 3_000
_SPLIT_ABOVE = 15  # pieces; past that, cases are cheaper than one large condition
normal = late("verify.checker.symbolic.normal", "normal")
inverse_of_normal = late("verify.checker.symbolic.normal", "inverse")
logarithm = late("verify.checker.symbolic.logarithms", "logarithm")
ceiling = late("verify.checker.symbolic.powers", "ceiling")
_OPPOSITE = {"max": "min", "min": "max"}
_REAL_OPERATIONS: dict[str, Callable[..., Number]] = {
    **FIELD_OPERATIONS,
    "exp": arithmetic.exp,
    "log": arithmetic.log,
    "max": arithmetic.maximum,
}


class Context(Protocol):
    field: Field
    integers: set[int]

    def decide(self, condition: Logic) -> bool:
        """Follow one outcome now, and the other later."""

    def knows(self, condition: Logic) -> bool:
        """Whether this is plainly among the assumptions."""

    def need(self, condition: Logic) -> None:
        """The operation at hand is undefined unless this holds."""


class Branching:
    """The result of comparing terms. Branching on it splits the proof into two cases."""

    def __init__(self, context: Context, logic: Logic) -> None:
        self.context, self.logic = context, logic

    def __bool__(self) -> bool:
        return self.context.decide(self.logic)


def as_logic(truth: "Branching | bool") -> Logic:
    return truth.logic if isinstance(truth, Branching) else TRUE if truth else FALSE


def _binary(finite: Callable[["Term", "Term"], Any], exact: Callable[[Any, Any], Any]) -> Any:
    """An operator on a term and any number. Beside infinity, only the term's sign can matter."""

    def method(self: "Term", other: Any) -> Any:
        if isinstance(other, Infinity):
            signed = exact in (operator.mul, _divided_into)
            return exact(fmpq(1 if not signed or self > 0 else -1 if self < 0 else 0), other)
        if not isinstance(other, (Term, Real, fmpq, int)):
            return NotImplemented
        pair = [self, Term.of(self.context, other)]
        if pair[0].leaves * pair[1].leaves > _SPLIT_ABOVE and min(x.leaves for x in pair) > 1:
            simpler = pair[0].leaves > pair[1].leaves
            pair[simpler] = Term.of(self.context, pair[simpler].resolved())
        return finite(*pair)

    return method


def _divided_into(left: Any, right: Any) -> Any:
    return right / left


class Term(Symbolic):
    """`kind` is "leaf", "max", "min" or "if". The branch of an "if" not taken may be undefined."""

    def __init__(
        self, context: Context, kind: str, parts: tuple["Term", ...], content: Any = None
    ) -> None:
        checkpoint()
        self.context, self.kind, self.parts, self.content = context, kind, parts, content
        self.leaves: int = sum(part.leaves for part in parts) if parts else 1
        if self.leaves > _MAX_LEAVES:
            raise Undecidable("a formula with too many pieces")

    @staticmethod
    def of(context: Context, value: Any) -> "Term":
        if isinstance(value, Term):
            return value
        if isinstance(value, RationalFunction):
            return Term(context, "leaf", (), value)
        if isinstance(value, Real):
            if value.op == "probit":
                raise Undecidable("probit among symbols")
            first, *rest = value.args
            if value.op in ("Phi", "phi"):
                return Term.of(context, first)._piecewise(partial(normal, context.field, value.op))
            operation = Term.power if value.op == "^" else _REAL_OPERATIONS[value.op]
            return Term.of(context, operation(Term.of(context, first), *rest))
        if isinstance(value, Interval):
            raise Undecidable("a number that is only known numerically meets a varying one")
        return Term(context, "leaf", (), constant(value))

    def _leaf(self, value: Any) -> "Term":
        return Term.of(self.context, value)

    def _extreme(self, kind: str, parts: Iterable["Term"]) -> "Term":
        flat = [x for part in parts for x in (part.parts if part.kind == kind else (part,))]
        distinct = {spelled(x.content) if x.kind == "leaf" else id(x): x for x in flat}
        first, *rest = distinct.values()
        return Term(self.context, kind, (first, *rest)) if rest else first

    def _choice(self, condition: Logic, then: "Term", otherwise: "Term") -> "Term":
        if condition in (TRUE, FALSE):
            return then if condition == TRUE else otherwise
        return Term(self.context, "if", (then, otherwise), condition)

    def _monotone(self, function: Callable[[RationalFunction], Any], rising: bool = True) -> "Term":
        if self.kind == "leaf":
            return self._leaf(function(self.content))
        parts = [part._monotone(function, rising) for part in self.parts]
        if self.kind == "if":
            return self._choice(self.content, *parts)
        return self._extreme(self.kind if rising else _OPPOSITE[self.kind], parts)

    def _piecewise(self, function: Callable[[RationalFunction], Any]) -> "Term":
        """Apply any function, to each piece where that piece is the term's value."""
        if self.kind == "leaf":
            return self._leaf(function(self.content))
        if self.kind == "if":
            return self._choice(self.content, *(part._piecewise(function) for part in self.parts))
        first, rest = self.parts[0], self._extreme(self.kind, self.parts[1:])
        wins = (first - rest if self.kind == "max" else rest - first).sign(strict=False)
        return self._choice(wins, first._piecewise(function), rest._piecewise(function))

    def sign(self, strict: bool) -> Logic:
        """self > 0, or self >= 0."""
        if self.kind == "leaf":
            return self.context.field.sign(self.content, strict)
        signs = [part.sign(strict) for part in self.parts]
        if self.kind == "if":
            return either(self.content, *signs)
        return any_of(signs) if self.kind == "max" else all_of(signs)

    def _is_zero(self) -> Logic:
        return all_of([self.sign(strict=False), negation(self.sign(strict=True))])

    def _plus(self, other: "Term") -> "Term":
        return self._monotone(lambda x: other._monotone(lambda y: x + y))

    def _scaled(self, factor: RationalFunction) -> "Term":
        if self.kind == "leaf":
            return self._leaf(factor * self.content)
        rising = self.context.field.sign(factor, strict=False)
        return self._choice(rising, *(self._monotone(factor.__mul__, up) for up in (True, False)))

    def _times(self, other: "Term") -> "Term":
        smaller, larger = sorted((self, other), key=lambda term: term.leaves)
        return smaller._piecewise(larger._scaled)

    def _over(self, other: "Term") -> "Term":
        self.context.need(negation(other._is_zero()))
        return self._times(self._leaf(other.resolved() ** -1))

    def _at_least(self, other: "Term", strict: bool) -> Branching:
        return Branching(self.context, (self - other).sign(strict))

    def __neg__(self) -> "Term":
        return self._monotone(operator.neg, rising=False)

    __add__ = __radd__ = _binary(_plus, operator.add)
    __sub__ = _binary(lambda x, y: x._plus(-y), operator.sub)
    __rsub__ = _binary(lambda x, y: y._plus(-x), lambda x, y: y - x)
    __mul__ = __rmul__ = _binary(_times, operator.mul)
    __truediv__ = _binary(_over, operator.truediv)
    __rtruediv__ = _binary(lambda x, y: y._over(x), _divided_into)
    __ge__ = _binary(lambda x, y: x._at_least(y, False), operator.ge)
    __gt__ = _binary(lambda x, y: x._at_least(y, True), operator.gt)
    __le__ = _binary(lambda x, y: y._at_least(x, False), operator.le)
    __lt__ = _binary(lambda x, y: y._at_least(x, True), operator.lt)
    __eq__ = _binary(lambda x, y: Branching(x.context, (x - y)._is_zero()), operator.eq)
    __ne__ = _binary(lambda x, y: Branching(x.context, negation((x - y)._is_zero())), operator.ne)

    def __bool__(self) -> bool:
        return bool(self != 0)

    def max(self, other: Number) -> Number:
        if isinstance(other, Infinity):
            return other if other.sign > 0 else self
        other = self._leaf(other)
        if self.kind == other.kind == "leaf":
            for larger, smaller in ((self, other), (other, self)):
                difference = larger.content - smaller.content
                if self.context.knows(self.context.field.plain_sign(difference, strict=False)):
                    return larger
        return self._extreme("max", (self, other))

    def exp(self) -> "Term":
        is_plain = all(linear_form(leaf) for leaf in self._pieces())
        return (self if is_plain else self._leaf(self.resolved()))._monotone(self.context.field.exp)

    def normal_cdf(self) -> "Term":
        return self._monotone(partial(normal, self.context.field, "Phi"))

    def probit(self) -> "Term":
        return self._leaf(inverse_of_normal(self.context.field, self.resolved()))

    def _pieces(self) -> list[RationalFunction]:
        return [x for part in self.parts for x in part._pieces()] or [self.content]

    def log(self) -> Number:
        self.context.need(self.sign(strict=False))
        return -INF if self == 0 else self._leaf(logarithm(self.context.field, self.resolved()))

    def power(self, exponent: Number) -> Number:
        if not isinstance(exponent, fmpq):
            return arithmetic.power(self, self._leaf(exponent))
        if exponent == 0:
            return fmpq(1)
        if exponent < 0:
            return 1 / self.power(-exponent)
        if exponent.q != 1:
            self.context.need(self.sign(strict=False))
            return self._leaf(self.context.field.power(self.resolved(), exponent))
        return self._piecewise(lambda x: self.context.field.power(x, exponent))

    def ceil(self) -> "Term":
        field = self.context.field

        def rounded(x: RationalFunction) -> RationalFunction:
            if (value := as_rational(x)) is not None:
                return constant(fmpq(value.ceil()))
            self.context.integers.add(index := ceiling(field, x))
            return field.generator(index)

        return self._monotone(rounded)

    def resolved(self) -> RationalFunction:
        """The one piece that is the term's value, in the case being followed."""
        term = self._piecewise(lambda x: x)
        while term.kind == "if":
            term = term.parts[0 if self.context.decide(term.content) else 1]
        return term.content
