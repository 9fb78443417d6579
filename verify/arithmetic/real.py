"""Exact real numbers: a formula over the rationals, with a ball that encloses its value."""

from collections.abc import Callable, Iterator
from typing import Any

from flint import arb, ctx, fmpq

from verify.arithmetic.infinity import INF
from verify.arithmetic.notation import FIELD_OPERATIONS, render
from verify.arithmetic.ordered import Ordered
from verify.arithmetic.precision import PRECISION_LOCK, working_precision
from verify.deadline import checkpoint
from verify.errors import TooLarge, Undecidable, Undefined
from verify.lazy import late

is_identically_zero = late("verify.arithmetic.identity", "is_identically_zero")
PRECISIONS = (320, 1280, 5120, 20480)
MAX_EXPONENT = 100_000  # of exp, and the binary size of a power

BALL_OPERATIONS: dict[str, Callable[..., arb]] = {
    **FIELD_OPERATIONS,
    "exp": arb.exp,
    "log": arb.log,
    "max": arb.max,
    "^": pow,
    "Phi": lambda x: (-x / arb(2).sqrt()).erfc() / 2,
    "phi": lambda x: (-x * x / 2).exp() / (2 * arb.pi()).sqrt(),
    "probit": lambda x: -arb(2).sqrt() * (2 * x).erfcinv(),
}


class Real(Ordered):
    """A real number that is not known to be rational. Rationals stay `fmpq`.

    A comparison is certain: it rests on disjoint balls or on an algebraic identity, and it
    raises Undecidable when it has neither.
    """

    __slots__ = ("_is_zero", "args", "ball", "op")

    ball: arb

    def __init__(self, op: str, *args: Any) -> None:
        self.op, self.args = op, args
        self._is_zero: bool | None = None  # by an identity; None until that is asked
        checkpoint()
        with PRECISION_LOCK:  # `working_precision` would double the cost of an operation
            saved, ctx.prec = ctx.prec, PRECISIONS[0]
            try:
                balls = [a.ball if type(a) is Real else arb(a) for a in args]
                self.ball = BALL_OPERATIONS[op](*balls)
            finally:
                ctx.prec = saved

    def __reduce__(self) -> tuple[Any, ...]:
        return Real, (self.op, *self.args)

    @property
    def text(self) -> str:
        if self.op == "^" and self.args[1] == fmpq(1, 2):
            return render("sqrt", self.args[:1])
        if type(self.args[0]) is fmpq and (self.op, self.args[0]) in (("*", -1), ("-", 0)):
            return render("neg", self.args[1:])
        return render(self.op, self.args)

    def __repr__(self) -> str:
        return self.text

    def __float__(self) -> float:
        return float(self.enclosure(60).mid())

    def steps(self) -> list["Real"]:
        """Every operation of this number once, each after its arguments."""
        done: dict[int, Real] = {}
        stack = [self]
        while stack:
            waiting = [a for a in stack[-1].args if type(a) is Real and id(a) not in done]
            if waiting:
                stack += waiting
            else:
                step = stack.pop()
                done[id(step)] = step
        return list(done.values())

    def balls(self) -> Iterator[arb]:
        """Ever smaller enclosures; the last one is exactly 0 if an identity shows that."""
        yield self.ball
        steps = self.steps()
        if self._is_zero is None:
            self._is_zero = not (self.ball > 0 or self.ball < 0) and is_identically_zero(steps)
        if self._is_zero:
            yield arb(0)
            return
        for precision in PRECISIONS[1:]:
            values: dict[int, arb] = {}
            with working_precision(precision):
                for step in steps:
                    checkpoint()
                    args = [values[id(a)] if type(a) is Real else arb(a) for a in step.args]
                    values[id(step)] = BALL_OPERATIONS[step.op](*args)
            yield values[id(self)]

    def enclosure(self, bits: int) -> arb:
        """A finite ball, with `bits` of relative accuracy unless the number is next to 0."""
        for ball in self.balls():
            if ball.is_finite() and ball.rel_accuracy_bits() >= bits:
                break
        if not ball.is_finite():
            raise Undecidable("a number that no precision encloses")
        return ball

    def compare(self, other: Any) -> Any:
        if type(other) not in _OPERANDS:
            return NotImplemented
        around = other.ball if type(other) is Real else arb(other)
        if self.ball > around or self.ball < around:
            return 1 if self.ball > around else -1
        if type(difference := self - other) is fmpq:
            return int(difference > 0) - int(difference < 0)
        for ball in difference.balls():
            if ball > 0 or ball < 0 or ball.is_zero():
                return int(ball > 0) - int(ball < 0)
        raise Undecidable("two numbers agree to thousands of digits, and no identity equates them")

    def __neg__(self) -> Any:
        return self * -1

    def __add__(self, other: Any) -> Any:
        return _combine("+", self, other)

    def __radd__(self, other: Any) -> Any:
        return _combine("+", other, self)

    def __sub__(self, other: Any) -> Any:
        return _combine("-", self, other)

    def __rsub__(self, other: Any) -> Any:
        return _combine("-", other, self)

    def __mul__(self, other: Any) -> Any:
        return _combine("*", other, self)

    def __truediv__(self, other: Any) -> Any:
        return _combine("/", self, other)

    def __rtruediv__(self, other: Any) -> Any:
        return _combine("/", other, self)

    __rmul__ = __mul__


_OPERANDS = (Real, fmpq, int)


def _combine(op: str, left: Any, right: Any) -> Any:
    if type(left) not in _OPERANDS or type(right) not in _OPERANDS:
        return NotImplemented
    if op == "/" and right == 0:
        raise Undefined("division by 0")
    if left is right and op in "-/":
        return fmpq(op == "/")
    if type(right) is not Real:
        right = fmpq(right)
        if right == (0 if op in "+-" else 1):
            return left
    if type(left) is not Real:
        left = fmpq(left)
        if left == 0 and op != "-":
            return right if op == "+" else left
        if left == 1 and op == "*":
            return right
    return Real(op, left, right)


def exact_max(left: Any, right: Any) -> Any:
    """The larger number, left unresolved where the first balls cannot tell them apart."""
    difference = left - right
    if type(difference) is fmpq:
        return left if difference >= 0 else right
    if difference.ball > 0 or difference.ball < 0:
        return left if difference.ball > 0 else right
    try:
        return left if difference >= 0 else right
    except Undecidable:
        return Real("max", left, right)


def exact_log(x: Any) -> Any:
    if type(x) is Real and x.op == "exp":
        return x.args[0]
    if x < 0:
        raise Undefined("the logarithm of a negative number")
    if x == 0:
        return -INF
    return fmpq(0) if x == 1 else Real("log", x)


def exact_exp(x: Any) -> Any:
    """exp(x), with the logarithms in x undone: exp(2 log 3) is exactly 9."""
    if not -MAX_EXPONENT <= x <= MAX_EXPONENT:
        raise TooLarge(f"exp takes arguments up to {MAX_EXPONENT} in size")
    if type(x) is Real and x.op == "log":
        return x.args[0]
    result, rest = fmpq(1), fmpq(0)
    pending = [(fmpq(1), x)]
    while pending:
        scale, term = pending.pop()
        op, args = (term.op, term.args) if type(term) is Real else ("", ())
        if op == "log":
            result = result * exact_power(args[0], scale)
        elif op in ("+", "-"):
            pending += [(scale, args[0]), (scale if op == "+" else -scale, args[1])]
        elif op == "*" and type(args[0]) is fmpq:
            pending.append((scale * args[0], args[1]))
        elif op == "/" and type(args[1]) is fmpq:
            pending.append((scale / args[1], args[0]))
        else:
            rest = rest + scale * term
    return result if type(rest) is fmpq and rest == 0 else result * Real("exp", rest)


def exact_power(base: Any, exponent: Any) -> Any:
    is_rational = type(exponent) is fmpq
    if is_rational and exponent in (0, 1):
        return base if exponent == 1 else fmpq(1)
    if base == 0:
        if exponent <= 0:
            raise Undefined("division by 0")
        return fmpq(0)
    if base < 0:
        if not is_rational or exponent.q != 1:
            raise Undefined("a fractional power of a negative number")
        return exact_power(-base, exponent) * (-1) ** int(exponent.p % 2)
    if not is_rational or (type(base) is Real and base.op == "exp"):
        return exact_exp(exponent * exact_log(base))
    if type(base) is fmpq:
        return _rational_power(base, exponent)
    if not (0 < exponent < 1 or -MAX_EXPONENT <= exponent * exact_log(base) <= MAX_EXPONENT):
        raise TooLarge(f"a power may be at most exp({MAX_EXPONENT})")
    return Real("^", base, exponent)


def _rational_power(base: fmpq, exponent: fmpq) -> Any:
    if base == 1:
        return base
    times, degree, bits = int(exponent.p), int(exponent.q), base.height_bits()
    size = abs(times) * bits // degree
    if size > MAX_EXPONENT and -MAX_EXPONENT <= exponent * exact_log(base) <= MAX_EXPONENT:
        return Real("^", base, exponent)  # a long fraction of modest size is left as a power
    if size > 10 * MAX_EXPONENT:
        raise TooLarge(f"an exact power may have at most {10 * MAX_EXPONENT} binary digits")
    if degree <= bits and (top := base.p.root(degree)) ** degree == base.p:
        root = fmpq(top, base.q.root(degree))
        if root**degree == base:
            return root**times
    return Real("^", base, exponent)
