"""What the hypotheses say about single quantities, in the forms that reductions can use.

A reduction may ignore any of it: dropping a hypothesis can only raise a worst case.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple, TypeVar

from verify.arithmetic import Number
from verify.language.classes import template
from verify.language.syntax import KP, KQ, ONE, STAGE, ZERO, K, Node, P, Q, apply
from verify.lazy import late
from verify.model.divergences import Matrix
from verify.privacy.curve import WithinCurve
from verify.privacy.definition import CLASSES
from verify.privacy.guarantee import GUARANTEES, Dominated, Guarantee, LinearOnTotals
from verify.privacy.leakage import WithinLeakage

G = TypeVar("G", bound=Guarantee)
UNDER_A_PRIOR = ("prior_PML", "against_prior")  # these compare each posterior with the prior
_with_other_priors = late("verify.reductions.other_priors", "with_other_priors")


class Fact(NamedTuple):
    """A bound on a quantity. It is a formula in the coordinates, or the quantity's own value."""

    quantity: Node
    bound: Node


class EventLimit(NamedTuple):
    """first(B) <= gamma second(B) + t for every event B."""

    gamma: Node
    t: Node
    first: Node
    second: Node


class Stage(NamedTuple):
    """What is known, as K, of each of `times` consecutive stages. They need not be equal."""

    facts: "Facts"
    times: Node = ONE


def of_one_stage(formula: Node) -> Node:
    """What a maximum over the stages measures, said of K. Any other formula is kept."""
    return formula.args[0].substitute({STAGE.text: K}) if formula.op == "over_stages" else formula


def is_on_mechanism(node: Node) -> bool:
    return K.text in node.objects


def input_of(distribution: Node) -> Node:
    """P for P and for KP, and Q for Q and for KQ."""
    return distribution.args[0] if distribution.op == "@" else distribution


def numbered(guarantees: Sequence[G]) -> Iterator[tuple[str, G]]:
    """Each with its label, and a number if an earlier one has the same."""
    for index, found in enumerate(guarantees):
        yield (
            with_number(found.label, sum(g.label == found.label for g in guarantees[:index])),
            found,
        )


def with_number(label: str, index: int) -> str:
    """A name for the index-th hypothesis of one kind."""
    return label if index == 0 else f"{label} #{index + 1}"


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


def as_limit(fact: Fact) -> EventLimit | None:
    quantity, bound = fact
    if quantity.op == "Dmax":
        first, second, delta = (*quantity.args, ZERO)[:3]
        return EventLimit(apply("exp", bound), delta, first, second)
    parts = as_hockey_stick(quantity)
    return parts and EventLimit(parts[0], bound, *parts[1:])


def _rank(guarantee: Guarantee) -> tuple[bool, str, int]:
    """An order that does not depend on which class was loaded first."""
    kind = type(guarantee)
    return kind in (WithinCurve, WithinLeakage), kind.__module__, GUARANTEES.index(kind)


@cache
def _forms(word: str) -> list[tuple[type[Guarantee], Node, list[Node]]]:
    """The hypotheses on one quantity that give a guarantee, with the formulas of its fields.

    One class has all the forms on a quantity, so the others are loaded only if it is not yet.
    """
    if not any(form.startswith(f"{word}(") for kind in GUARANTEES for form in kind.forms):
        CLASSES.load_all()
    return [
        (kind, template(form), list(map(template, fields)))
        for kind in GUARANTEES
        for form, fields in kind.forms.items()
        if form.startswith(f"{word}(")
    ]


def as_guarantee(fact: Fact, relation: str = "<=", mechanism: Node = K) -> Guarantee | None:
    """What a bound from above, or with ">=" from below, guarantees of the mechanism."""
    quantity, bound = fact
    for kind, form, fields in _forms(quantity.op) if mechanism in quantity.args else ():
        pattern, level = form.args
        if form.op == relation and len(pattern.args) == len(quantity.args):
            values = {x.text: arg for x, arg in zip(pattern.args, quantity.args, strict=True)}
            if values[K.text] == mechanism:
                return kind(*(field.substitute(values | {level.text: bound}) for field in fields))
    return None


@dataclass(frozen=True, eq=False)
class Facts:
    upper: tuple[Fact, ...]
    lower: tuple[Fact, ...]
    objects: Mapping[str, Node]  # those that are given as lists
    sizes: Mapping[str, Node | None]  # `inputs` and `outputs`, where they are known or named
    parameters: Sequence[str]
    compound: tuple[Fact, ...] = ()  # upper bounds on formulas in quantities, such as sums
    strict: tuple[Fact, ...] = ()  # those of `lower` that cannot be equalities
    factors: tuple[Stage, ...] = ()  # if the role K goes to one mechanism after another
    has_inherited: bool = False  # whether some of `upper` follow from others, by additivity

    def guarantees_of(self, mechanism: Node) -> list[Guarantee]:
        found = [as_guarantee(fact, "<=", mechanism) for fact in self.upper]
        found += [as_guarantee(fact, ">=", mechanism) for fact in self.lower]
        return sorted(filter(None, found), key=_rank)

    @cached_property
    def guarantees(self) -> list[Guarantee]:
        return self.guarantees_of(K)

    def of(self, kind: Callable[..., G], mechanism: Node = K) -> list[G]:
        """The guarantees of one kind. Two kinds pass to a cascade from its first stage."""
        found = self.guarantees if mechanism == K else self.guarantees_of(mechanism)
        if self.cascade and mechanism == K and kind in (Dominated, LinearOnTotals):
            found = found + self.cascade.facts.guarantees
        return [g for g in found if isinstance(g, kind)]  # type: ignore[arg-type, misc]

    @cached_property
    def cascade(self) -> Stage | None:
        """What `steps=` says of K. Of several numbers of steps, only the first is heeded."""
        if not (found := [(q, b) for q, b in self.upper if q.op == "over_stages"]):
            return None
        steps = found[0][0].args[1]
        upper = tuple(Fact(of_one_stage(q), b) for q, b in found if q.args[1] == steps)
        return Stage(Facts(upper, (), {}, {}, self.parameters), steps)

    @property
    def stages(self) -> tuple[Stage, ...]:
        """K as a cascade, in order, whether it is written K @ L or with `steps=`."""
        return (self.cascade,) if self.cascade else self.factors

    @cached_property
    def overlaps(self) -> list[Node]:
        """d for each doeblin(K) >= d."""
        return [d for q, d in self.lower if q.op == "doeblin" and q.args[0] == K]

    @cached_property
    def limits(self) -> list[EventLimit]:
        """Bounds on hockey-stick and max divergences between the inputs."""
        return self._limits_between(P, Q)

    @cached_property
    def output_limits(self) -> list[EventLimit]:
        return self._limits_between(KP, KQ)

    def _limits_between(self, *pair: Node) -> list[EventLimit]:
        found = filter(None, map(as_limit, self.upper))
        return [limit for limit in found if {limit.first, limit.second} == set(pair)]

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
        kept = self._about(K.objects)
        return kept.with_other_priors(self, K, lambda prior: None if prior.objects else prior)

    def with_other_priors(self, whole: "Facts", *arguments: object) -> "Facts":
        measured = [fact for fact in whole.upper if fact.quantity.op in UNDER_A_PRIOR]
        return _with_other_priors(self, whole, measured, *arguments) if measured else self

    @cached_property
    def on_inputs(self) -> "Facts":
        return self._about(P.objects | Q.objects)

    def _about(self, objects: frozenset[str]) -> "Facts":
        sides = (self.upper, self.lower, self.compound)
        upper, lower, rest = (tuple(f for f in x if f.quantity.objects <= objects) for x in sides)
        given = {text: node for text, node in self.objects.items() if text in objects}
        return replace(self, upper=upper, lower=lower, compound=rest, objects=given)

    def matrix(self, value: Callable[[Node], Number]) -> Matrix:
        """K, where the statement fixes it."""
        rows = (row.args for row in self.objects[K.text].args)
        return [tuple([x.value if x.op == "number" else value(x) for x in row]) for row in rows]

    @property
    def only_budgets(self) -> bool:
        """Whether nothing is bounded from below, once each level is read as an upper bound."""
        return all(q == bound and q.op != "minp" for q, bound in self.lower)

    @property
    def inputs(self) -> Node | None:
        return self.sizes.get("inputs")

    @property
    def outputs(self) -> Node | None:
        return self.sizes.get("outputs")
