"""A statement as a reduction sees it: one mechanism K, and two distributions P and Q of its input.

K, P and Q are *roles*. A view gives each role to an object of the statement, whatever it is called
and however it is made, and keeps the facts that speak only of those objects. On any instance of the
statement the objects in the roles meet those facts, so a bound under them holds for the statement.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from verify.language.statement import Statement
from verify.language.syntax import (
    DISTRIBUTION,
    KP,
    KQ,
    MECHANISM,
    SIZES,
    K,
    Node,
    P,
    Q,
)
from verify.language.vocabulary import quantities
from verify.lazy import late
from verify.reductions.facts import UNDER_A_PRIOR, Fact, Facts
from verify.reductions.reduction import Value


class _OutOfView(Exception):
    pass


@dataclass(frozen=True, eq=False)
class View:
    statement: Statement
    all_facts: Facts
    roles: Mapping[str, Node] | None = None  # None where every object has its own name for a role

    def seen(self, formula: Node, is_target: bool = False) -> Node | None:
        """The formula in the roles, if it has no other object. A target may mix KP and KQ."""

        def as_role(node: Node) -> Node | None:
            parts = (self._role_of.get(part.text) for part in node.args[1::2])
            is_mixed = is_target and node.op == "mixture" and {*parts} <= {KP, KQ}
            if node.kind and node.text not in self._role_of and node.objects and not is_mixed:
                raise _OutOfView
            return self._role_of.get(node.text)

        try:
            return formula if self.roles is None else formula.rewrite(as_role)
        except _OutOfView:
            return None

    def value(self, scope: Value) -> Value:
        """Evaluates formulas in the roles, where `scope` evaluates those of the statement."""
        roles = self.roles
        return scope if roles is None else lambda node: scope(node.substitute(roles))

    @cached_property
    def _role_of(self) -> dict[str, Node]:
        roles = self.roles or {}
        known = (role for role in (K, P, Q, KP, KQ) if role.objects <= roles.keys())
        return {role.substitute(roles).text: role for role in known}

    @cached_property
    def facts(self) -> Facts:
        if self.roles is None:
            return self.all_facts
        upper, lower = (tuple(self._seen(s)) for s in (self.all_facts.upper, self.all_facts.lower))
        fixed = {role: self.statement.objects.get(x.text, x) for role, x in self.roles.items()}
        objects = {role: node for role, node in fixed.items() if node.op == "list"}
        axes = self.statement.alphabets.of(self.roles.get(K.text) or self.roles[P.text])
        sizes = dict(zip(SIZES, map(self.statement.size_of, axes), strict=False))
        compound, strict = (
            tuple(self._seen(s)) for s in (self.all_facts.compound, self.all_facts.strict)
        )
        is_cascade = self.roles.get(K.text, K).op == "@"
        factors = late("verify.reductions.stage_totals", "factors")(self) if is_cascade else ()
        parameters = self.all_facts.parameters
        kept = Facts(upper, lower, objects, sizes, parameters, compound, strict, factors)
        return kept.with_other_priors(self.all_facts, self.roles.get(K.text), self.seen)

    def _seen(self, facts: tuple[Fact, ...]) -> Iterator[Fact]:
        for fact in facts:
            if (quantity := self.seen(fact.quantity)) and (bound := self.seen(fact.bound)):
                yield Fact(quantity, bound)

    @property
    def is_whole(self) -> bool:
        """Whether the roles are only other names for the statement's objects."""
        if self.roles is None:
            return True
        axes, names = self.statement.alphabets.axes, [node.text for node in self.roles.values()]
        is_square = any(len(set(found)) < len(found) for found in axes.values())
        return sorted(names) == sorted(axes) and not is_square and self._sees_every_hypothesis

    @property
    def _sees_every_hypothesis(self) -> bool:
        return all(map(self.seen, self.statement.hypotheses))


def _are_outputs(distributions: list[Node]) -> bool:
    return all(x.op == "@" and x.args[1] == distributions[0].args[1] for x in distributions)


def _mixes(fact: Fact) -> bool:
    return any(node.op == "mixture" for node in fact.quantity.walk())


def view_of(formula: Node, statement: Statement, facts: Facts) -> View:
    """The view in which the formula's first quantity is about K, P and Q, or KP and KQ."""
    if statement.alphabets.is_standard:
        return View(statement, facts)
    args = quantities(formula)[0].args
    inputs = [arg for arg in args if arg.kind == DISTRIBUTION]
    mechanism = next((arg for arg in args if arg.kind == MECHANISM), None)
    known = (*facts.upper, *facts.lower, *facts.compound)
    parts = [part for x in inputs for part in (x.args[1::2] if x.op == "mixture" else [x])]
    if not mechanism and len({*parts}) == 2 and _are_outputs(parts) and not any(map(_mixes, known)):
        inputs = list(dict.fromkeys(parts))
    if inputs and not mechanism and _are_outputs(inputs):
        mechanism, inputs = inputs[0].args[1], [output.args[0] for output in inputs]
    if mechanism and not inputs:  # a hypothesis on the mechanism may have a prior
        measured = (q for q, _ in facts.upper if q.op in UNDER_A_PRIOR and q.args[-1] == mechanism)
        inputs = [quantity.args[-2] for quantity in measured if quantity.args[-2].objects][:1]
    roles = dict(zip((P.text, Q.text), inputs, strict=False))
    return View(statement, facts, roles | ({K.text: mechanism} if mechanism else {}))
