"""Numbers. One set of functions serves floats, exact numbers, intervals and symbols."""

from verify.arithmetic.functions import (
    absolute,
    at_most_one,
    ceiling,
    exp,
    is_infinite,
    log,
    maximum,
    minimum,
    power,
    sqrt,
    total,
)
from verify.arithmetic.infinity import INF, Infinity
from verify.arithmetic.interval import Interval
from verify.arithmetic.notation import to_text
from verify.arithmetic.number import Number, Symbolic, Varying
from verify.arithmetic.real import Real
from verify.arithmetic.rounding import above, below, float_above, float_below, rational

__all__ = [
    "INF",
    "Infinity",
    "Interval",
    "Number",
    "Real",
    "Symbolic",
    "Varying",
    "above",
    "absolute",
    "at_most_one",
    "below",
    "ceiling",
    "exp",
    "float_above",
    "float_below",
    "is_infinite",
    "log",
    "maximum",
    "minimum",
    "power",
    "rational",
    "sqrt",
    "to_text",
    "total",
]
