"""The values that a number may take in each role."""

from collections.abc import Iterator
from typing import NamedTuple

from verify.language.parser import parse
from verify.language.syntax import Node

# What a number must satisfy in each role. A parameter with one of these names has that role.
DOMAINS = {
    "eps": "0 <= {}",
    "delta": "0 <= {} <= 1",
    "gamma": "1 <= {}",
    "c": "0 < {} <= 1/inputs",
    "inputs": "2 <= {}",
    "outputs": "2 <= {}",
    "a floor on the prior": "0 <= {} <= 1/inputs",
    "an order": "0 < {}",
    "a divergence": "0 <= {} <= 1",
    "a number of steps": "1 <= {}",
}


class Condition(NamedTuple):
    """A relation, and what to tell a user whose constants break it."""

    relation: Node
    complaint: str


def domain(role: str, value: Node, label: str = "") -> Iterator[Condition]:
    rule = DOMAINS[role].format(label or (role if role.isidentifier() else "it"))
    subject = f"{label or role} = {value.text}" if label or role.isidentifier() else value.text
    complaint = f"{subject} is outside the domain of {role}: {rule}. Choose a value in that range."
    for relation in parse(DOMAINS[role].format("it")):
        yield Condition(relation.substitute({"it": value}), complaint)
