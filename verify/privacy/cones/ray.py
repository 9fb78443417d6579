"""A column shape. Every private mechanism is a weighted sum of its class's shapes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

from flint import fmpq

from verify.arithmetic import Number
from verify.model.divergences import Vector

RowPair: TypeAlias = tuple[int, int]
_ZERO, _ONE = fmpq(0), fmpq(1)


@dataclass(frozen=True)
class Ray:
    """A column that has each level's height on that level's inputs, and is `low` elsewhere.

    Under (log a, delta)-LDP, `excess` holds k_x - a k_z for each (x, z) where that is positive,
    and `slack` holds the pairs where it is negative.
    """

    inputs: int
    low: Number
    levels: Sequence[tuple[Number, Sequence[int]]] = ()
    name: str = ""
    excess: Mapping[RowPair, Number] = field(default_factory=dict)
    slack: frozenset[RowPair] = frozenset()

    @cached_property
    def entries(self) -> tuple[Number, ...]:
        column = [self.low] * self.inputs
        for height, members in self.levels:
            for x in members:
                column[x] = height
        return tuple(column)

    def dot(self, vector: Vector) -> Number:
        """One product for each level, however many inputs there are."""
        result = self.low * sum(vector)
        for height, members in self.levels:
            result += (height - self.low) * sum(map(vector.__getitem__, members))
        return result


def zero_and_one(like: Number) -> tuple[Number, Number]:
    """Floats beside a float, and otherwise rationals, which no comparison splits a proof on."""
    return (0.0, 1.0) if isinstance(like, float) else (_ZERO, _ONE)


def weight_name(words: Sequence[str]) -> str:
    """How a program and its certificates name the weight of the ray with these entries."""
    return f"w({', '.join(words)})"
