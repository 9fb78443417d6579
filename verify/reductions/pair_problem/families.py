"""Facts that stand for a family of limits, of which a proof names the members that it uses."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from verify.language.classes import template
from verify.language.syntax import ROWS, Node
from verify.privacy.definition import CLASSES
from verify.privacy.families import FAMILIES, PairFamily
from verify.reductions.facts import Fact
from verify.reductions.pair_problem.reading import Pair


def on(pair: Pair, formula: Node, old: Pair = ROWS) -> Node:
    """A formula about one pair, said of another."""
    return formula.substitute({x.text: new for x, new in zip(old, pair, strict=True)})


def _said_of(pair: Pair, text: str) -> Node:
    return template(text).substitute({"A": pair[0], "B": pair[1]})


class Held(NamedTuple):
    """A family that holds of an ordered pair."""

    family: PairFamily
    pair: Pair
    level: Node

    def fact(self, relation: str, order: Node | None = None) -> Fact:
        values = {"level": self.level} | ({"order": order} if order else {})
        formula, bound = _said_of(self.pair, relation).substitute(values).args
        return Fact(formula, bound)

    @property
    def name(self) -> str:
        return f"{self.pair[0]}, {self.pair[1]} by {self.family.label} {self.level}"

    def members(self) -> dict[str, str]:
        return {f"{text.partition('(')[0]} of {self.name}": text for text in self.family.members}


def held(facts: Iterable[Fact], pair: Pair) -> Iterator[Held]:
    """A family with a shift is symmetric."""
    CLASSES.load_all()  # a statement may write a family's measure without its class
    for formula, bound in facts:
        for family in FAMILIES:
            orders = (pair, (pair[1], pair[0]))
            for ordered in (x for x in orders if _said_of(x, family.measure) == formula):
                yield Held(family, ordered, bound)
                yield from [Held(family, (ordered[1], ordered[0]), bound)] * bool(family.shift)
