"""Between exact numbers, rationals and floats, always in a stated direction."""

import math
import numbers
import sys
from decimal import Decimal
from typing import Any

from flint import fmpq

from verify.arithmetic.infinity import Infinity
from verify.arithmetic.interval import Interval
from verify.arithmetic.number import Number, Symbolic
from verify.arithmetic.ordered import Ordered
from verify.arithmetic.precision import working_precision
from verify.arithmetic.real import Real
from verify.errors import Undecidable

BITS = 240


def rational(value: Any) -> fmpq:
    """A Python or NumPy number as a rational. A float is the decimal that it prints as."""
    if isinstance(value, fmpq):
        return value
    if isinstance(value, numbers.Rational):
        return fmpq(int(value.numerator), int(value.denominator))
    return fmpq(*Decimal(str(value)).as_integer_ratio())


def below(value: Number, bits: int = BITS) -> fmpq:
    """A rational (or infinity) that is at most `value`, and equal to it if that is one."""
    if type(value) is fmpq or type(value) is int:
        return fmpq(value)
    if isinstance(value, Interval):
        return below(value.low, bits)
    if isinstance(value, Real):
        ball = value.enclosure(bits)
        with working_precision(bits):
            return ball.lower().fmpq()
    if isinstance(value, Ordered | Symbolic) and not isinstance(value, Infinity):
        raise Undecidable("a number that stands for many values cannot be rounded")
    return value if isinstance(value, Infinity) else fmpq(value)


def above(value: Number, bits: int = BITS) -> fmpq:
    """A rational (or infinity) that is at least `value`, and equal to it if that is one."""
    return -below(-value, bits)


def float_below(value: Number) -> float:
    """The largest float that is at most `value`, to within one unit in the last place."""
    bound = below(value)
    if isinstance(bound, Infinity):
        return float(bound)
    if abs(bound) > int(sys.float_info.max):
        return sys.float_info.max if bound > 0 else -math.inf
    nearest = int(bound.p) / int(bound.q)
    too_high = fmpq(*nearest.as_integer_ratio()) > bound
    return math.nextafter(nearest, -math.inf) if too_high else nearest


def float_above(value: Number) -> float:
    return 0.0 - float_below(-value)
