"""The f-divergence of a user's own f. sympy is loaded only for a limit or for convexity."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import TypeAlias

from flint import fmpq

from verify.arithmetic import Number, is_infinite
from verify.errors import Undecidable
from verify.model.formula import traced

Generator: TypeAlias = Callable[[Number], Number]
_FAR = (1e8, 1e16, 1e32, 1e64, 1e128)


def trust() -> str:
    from importlib.metadata import version

    return f"sympy {version('sympy')}, for the limits and the convexity of f"


def generated_term(f: Generator, p: Number, q: Number) -> Number:
    """q f(p/q), continued to p = 0 and to q = 0 by its limits."""
    if q == 0:
        return q if p == 0 else p * _limit(f, p, at_zero=False)
    return q * (_limit(f, q, at_zero=True) if p == 0 else f(p / q))


def _limit(f: Generator, like: Number, at_zero: bool) -> Number:
    if isinstance(like, float):
        return _float_limit(f, at_zero)
    from verify.model.calculus import limit

    return limit(traced(f), at_zero)


def _float_limit(f: Generator, at_zero: bool) -> float:
    """A guess, for a search: the last value before an overflow, unless the values still grow."""
    values: list[float] = []
    with suppress(ArithmeticError):
        for x in _FAR:
            values.append(float(f(1 / x) if at_zero else f(x) / x))
    if len(values) < 2 or is_infinite(values[-1]):
        return math.inf
    return math.inf if values[-1] - values[-2] > 1e-3 * abs(values[-1]) + 1e-6 else values[-1]


def is_convex(f: Generator) -> bool:
    """Whether f is certainly convex on x > 0."""
    from verify.model import calculus

    with suppress(Undecidable):
        return calculus.is_convex(traced(f))
    return False


def is_operator_convex(f: Generator) -> bool:
    """Whether f is certainly a mixture of the generators (x - 1)^2 / (x + s), and not affine."""
    from verify.model import calculus

    with suppress(Undecidable):
        return calculus.is_operator_convex(traced(f))
    return False


def is_affine(f: Generator) -> bool:
    """Whether f is certainly affine: far-apart values lie on a line, and f and -f are convex."""
    with suppress(Undecidable, ArithmeticError):
        is_straight = f(fmpq(1, 2)) + f(fmpq(9, 2)) == 2 * f(fmpq(5, 2))
        return bool(is_straight and is_convex(f) and is_convex(lambda x: -f(x)))
    return False
