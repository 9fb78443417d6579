"""The range that the hypotheses leave each parameter, once the ones before it are chosen."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from verify.arithmetic import Number, Real, is_infinite
from verify.errors import Undefined
from verify.language.evaluate import Scope
from verify.language.syntax import Node
from verify.solvers.search.precision import Precision

_SHORT = 3  # operations; a longer irrational end is rounded into the range


class RangeEnd(NamedTuple):
    formula: Node
    sign: int  # 1 for an upper end, -1 for a lower one, 0 for both
    strict: bool


@dataclass(frozen=True)
class Range:
    name: str
    ends: tuple[RangeEnd, ...]
    is_exponent: bool

    @property
    def tightest(self) -> float:
        """The wish for the end that a quantity sets, as t = TV(P, Q) under TV(P, Q) <= t."""
        return math.inf * (next(end.sign for end in self.ends if end.formula.objects) or 1)

    def clip(self, wish: float, scope: Scope, precision: Precision) -> Number:
        """The value in the range that is nearest to the wish. An infinite wish asks for an end."""
        ends = [(end.sign, _inside(end, scope, precision)) for end in self.ends]
        ends = [(sign, value) for sign, value in ends if not is_infinite(value)]
        if math.isinf(wish):
            sided = [value for sign, value in ends if sign * wish > 0 or sign == 0]
            if not sided:
                raise Undefined(f"{self.name} has no such end")
            value = sided[0]
        else:
            value = (precision.exponent if self.is_exponent else precision.number)(wish)
        for sign, end in ends:
            if sign == 0 or sign * (precision.near(value) - precision.near(end)) > 0:
                value = end
        return value


def _inside(end: RangeEnd, scope: Scope, precision: Precision) -> Number:
    value = scope(end.formula)
    is_short = isinstance(value, Real) and len(value.steps()) <= _SHORT
    if end.sign == 0 or is_infinite(value) or (is_short and not end.strict):
        return value
    value = precision.down(value) if end.sign > 0 else precision.up(value)
    return value - end.sign * precision.step * (abs(value) or 1) if end.strict else value


def ends_of(name: str, relations: Sequence[Node]) -> Iterator[RangeEnd]:
    """The relations that have the parameter alone on one side."""
    for relation in relations:
        sign = {"<": 1, ">": -1, "=": 0}[relation.op[0]]
        for side, (alone, formula) in zip(
            (1, -1), (relation.args, relation.args[::-1]), strict=True
        ):
            if alone.text == name and name not in formula.names:
                yield RangeEnd(formula, side * sign, relation.op in ("<", ">"))
