"""Facts that stand for a family of limits, of which a proof names the members that it uses."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from verify.language.classes import template
from verify.language.syntax import ROWS, Node, apply
from verify.privacy.definition import CLASSES
from verify.privacy.families import FAMILIES, PairFamily
from verify.reductions.facts import Fact
from verify.reductions.pair_problem.reading import Pair


def on(pair: Pair, formula: Node, old: Pair = ROWS) -> Node:
    """A formula about one pair, said of another."""
    return formula.substitute({x.text: new for x, new in zip(old, pair, strict=True)})


def at(text: str, **values: Node) -> Node:
    return template(text).substitute(values)


class Held(NamedTuple):
    """A family that holds of an ordered pair."""

    family: PairFamily
    pair: Pair
    level: Node

    @property
    def name(self) -> str:
        return f"{self.pair[0]}, {self.pair[1]} by {self.family.label} {self.level}"

    def renyi(self, order: Node) -> Node:
        assert self.family.renyi
        return at(self.family.renyi, order=order, level=self.level)

    def tangent(self, z: Node) -> tuple[Node, Node]:
        """The slope and the intercept of a line above the masses of every event."""
        assert self.family.shift
        places = apply("+", z, self.level), z
        (p, q), logarithms = ([at(f, z=x) for x in places] for f in self.family.shift[:2])
        slope = apply("exp", apply("-", *logarithms))
        return slope, apply("-", p, apply("*", slope, q))


def held(facts: Iterable[Fact], pair: Pair) -> Iterator[Held]:
    """A family with a shift is symmetric."""
    CLASSES.load_all()  # a statement may write a family's measure without its class
    for formula, bound in facts:
        for family in FAMILIES:
            orders = (pair, (pair[1], pair[0]))
            for ordered in (x for x in orders if at(family.measure, A=x[0], B=x[1]) == formula):
                yield Held(family, ordered, bound)
                yield from [Held(family, (ordered[1], ordered[0]), bound)] * bool(family.shift)
