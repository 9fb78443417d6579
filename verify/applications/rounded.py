"""A computed number as users hold it: a float that errs on the safe side."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context
from typing import Any, Literal, Self, TypeAlias

from flint import arb, fmpq

from verify.arithmetic import Number, balls
from verify.results.numbers import json_float

Side: TypeAlias = Literal["up", "down", "nearest"]
_ROUNDING = {"up": ROUND_CEILING, "down": ROUND_FLOOR, "nearest": ROUND_HALF_EVEN}
_DIGITS = 7
_PLACES = 40


class Rounded(float):
    """A guarantee is rounded up, a lower bound down, and a measured value to the nearest float.

    `lower` and `upper` enclose the exact value. A positive number below the range of floats is
    rounded up to the least float, and still prints with its own digits and exponent.
    """

    ball: arb
    side: Side
    exact: fmpq | None = None

    def __new__(cls, ball: arb, side: Side = "nearest") -> Self:
        if ball.is_nan():
            raise ArithmeticError("an enclosure that says nothing")
        value = float(ball) if side == "nearest" else _float_on(side, ball)
        self = super().__new__(cls, value)
        self.ball, self.side = ball, side
        return self

    @classmethod
    def of(cls, value: Number, side: Side = "nearest") -> Self:
        """From an exact number."""
        self = cls(balls.ball(value), side)
        self.exact = value if isinstance(value, fmpq) else None
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        if not self.ball.is_finite():
            return float, (float(self),)
        parts = (tuple(map(int, x.man_exp())) for x in (self.ball.mid(), self.ball.rad()))
        return _restored, (*parts, self.side)

    @property
    def lower(self) -> float:
        return _float_on("down", self.ball)

    @property
    def upper(self) -> float:
        return _float_on("up", self.ball)

    def _decimal(self) -> tuple[int, int, int]:
        """(middle +- radius) * 10^exponent. From the ball alone, 1/10 would show as 0.1000001."""
        if self.exact is not None and (scaled := self.exact * 10**_PLACES).q == 1:
            return int(scaled.p), 0, -_PLACES
        middle, radius, exponent = map(int, self.ball.mid_rad_10exp(30))
        return middle, radius, exponent

    def __repr__(self) -> str:
        if not self.ball.is_finite() or self.ball.is_zero():
            return f"{float(self):g}"
        middle, radius, exponent = self._decimal()
        end = middle + {"up": radius, "down": -radius, "nearest": 0}[self.side]
        digits = Context(_DIGITS, _ROUNDING[self.side]).create_decimal(end).normalize()
        size = digits.adjusted() + exponent
        if -4 <= size < _DIGITS:
            return f"{digits.scaleb(exponent):f}"
        return f"{digits.scaleb(-digits.adjusted()):f}e{size:+03d}"

    __str__ = __repr__


def _float_on(side: Side, ball: arb) -> float:
    sign, end = (1, ball.upper()) if side == "up" else (-1, ball.lower())
    value = float(end)
    while end > value if side == "up" else end < value:
        value = math.nextafter(value, sign * math.inf)
    return value


def _restored(middle: tuple[int, int], radius: tuple[int, int], side: Side) -> Rounded:
    return Rounded(arb(middle, radius), side)


def probability_above(ball: arb) -> Rounded:
    """An upper bound on a probability, which never needs to exceed 1."""
    return Rounded(ball if ball <= 1 else arb(1), "up")


def nonnegative_below(ball: arb) -> Rounded:
    """A lower bound on a quantity that is never negative."""
    return Rounded(ball if ball >= 0 else arb(0), "down")


def to_json(value: float | None) -> float | str | None:
    return json_float(float(value)) if isinstance(value, float) else value
