"""Evaluate formulas and their derivatives at many points at once, with the rounding error."""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from verify.arithmetic.normal import normal_cdf
from verify.errors import Undecidable
from verify.language.syntax import Node

Array: TypeAlias = Any
_ROUNDING = 4e-16
_MAX_REMEMBERED = 500  # subformulas, each with two arrays
_normal_cdf = np.vectorize(normal_cdf, otypes=[float])

_SMOOTH = {"abs": np.abs, "tanh": np.tanh, "cosh": np.cosh, "sinh": np.sinh}


class Values(NamedTuple):
    value: Array
    error: Array

    @property
    def sign(self) -> Array:
        """0 wherever rounding could hide the sign."""
        return np.where(np.abs(self.value) / 8 > self.error, np.sign(self.value), 0)

    @property
    def signs(self) -> set[int]:
        """Those of 1 and -1 that are seen."""
        eighth = self.value / 8
        return {s for s, x in ((1, eighth), (-1, -eighth)) if np.count_nonzero(x > self.error)}


def _density(x: Array) -> Array:
    return np.exp(-x * x / 2) / math.sqrt(2 * math.pi)


def _operation(op: str, x: Values, y: Values) -> Values:
    """A value, and its error to first order."""
    (a, s), (b, t) = x, y
    if op in ("+", "-"):
        return Values(a + b if op == "+" else a - b, s + t)
    if op == "*":
        return Values(a * b, np.abs(a) * t + np.abs(b) * s + s * t)
    if op == "/":
        return Values(a / b, (s + np.abs(a / b) * t) / np.maximum(np.abs(b) - t, 0))
    if op == "^":
        return Values(a**b, np.abs((np.abs(a) + s) ** b - np.abs(a) ** b))
    if op == "exp":
        return Values(np.exp(a), np.exp(a) * np.expm1(s))
    if op == "log":
        return Values(np.log(a), s / np.maximum(a - s, 0))
    if op == "Phi":
        return Values(_normal_cdf(a), _density(a) * (s + 4 * _ROUNDING * np.abs(a)))
    if op == "phi":
        return Values(_density(a), _density(a) * (np.abs(a) * s + _ROUNDING * a * a))
    if op in _SMOOTH:
        return Values(_SMOOTH[op](a), np.maximum(np.abs(_SMOOTH[op](a)), 1) * np.expm1(s))
    if op in ("max", "min"):
        return Values(np.maximum(a, b) if op == "max" else np.minimum(a, b), np.maximum(s, t))
    if op in ("neg", "sqrt"):
        return Values(-a, s) if op == "neg" else Values(np.sqrt(a), s / np.sqrt(a + s))
    raise Undecidable(f"{op} in a normal form")


def _chain_rule(op: str, values: list[Values], slopes: list[Values]) -> Values:
    """`values` are those of the result and of the arguments, and `slopes` are the arguments'."""
    (result, x, y), dx, dy = (*values[:2], values[-1]), slopes[0], slopes[-1]
    if op in ("+", "-", "neg"):
        return _operation(op, dx, dy)
    if op == "*":
        return _operation("+", _operation("*", dx, y), _operation("*", x, dy))
    if op == "/":
        return _operation("/", _operation("-", dx, _operation("*", result, dy)), y)
    if op == "^":
        lower = _operation("^", x, Values(y.value - 1, 0.0))
        return _operation("*", _operation("*", y, lower), dx)
    if op == "Phi":
        return _operation("*", _operation("phi", x, x), dx)
    return _operation("*", result, dx) if op == "exp" else _operation("/", dx, x)


class Points:
    """With `rates`, exp(x) is read as exp(rate x) and log as its inverse."""

    def __init__(
        self,
        columns: dict[str, Array],
        count: int,
        rates: Array = None,
        constants_too: bool = False,
    ) -> None:
        self.rates, self.constants_too = rates, constants_too
        self.columns, self.count = columns, count
        self._slopes: dict[tuple[str, str], Values] = {}
        self._known: dict[str, Values] = {}

    def __call__(self, formula: Node) -> Values:
        if len(self._known) + len(self._slopes) > _MAX_REMEMBERED:
            self._known, self._slopes = {}, {}
        with np.errstate(all="ignore"):
            value, error = found = self._at(formula)
        return found if formula.names else Values(*(np.full(self.count, x) for x in (value, error)))

    def _at(self, node: Node) -> Values:
        if (found := self._known.get(node.text)) is None:
            if node.op == "name":
                column = self.columns.get(node.text)
                column = _unconstrained(node.text, self.count) if column is None else column
                found = Values(column, np.zeros(self.count))
            else:
                value, error = self._computed(node)
                found = Values(value, error + _ROUNDING * np.abs(value) + 1e-290)
            self._known[node.text] = found
        return found

    def _computed(self, node: Node) -> Values:
        if node.op == "number":
            return Values(np.float64(min(max(node.value, -(10**300)), 10**300)), 0.0)
        x, y = self._at(node.args[0]), self._at(node.args[-1])
        if (
            self.rates is None
            or node.op not in ("exp", "log")
            or not (node.names or self.constants_too)
        ):
            return _operation(node.op, x, y)
        rate = Values(self.rates, 0.0)
        if node.op == "exp":
            return _operation("exp", _operation("*", x, rate), y)
        return _operation("/", _operation("log", x, y), rate)

    def signs(self, formula: Node) -> set[int]:
        return self(formula).signs

    def slope(self, formula: Node, x: str) -> Values:
        with np.errstate(all="ignore"):
            return self._slope(formula, x)

    def _slope(self, node: Node, x: str) -> Values:
        if x not in node.names or node.op == "name":
            return Values(np.float64(x in node.names), 0.0)
        if (node.text, x) not in self._slopes:
            slopes = [self._slope(arg, x) for arg in node.args]
            values = [self._at(part) for part in (node, *node.args)]
            self._slopes[node.text, x] = _chain_rule(node.op, values, slopes)
        return self._slopes[node.text, x]

    def is_defined(self, formula: Node) -> bool:
        """At most points: rounding and overflow may spoil a few."""
        return bool(np.isfinite(self(formula).value).sum() >= 0.7 * self.count)

    def where(self, kept: Array) -> "Points":
        columns, count = (
            {x: c[kept] for x, c in self.columns.items()},
            np.ones(self.count)[kept].size,
        )
        rates = None if self.rates is None else self.rates[kept]
        return Points(columns, count, rates, self.constants_too)


def _unconstrained(x: str, count: int) -> Array:
    return anywhere(np.random.default_rng(sum(x.encode())), count)


def distances(random: np.random.Generator, count: int) -> Array:
    """Mostly of a moderate size, with some that are tiny or huge."""
    return np.exp(random.normal(size=count) * random.choice([0.7, 2.0, 5.0], count))


def anywhere(random: np.random.Generator, count: int) -> Array:
    return distances(random, count) * random.choice([-1.0, 1.0], count)
