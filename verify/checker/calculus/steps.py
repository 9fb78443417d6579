"""What an argument is about, and how one of its steps is read."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from verify.checker.calculus.domain import Domain
from verify.checker.exact_text import expect
from verify.errors import Rejected
from verify.language.parser import parse_expression, parse_relations
from verify.language.syntax import ZERO, Node, apply

JSON: TypeAlias = Mapping[str, Any]


class Claim(NamedTuple):
    """Throughout the domain the margin is defined, finite, and at least 0 (above 0, if strict)."""

    domain: Domain
    margin: Node
    strict: bool

    @property
    def op(self) -> str:
        return ">" if self.strict else ">="

    @property
    def relation(self) -> Node:
        return apply(self.op, self.margin, ZERO)

    @property
    def names(self) -> frozenset[str]:
        return self.domain.names.union(self.margin.names)


class Inference(NamedTuple):
    """The claims from which a step's claim follows, and what the step found on the way."""

    premises: Sequence[Claim] = ()
    shown: Mapping[str, Any] = {}


Rule: TypeAlias = Callable[[Claim, JSON], Inference]


def formula(text: Any) -> Node:
    return parse_expression(expect(text, str, "a formula of an argument"))


def variable(text: Any) -> Node:
    if (node := formula(text)).op != "name" or not node.names:
        raise Rejected(f"it has {node.text[:40]} where a variable is needed")
    return node


def relations(texts: Any) -> list[Node]:
    listed = (
        expect(text, str, "a relation") for text in expect(texts, list, "a list of relations")
    )
    found = [relation for text in listed for relation in parse_relations(text, "relation")]
    if any(relation.op not in ("<", "<=", "==", ">=", ">") for relation in found):
        raise Rejected("it has a privacy class where a relation between reals is needed")
    return found


def require(domain: Domain, relation: Node, tangents: bool = False) -> None:
    if not domain.shows(relation, tangents):
        raise Rejected(f"algebra does not show that {relation.text[:120]}")
