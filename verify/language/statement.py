"""A claim or an objective with its hypotheses, ready for the reductions and the checker."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

from flint import fmpq

from verify.arithmetic import Number
from verify.language.evaluate import Scope
from verify.language.syntax import Node, name
from verify.language.vocabulary import quantities
from verify.model.instance import Instance

# The exact text of a value: a formula, or nested lists of formulas.
Setting: TypeAlias = str | Sequence[Any]
# Values for parameters and for quantities, keyed by canonical text.
Point: TypeAlias = Mapping[str, Number]


@dataclass(frozen=True, eq=False)
class Statement:
    """`text`, `given` and `settings` are what the user typed. The rest follows from them.

    Classes are written out as relations, natural domains are among the hypotheses, and every
    name that a setting or an equation defines has been replaced by its definition.
    """

    text: str
    given: tuple[str, ...]
    settings: Mapping[str, Setting]
    goals: tuple[Node, ...]  # a claim's relations, or the one objective
    hypotheses: tuple[Node, ...]
    domains: tuple[Node, ...]  # the hypotheses that the user did not have to write
    definitions: Mapping[str, Node]
    objects: Mapping[str, Node]  # those of K, P and Q that are fixed
    is_claim: bool
    # The domains that the other hypotheses have to imply, each with the argument that it is of.
    restrictions: Mapping[Node, Node] = field(default_factory=dict)

    @cached_property
    def formulas(self) -> tuple[Node, ...]:
        return (*self.hypotheses, *self.goals, *self.definitions.values())

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        """The free parameters, with `inputs` and `outputs` if they are free and mentioned."""
        return tuple(dict.fromkeys(n for formula in self.formulas for n in formula.names))

    @cached_property
    def integers(self) -> frozenset[str]:
        """The parameters that count something."""
        steps = [q.args[1].text for q in self.quantities if q.op == "eta of stages"]
        return frozenset(self.parameters) & {"inputs", "outputs", *steps}

    @cached_property
    def quantities(self) -> tuple[Node, ...]:
        return tuple(dict.fromkeys(q for formula in self.formulas for q in quantities(formula)))

    @cached_property
    def mentions(self) -> frozenset[str]:
        """Which of K, P and Q a witness must have."""
        return frozenset().union(*(formula.objects for formula in self.formulas))

    @cached_property
    def lists_inputs(self) -> bool:
        """Whether a list may tell the inputs apart, so that equal ones must not be merged."""
        inputs = self.definitions.get("inputs")
        lists = (node for f in self.formulas for node in f.walk() if node.op == "list")
        return inputs is not None and any(len(node.args) == inputs.value for node in lists)

    def size(self, which: str) -> Node | None:
        """`inputs` or `outputs` as a formula, or None if nothing depends on it."""
        return self.definitions.get(which) or (name(which) if which in self.parameters else None)

    def unknowns(self, formula: Node) -> list[Node]:
        """The quantities of a formula that the parameters alone do not determine."""
        fixed = self.objects.keys()
        return [q for q in quantities(formula) if q.objects - fixed or q.op == "eta of stages"]

    def scope(self, point: Point, lift: Callable[[fmpq], Number] | None = None) -> Scope:
        """Evaluate at a point, with the fixed objects that it determines in place."""
        if not self.objects:
            return Scope(point, lift=lift)
        entries = Scope(point, lift=lift)
        known = (item for item in self.objects.items() if all(n in point for n in item[1].names))
        fixed = {which: entries(node) for which, node in known}
        return Scope(point, Instance(point, **fixed), lift)
