"""A claim or an objective with its hypotheses, ready for the reductions and the checker."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

from flint import fmpq

from verify.arithmetic import Number
from verify.language.alphabets import Alphabet, Alphabets
from verify.language.evaluate import Scope
from verify.language.syntax import SIZES, Node, name, number
from verify.language.vocabulary import QUANTITIES, argument_kinds, quantities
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
    objects: Mapping[str, Node]  # those that a hypothesis fixes to a list
    alphabets: Alphabets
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
        return frozenset(self.parameters) & {*SIZES, *(n.text for n in self.steps + self.copies)}

    @cached_property
    def steps(self) -> list[Node]:
        """The number of stages of each cascade."""
        arguments = (pair for quantity in self.quantities for pair in argument_kinds(quantity))
        return [arg for kind, arg in arguments if kind == "a number of steps"]

    @cached_property
    def copies(self) -> list[Node]:
        """Each n of a product or a joint release of n copies."""
        if self.alphabets.is_standard:
            return []
        nodes = (node for formula in self.formulas for node in formula.walk())
        return list(dict.fromkeys(n.args[1] for n in nodes if n.op.endswith("of copies")))

    @cached_property
    def quantities(self) -> tuple[Node, ...]:
        return tuple(dict.fromkeys(q for formula in self.formulas for q in quantities(formula)))

    @cached_property
    def mentions(self) -> frozenset[str]:
        """The names of its distributions and mechanisms."""
        return frozenset().union(*(formula.objects for formula in self.formulas))

    @cached_property
    def lists_inputs(self) -> bool:
        """Whether it may tell equal inputs apart, as a list does, so that none may be merged."""
        inputs = self.definitions.get("inputs")
        is_listed = inputs is not None and inputs.value in self.alphabets.lengths
        return is_listed or not self.alphabets.may_merge_inputs

    def size(self, which: str) -> Node | None:
        """`inputs` or `outputs` as a formula, or None if nothing depends on it."""
        return self.definitions.get(which) or (name(which) if which in self.parameters else None)

    def size_of(self, alphabet: Alphabet) -> Node | None:
        """The same for any alphabet: it has a size if it is that of a list, or one of those two."""
        sizes = (self.size(which) for which in SIZES if self.alphabets.sizes[which] == alphabet)
        return number(alphabet) if isinstance(alphabet, int) else next(filter(None, sizes), None)

    def unknowns(self, formula: Node) -> list[Node]:
        """The quantities of a formula that the parameters alone do not determine."""
        fixed = self.objects.keys()
        return [
            q
            for q in quantities(formula)
            if q.objects - fixed or "stages" in QUANTITIES[q.op].kinds
        ]

    def scope(self, point: Point, lift: Callable[[fmpq], Number] | None = None) -> Scope:
        """Evaluate at a point, with the fixed objects that it determines in place."""
        if not self.objects:
            return Scope(point, lift=lift)
        entries = Scope(point, lift=lift)
        known = (item for item in self.objects.items() if all(n in point for n in item[1].names))
        fixed = {which: entries(node) for which, node in known}
        return Scope(point, Instance(fixed, point), lift)
