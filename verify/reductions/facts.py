"""What the hypotheses say about single quantities, in the forms that reductions can use.

A reduction may ignore any of it: dropping a hypothesis can only raise a worst case.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from verify.arithmetic import Number
from verify.language.statement import Statement
from verify.language.syntax import KP, KQ, ONE, ZERO, K, Node, P, Q, apply
from verify.model.divergences import Matrix


class Fact(NamedTuple):
    """A bound on a quantity. It is a formula in the coordinates, or the quantity's own value."""

    quantity: Node
    bound: Node


class Ldp(NamedTuple):
    a: Node  # e^eps
    delta: Node
    steps: Node = ONE


class Pml(NamedTuple):
    a: Node
    c: Node


class Limit(NamedTuple):
    """first(B) <= gamma second(B) + t for every event B."""

    gamma: Node
    t: Node
    first: Node
    second: Node


def as_hockey_stick(node: Node) -> tuple[Node, Node, Node] | None:
    """(gamma, A, B) for E(gamma, A, B) and for TV(A, B)."""
    if node.op not in ("TV", "E"):
        return None
    return (node.args[0] if node.op == "E" else ONE, node.args[-2], node.args[-1])


def as_contraction(node: Node) -> Node | None:
    """gamma for eta(gamma, K) and for eta_TV(K)."""
    if node.op not in ("eta", "eta_TV") or node.args[-1] != K:
        return None
    return node.args[0] if node.op == "eta" else ONE


def _as_limit(fact: Fact) -> Limit | None:
    quantity, bound = fact
    if quantity.op == "Dmax":
        first, second, delta = (*quantity.args, ZERO)[:3]
        return Limit(apply("exp", bound), delta, first, second)
    parts = as_hockey_stick(quantity)
    return parts and Limit(parts[0], bound, *parts[1:])


@dataclass(frozen=True, eq=False)
class Facts:
    statement: Statement
    upper: tuple[Fact, ...]
    lower: tuple[Fact, ...]

    @cached_property
    def ldp(self) -> list[Ldp]:
        """eta_a(K) <= delta, which is (log a, delta)-LDP."""
        found = [Ldp(a, bound) for q, bound in self.upper if (a := as_contraction(q))]
        # Any two rows share the columns' least entries, so eta_TV(K) <= 1 - doeblin(K).
        return found + [Ldp(ONE, apply("-", ONE, d)) for d in self.overlaps]

    @cached_property
    def overlaps(self) -> list[Node]:
        """d for each doeblin(K) >= d."""
        return [d for q, d in self.lower if q.op == "doeblin" and q.args[0] == K]

    @cached_property
    def cascades(self) -> list[Ldp]:
        return [Ldp(q.args[0], b, q.args[1]) for q, b in self.upper if q.op == "eta of stages"]

    @cached_property
    def pml(self) -> list[Pml]:
        levels = [(q, eps) for q, eps in self.upper if q.op == "PML" and q.args[1] == K]
        return [Pml(apply("exp", eps), q.args[0]) for q, eps in levels]

    @cached_property
    def limits(self) -> list[Limit]:
        """Bounds on hockey-stick and max divergences between the inputs."""
        return self._limits_between(P, Q)

    @cached_property
    def output_limits(self) -> list[Limit]:
        return self._limits_between(KP, KQ)

    def _limits_between(self, *pair: Node) -> list[Limit]:
        found = filter(None, map(_as_limit, self.upper))
        return [limit for limit in found if {limit.first, limit.second} == set(pair)]

    @cached_property
    def curves(self) -> list[tuple[Node, Node, Node]]:
        """(gamma, t, s) for each F(gamma, t, K) <= s."""
        found = [(q.args, bound) for q, bound in self.upper if q.op == "F"]
        return [(args[0], args[1], bound) for args, bound in found if args[2] == K]

    @cached_property
    def floors(self) -> list[tuple[Node, Node]]:
        """(P or Q, c) for each minp(P) >= c."""
        return [(q.args[0], c) for q, c in self.lower if q.op == "minp" and q.args[0] in (P, Q)]

    @cached_property
    def output_floors(self) -> list[tuple[Node, Node]]:
        return [(q.args[0], c) for q, c in self.lower if q.op == "minp" and q.args[0] in (KP, KQ)]

    @cached_property
    def on_mechanism(self) -> "Facts":
        """Only the facts about K alone."""
        return self._about({"K"})

    @cached_property
    def on_inputs(self) -> "Facts":
        return self._about({"P", "Q"})

    def _about(self, objects: set[str]) -> "Facts":
        sides = (self.upper, self.lower)
        upper, lower = (tuple(f for f in side if f.quantity.objects <= objects) for side in sides)
        return Facts(self.statement, upper, lower)

    def matrix(self, value: Callable[[Node], Number]) -> Matrix:
        """K, where the statement fixes it."""
        return [tuple(map(value, row.args)) for row in self.statement.objects["K"].args]

    @property
    def only_budgets(self) -> bool:
        """Whether nothing is bounded from below, once each level is read as an upper bound."""
        return all(q == bound and q.op != "minp" for q, bound in self.lower)

    @property
    def inputs(self) -> Node | None:
        return self.statement.size("inputs")
