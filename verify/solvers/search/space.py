"""What a question leaves free for the search, and how its hypotheses will be met."""

from collections.abc import Sequence
from functools import cached_property
from typing import TypeVar

from verify.arithmetic import Number
from verify.language.evaluate import Scope
from verify.language.statement import Statement
from verify.language.syntax import Node, apply
from verify.reductions.facts import Ldp, Pml
from verify.reductions.question import Question
from verify.solvers.points import logarithmic_names
from verify.solvers.search.precision import Precision
from verify.solvers.search.ranges import Range, ends_of

Level = TypeVar("Level", Ldp, Pml)


class Space:
    """What a question leaves free, and in which order to choose it."""

    def __init__(self, question: Question) -> None:
        self.question, self.statement = question, question.statement
        statement, facts = self.statement, question.facts
        self.free = _needed(statement) - statement.objects.keys()
        implied = [relation for relation in question.filters if not relation.objects]
        relations = dict.fromkeys([*statement.hypotheses, *implied])
        self.relations = [r for r in relations if not _fixes_an_object(r, statement)]
        self.ldp, self.cascades = self._stated(facts.ldp), self._stated(facts.cascades)
        self.pml = self._stated(facts.pml)
        self.other_classes = [
            fact
            for fact in facts.upper
            if fact.quantity.op in ("eta_neighbours", "prior_PML")
            and not fact.bound.objects
            and fact.quantity.objects & self.free == {"K"}
        ]
        self.early, self.late = self._ranges()
        late = {r.name for r in self.late}
        self.floors = [
            (q.args[0].text, floor)
            for q, floor in facts.lower
            if q.op == "minp" and not floor.objects and not late & set(floor.names)
        ]
        self.closeness = [
            h for h in self.relations if _limits_a_pair(h) and not late & set(h.names)
        ]

    def _stated(self, classes: Sequence[Level]) -> list[Level]:
        """The classes whose levels are formulas in the parameters."""
        return [level for level in classes if not any(map(self.statement.unknowns, level))]

    def _ranges(self) -> tuple[list[Range], list[Range]]:
        """A parameter that only bounds a quantity, as in TV(P, Q) <= t, follows the objects."""
        statement, exponents = self.statement, logarithmic_names(self.question)
        shaping = [*statement.quantities, *statement.objects.values()]
        shaping += [node for fact in (*self.ldp, *self.pml, *self.cascades) for node in fact]
        shaping += [fact.bound for fact in self.other_classes]
        needed = {name for node in shaping for name in node.names}
        names = [name for name in statement.parameters if name not in statement.integers]
        ends = {name: list(ends_of(name, self.relations)) for name in names}
        late = [n for n in names if n not in needed and any(e.formula.objects for e in ends[n])]
        known, ranges = set(statement.integers), []
        for name in sorted(names, key=lambda n: (n in late, n not in exponents)):
            usable = [e for e in ends[name] if known >= set(e.formula.names)]
            usable = [e for e in usable if name in late or not e.formula.objects]
            ranges.append(Range(name, tuple(usable), name in exponents))
            known.add(name)
        return ranges[: len(names) - len(late)], ranges[len(names) - len(late) :]

    @cached_property
    def open_relations(self) -> list[Node]:
        """The hypotheses that a built instance may still break."""
        classes = ("eta of stages",) if self.cascades else ("eta", "eta_TV", "PML")
        met = [
            apply("<=", q, bound)
            for q, bound in self.question.facts.upper
            if q.op in classes and "K" in self.free and q.objects and not bound.objects
        ]
        return [relation for relation in self.relations if relation not in met]


def _needed(statement: Statement) -> frozenset[str]:
    """The objects that a witness must have. Only a mechanism can carry a size by itself."""
    carries = statement.size("outputs") or (statement.size("inputs") and not statement.mentions)
    return statement.mentions | ({"K"} if carries else set())


def _fixes_an_object(relation: Node, statement: Statement) -> bool:
    sides = {side.text for side in relation.args}
    return any(sides == {which, value.text} for which, value in statement.objects.items())


def _limits_a_pair(relation: Node) -> bool:
    """Whether bringing P and Q together may mend the relation."""
    smaller = {"<": relation.args[:1], ">": relation.args[1:], "=": relation.args}[relation.op[0]]
    return any(side.objects & {"P", "Q"} and side.op != "minp" for side in smaller)


def excess(relation: Node, scope: Scope, precision: Precision) -> Number:
    """By how much a relation fails: at most 0 where it holds. An equation keeps its sign."""
    left, right = map(scope, relation.args)
    if isinstance(left, tuple | list):
        return _distance(left, right, precision)
    left, right = precision.near(left), precision.near(right)
    if left == right:
        return precision.number(0.0)
    is_reversed = relation.op[0] == ">" or (relation.op == "==" and not relation.args[0].objects)
    return right - left if is_reversed else left - right


def _distance(left: Number, right: Number, precision: Precision) -> Number:
    if not isinstance(left, tuple | list):
        return abs(precision.near(left - right))
    return sum(_distance(x, y, precision) for x, y in zip(left, right, strict=True))
