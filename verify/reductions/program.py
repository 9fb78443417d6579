"""Linear programs with named variables and constraints, over any kind of number."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from verify.arithmetic import Number

Multipliers: TypeAlias = Mapping[str, Number]
Price: TypeAlias = Callable[[Multipliers], Number]


class Linear:
    """constant + sum of coefficient * variable."""

    __slots__ = ("coefficients", "constant")

    def __init__(self, coefficients: Mapping[str, Number], constant: Number = 0) -> None:
        self.coefficients, self.constant = coefficients, constant

    @staticmethod
    def variable(name: str) -> "Linear":
        return Linear({name: 1})

    def map(self, convert: Callable[[Number], Number]) -> "Linear":
        return Linear({v: convert(c) for v, c in self.coefficients.items()}, convert(self.constant))

    def at(self, values: Mapping[str, Number]) -> Number:
        terms = (c * values[v] for v, c in self.coefficients.items() if v in values)
        return sum(terms, self.constant)

    def __add__(self, other: Any) -> "Linear":
        if not isinstance(other, Linear):
            return Linear(self.coefficients, self.constant + other)
        merged = dict(self.coefficients)
        for variable, coefficient in other.coefficients.items():
            merged[variable] = merged[variable] + coefficient if variable in merged else coefficient
        return Linear(merged, self.constant + other.constant)

    def __mul__(self, scale: Number) -> "Linear":
        return Linear({v: c * scale for v, c in self.coefficients.items()}, self.constant * scale)

    def __neg__(self) -> "Linear":
        return self * -1

    def __sub__(self, other: Any) -> "Linear":
        if not isinstance(other, Linear):
            return Linear(self.coefficients, self.constant - other)
        merged = dict(self.coefficients)
        for variable, c in other.coefficients.items():
            merged[variable] = merged[variable] - c if variable in merged else -c
        return Linear(merged, self.constant - other.constant)

    def __rsub__(self, other: Any) -> "Linear":
        return -self + other

    __radd__ = __add__
    __rmul__ = __mul__


class Constraint(NamedTuple):
    """excess <= 0, or excess == 0. The name is how a proof refers to it."""

    name: str
    excess: Any
    equality: bool = False


@dataclass(frozen=True)
class Program:
    """Maximise the objective over 0 <= variable <= ceiling, subject to the constraints.

    The constraints alone must keep the objective bounded. The ceilings let the checker turn
    multipliers that are only nearly feasible into a rigorous bound.

    With a `price`, the program has too many variables to list. Those that are listed only name
    sums over them, and `price` turns any multipliers of the right signs into an upper bound. If no
    constraint is listed either, `price` checks the names and the signs itself.
    """

    objective: Linear
    constraints: Sequence[Constraint]
    ceilings: Mapping[str, Number]
    price: Price | None = field(default=None, kw_only=True)
    lemmas: Mapping[str, str] = field(default_factory=dict, kw_only=True)  # that its price rests on

    def map(self, convert: Callable[[Any], Number]) -> "Program":
        constraints = [Constraint(name, x.map(convert), eq) for name, x, eq in self.constraints]
        return Program(self.objective.map(convert), constraints, self.ceilings)

    def lagrangian(self, multipliers: Multipliers) -> Linear:
        """objective - sum of multiplier * excess, at least the objective where feasible."""
        slopes: dict[str, Number] = {}  # summed apart, as the objective is often irrational
        constant: Number = 0
        for name, excess, _ in self.constraints:
            if name in multipliers:
                weight = multipliers[name]
                constant = constant + weight * excess.constant
                for variable, coefficient in excess.coefficients.items():
                    slopes[variable] = slopes.get(variable, 0) + weight * coefficient
        return self.objective - Linear(slopes, constant)


class Basis(NamedTuple):
    """A vertex: the constraints that hold with equality, and as many variables that they fix."""

    active: tuple[str, ...]
    free: tuple[str, ...]


@dataclass(frozen=True)
class Solution:
    """What a solver proposes. Variables and multipliers that are 0 may be left out."""

    optimum: Number
    values: Mapping[str, Number]
    multipliers: Multipliers
    basis: Basis
    program: Program | None = None  # the one that was solved, for reading the values back
