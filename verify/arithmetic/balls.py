"""Exact numbers and special functions as balls."""

from flint import arb, ctx

from verify.arithmetic.functions import is_infinite
from verify.arithmetic.number import Number
from verify.arithmetic.real import BALL_OPERATIONS, Real


def ball(value: Number, bits: int | None = None) -> arb:
    """An enclosure of an exact number, by default at the current precision."""
    if isinstance(value, Real):
        return value.enclosure(bits or ctx.prec)
    return arb(float(value)) if is_infinite(value) else arb(value)


def normal_tail(x: arb) -> arb:
    """The chance that a standard normal variable exceeds x."""
    return BALL_OPERATIONS["Phi"](-x)
