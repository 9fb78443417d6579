"""The values that a number may take in each role."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from flint import fmpq

from verify.arithmetic import is_infinite
from verify.errors import Undecidable, Undefined
from verify.language.evaluate import Scope, constant
from verify.language.parser import parse
from verify.language.syntax import ZERO, Node, in_order, name
from verify.language.vocabulary import CLASSES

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
    "a number of copies": "1 <= {}",
}
_COUNTS = ("inputs", "outputs", "a number of steps", "a number of copies")
_INSIDE = fmpq(1, 2**100)  # how far inside a strict bound to look


class Condition(NamedTuple):
    """A relation, and what to tell a user whose constants break it."""

    relation: Node
    complaint: str
    role: str | None = None  # for a domain: the role, and the argument that has it
    argument: Node = ZERO


@lru_cache(maxsize=1024)
def domain(role: str, value: Node, label: str = "") -> tuple[Condition, ...]:
    rule = DOMAINS[role].format(label or (role if role.isidentifier() else "it"))
    subject = f"{label or role} = {value.text}" if label or role.isidentifier() else value.text
    complaint = f"{subject} is outside the domain of {role}: {rule}. Choose a value in that range."
    relations = (r.substitute({"it": value}) for r in parse(DOMAINS[role].format("it")))
    return tuple(Condition(relation, complaint, role, value) for relation in relations)


def by_name(names: Iterable[str], stated: Sequence[Node]) -> Iterator[Condition]:
    """The usual domain of each free name that has one, unless the hypotheses give it another."""
    for text in names:
        if text in DOMAINS and (text in _COUNTS or not _is_overruled(text, name(text), stated)):
            yield from domain(text, name(text))


def restricting(
    natural: list[Condition], stated: list[Condition], definitions: Mapping[str, Node]
) -> list[Condition]:
    """No mechanism has a negative level, so a class among the hypotheses says that of its own."""
    if not (roles := [c for c in natural if c.argument.names]):
        return []
    relations = [c.relation.substitute(definitions) for c in stated]
    levels = {arg for relation in relations if relation.op in CLASSES for arg in relation.args}
    cutting = [
        c
        for c in roles
        if _is_restriction(c, relations) and not (c.argument in levels and ZERO in c.relation.args)
    ]
    given = {c.relation for c in natural if c not in cutting}
    return [c for c in cutting if c.relation not in given]


def _is_restriction(condition: Condition, stated: Sequence[Node]) -> bool:
    """Whether a domain could cut the user's range, where that of a bare name would be its range."""
    role, argument = condition.role, condition.argument
    if role is None or role in _COUNTS or not argument.names:
        return False
    return argument.op != "name" or _is_overruled(role, argument, stated)


def _is_overruled(role: str, parameter: Node, stated: Sequence[Node]) -> bool:
    """Whether an equation defines the parameter, or a constant bound is outside the domain."""
    for relation in stated:
        if parameter.text not in relation.names or not in_order(relation):
            continue
        for side, other in (relation.args, relation.args[::-1]):
            if relation.op == "==" and side != other and _is_only_of(side, parameter):
                return True
            if side == parameter and not other.names and not other.objects:
                inward = -1 if (side is relation.args[0]) == (relation.op[0] == "<") else 1
                steps = (inward,) if relation.op in ("<", ">") else (inward, 0)
                if not all(_contains(role, other, step * _INSIDE) for step in steps):
                    return True
    return False


def _is_only_of(formula: Node, parameter: Node) -> bool:
    return formula.names == parameter.names and not formula.objects


def _contains(role: str, bound: Node, offset: fmpq) -> bool:
    with suppress(Undecidable, Undefined):
        if not is_infinite(value := constant(bound)):
            scope = Scope({"it": value + offset, "inputs": fmpq(2)})
            return all(map(scope.truth, parse(DOMAINS[role].format("it"))))
    return True
