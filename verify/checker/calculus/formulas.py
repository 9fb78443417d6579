"""Relations as comparisons with 0, and names for new variables."""

from collections.abc import Collection
from itertools import count
from typing import NamedTuple

from verify.language.building import minus
from verify.language.syntax import Node, name

# The signs that x can have, if x stands in this relation to 0.
SIGNS = {
    ">": frozenset({1}),
    ">=": frozenset({0, 1}),
    "==": frozenset({0}),
    "<=": frozenset({-1, 0}),
    "<": frozenset({-1}),
}
FUNCTIONS = ("exp", "log", "Phi")  # those that can vary in a normal form
POSITIVE = ("exp", "Phi", "phi")
ANY_SIGN = frozenset({-1, 0, 1})


class SignCondition(NamedTuple):
    """formula > 0, formula >= 0 or formula == 0."""

    formula: Node
    op: str

    @staticmethod
    def of(relation: Node) -> "SignCondition":
        larger, smaller = relation.args[::-1] if "<" in relation.op else relation.args
        return SignCondition(minus(larger, smaller), relation.op.replace("<", ">"))


def unused_name(letter: str, taken: Collection[str]) -> Node:
    texts = (f"{letter}{k or ''}" for k in count())
    return name(next(text for text in texts if text not in taken))
