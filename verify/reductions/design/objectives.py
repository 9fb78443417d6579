"""What a design maximises: a sum over the mechanism's columns, or minus a loss or a variance."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from flint import fmpq

from verify.arithmetic import Number
from verify.language.syntax import K, Node, P, Q
from verify.model.channels import dot
from verify.model.divergences import Term, Vector
from verify.model.information import information_term
from verify.model.variance import answers
from verify.reductions.design.privacy import known, numbers
from verify.reductions.facts import Facts
from verify.reductions.reduction import Value
from verify.reductions.terms import is_divergence, letter_term


@dataclass(frozen=True)
class Divergence:
    term: Term
    p: Sequence[fmpq]
    q: Sequence[fmpq]

    def column_term(self, column: Vector) -> Number:
        return self.term(dot(self.p, column), dot(self.q, column))

    def revealed(self) -> list[Number]:
        """The term of each column of the identity."""
        return list(map(self.term, self.p, self.q))


@dataclass(frozen=True)
class Information:
    p: Sequence[fmpq]

    def column_term(self, column: Vector) -> Number:
        return information_term(self.p, column)

    def revealed(self) -> list[Number]:
        return [information_term((mass, 1 - mass), (fmpq(1), fmpq(0))) for mass in self.p]


@dataclass(frozen=True)
class Loss:
    """The mean cost under the prior `p`. With no prior, that of the worst input."""

    p: Sequence[fmpq] | None
    costs: Sequence[Sequence[fmpq]]


@dataclass(frozen=True)
class Variance:
    """Of the best unbiased estimate. Row x of `answers` is what is to be estimated at input x."""

    p: Sequence[fmpq]
    answers: Sequence[Sequence[fmpq]]


Separable: TypeAlias = Divergence | Information
Objective: TypeAlias = Separable | Loss | Variance


_SIGNED = (("MI", "MI"), ("neg", "worst_loss"), ("neg", "variance"))


def data(target: Node, facts: Facts) -> list[Node] | None:
    """The vectors and matrices that the target reads, if it is an objective and all are known."""
    inner = target.args[0] if target.op == "neg" else target
    if is_divergence(target):
        needed = [P, Q]
    elif (target.op, inner.op) in _SIGNED or inner.op == "loss":
        needed = [arg for arg in inner.args if arg != K] if K in inner.args else []
    else:
        return None
    found = [node for arg in needed if (node := known(arg, facts))]
    return found if needed and len(found) == len(needed) else None


def is_variance(target: Node) -> bool:
    return target.op == "neg" and target.args[0].op == "variance"


def objective(target: Node, facts: Facts, value: Value) -> Objective:
    parts = data(target, facts)
    assert parts
    if is_divergence(target):
        return Divergence(letter_term(target, value), *map(numbers, parts))
    if target.op == "MI":
        return Information(numbers(parts[0]))
    if is_variance(target):
        queries = [numbers(row) for row in parts[1].args] if parts[1:] else None
        return Variance(p := numbers(parts[0]), answers(len(p), queries))
    costs = [numbers(row) for row in parts[-1].args]
    if target.op != "neg":
        costs = [tuple(-cost for cost in row) for row in costs]
    return Loss(numbers(parts[0]) if parts[1:] else None, costs)
