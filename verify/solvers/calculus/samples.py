"""Points of a domain in floating point, at which most false steps show themselves cheaply."""

from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from verify.checker.calculus.domain import Domain
from verify.checker.calculus.formulas import Condition
from verify.errors import Undecidable
from verify.language.syntax import Node
from verify.solvers.calculus.shapes import roots

Array: TypeAlias = Any
_POINTS, _DRAWS = 400, 3000
_ROUNDING = 4e-16


class Values(NamedTuple):
    value: Array
    error: Array

    @property
    def sign(self) -> Array:
        """0 wherever rounding could hide the sign."""
        return np.where(np.abs(self.value) > 8 * self.error, np.sign(self.value), 0)

    @property
    def signs(self) -> set[int]:
        """Those of 1 and -1 that are seen."""
        sign = self.sign
        return {s for s in (1, -1) if (sign == s).any()}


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
        self._known = {x: Values(column, np.zeros(count)) for x, column in columns.items()}

    def __call__(self, formula: Node) -> Values:
        with np.errstate(all="ignore"):
            return Values(*(np.broadcast_to(x, self.count) for x in self._at(formula)))

    def _at(self, node: Node) -> Values:
        if (found := self._known.get(node.text)) is None:
            if node.op == "name":  # no hypothesis mentions it
                seed = sum(node.text.encode())
                found = Values(_anywhere(np.random.default_rng(seed), self.count), 0.0)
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


def _distances(random: np.random.Generator, count: int) -> Array:
    """Mostly of a moderate size, with some that are tiny or huge."""
    return np.exp(random.normal(size=count) * random.choice([0.7, 2.0, 5.0], count))


def _anywhere(random: np.random.Generator, count: int) -> Array:
    return _distances(random, count) * random.choice([-1.0, 1.0], count)


def _between(random: np.random.Generator, low: Array, high: Array) -> Array:
    step, count = _distances(random, len(low)), len(low)
    with np.errstate(all="ignore"):
        one_sided = np.where(np.isfinite(low), low + step, high - step)
        unbounded = np.where(np.isfinite(one_sided), one_sided, _anywhere(random, count))
        return np.where(np.isfinite(high - low), low + (high - low) * step / (1 + step), unbounded)


def _drawn(
    random: np.random.Generator, points: Points, x: str, on: list[Condition], is_whole: bool
) -> Points:
    """The points with values of x, which lie between neighbouring roots of the conditions."""
    cuts = [points(root).value for condition in on for root in roots(condition.formula, x)]
    edges = np.array([np.full(points.count, -np.inf), *cuts, np.full(points.count, np.inf)])
    edges = np.sort(np.where(np.isnan(edges), np.inf, edges), axis=0)
    column = np.full(points.count, np.nan)
    for low, high in pairwise(edges):
        drawn = _between(random, low, high)
        trial = Points({**points.columns, x: np.ceil(drawn) if is_whole else drawn}, points.count)
        is_inside = np.all([trial(c.formula).sign > 0 for c in on], axis=0) & (low < high)
        is_taken = is_inside & (np.isnan(column) | (random.random(points.count) < 0.5))
        column = np.where(is_taken, trial.columns[x], column)
    return Points({**points.columns, x: column}, points.count).where(~np.isnan(column))


@lru_cache(maxsize=512)
def samples(domain: Domain) -> Points:
    """Points strictly inside. The variables are drawn in turn, those with simple bounds first."""
    if any(condition.op == "==" for condition in domain.conditions):
        return Points({}, 0)
    for draws in (_POINTS, _DRAWS):
        random, points = np.random.default_rng(0), Points({}, draws)
        waiting = [c for c in domain.conditions if c.formula.names]
        while waiting:
            x = _next_variable(waiting, set(points.columns))
            ready = [c for c in waiting if set(c.formula.names) <= {*points.columns, x}]
            points = _drawn(random, points, x, ready, x in domain.integers)
            waiting = [c for c in waiting if c not in ready]
        if points.count > _POINTS // 3:
            break
    return points.where(slice(_POINTS))


def _next_variable(waiting: list[Condition], drawn: set[str]) -> str:
    """One for which a remaining condition cannot be solved comes before one for which it can."""
    free = sorted({x for condition in waiting for x in condition.formula.names} - drawn)

    def place(x: str) -> tuple[int, int]:
        own = [c.formula for c in waiting if x in c.formula.names]
        alone = sum(set(formula.names) <= {*drawn, x} for formula in own)
        return -sum(not roots(formula, x) for formula in own), -alone

    return min(free, key=place)
