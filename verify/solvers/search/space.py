"""What a question leaves free for the search, and how its hypotheses will be met."""

from collections import defaultdict
from functools import cached_property

from verify.arithmetic import Interval, Number
from verify.language.evaluate import Scope
from verify.language.statement import Statement
from verify.language.syntax import MECHANISM, K, Node, apply, named_object
from verify.model.instance import Instance
from verify.privacy.guarantee import Guarantee, HockeyStickBetweenRows, RatioInColumns
from verify.reductions.facts import UNDER_A_PRIOR, Fact, as_guarantee, of_one_stage
from verify.reductions.question import Question
from verify.solvers.points import logarithmic_names
from verify.solvers.search.precision import Precision
from verify.solvers.search.ranges import Range, ends_of
from verify.solvers.search.sketch import Free


class Space:
    """What a question leaves free, and in which order to choose it."""

    def __init__(self, question: Question) -> None:
        self.question, self.statement = question, question.statement
        statement, facts = self.statement, question.facts
        self.axes, self.free = statement.alphabets.axes, _free(statement)
        implied = [relation for relation in question.filters if not relation.objects]
        relations = dict.fromkeys([*statement.hypotheses, *implied])
        self.relations = [r for r in relations if not _fixes_an_object(r, statement)]
        self.classes = {name: self._classes_of(name) for name in self.free.mechanisms}
        self.early, self.late = self._ranges()
        late = {r.name for r in self.late}
        self.floors = [
            (q.args[0], floor)
            for q, floor in facts.lower
            if q.op == "minp" and not floor.objects and not late & set(floor.names)
        ]
        settled = [h for h in self.relations if not late & set(h.names)]
        self.under_priors = [h for h in settled if self._is_under_a_free_prior(h)]
        self.closeness = [
            h for h in settled if self._limits_a_group(h) and h not in self.under_priors
        ]

    def _is_under_a_free_prior(self, relation: Node) -> bool:
        """Whether it limits the posteriors of a mechanism, which must then follow its prior."""
        quantity = relation.args[0]
        if relation.op != "<=" or quantity.op not in UNDER_A_PRIOR:
            return False
        name = quantity.args[-1].text
        is_free = name in self.classes and relation not in self.classes[name]
        return is_free and not self.steps(name)

    def _classes_of(self, name: str) -> dict[Node, Guarantee | None]:
        """The hypotheses that a mechanism can be drawn into, each with its guarantee if it has one.

        Their levels are formulas in the parameters. Of a cascade, each stage is drawn in alone.
        """
        mechanism, facts = named_object(name, MECHANISM), self.question.facts
        facts = facts.cascade.facts if facts.cascade and mechanism == K else facts
        found: dict[Node, Guarantee | None] = {}
        for op, fact in [*(("<=", f) for f in facts.upper), *((">=", f) for f in facts.lower)]:
            guarantee = as_guarantee(fact, op, mechanism)
            is_convex = op == "<=" and guarantee is None and self._needs_drawing_in(fact)
            is_known = isinstance(guarantee, HockeyStickBetweenRows | RatioInColumns)
            is_alone = fact.quantity.objects - self.statement.objects.keys() == {name}
            if (is_known or (is_convex and mechanism in fact.quantity.args)) and is_alone:
                found |= {} if fact.bound.objects else {apply(op, *fact): guarantee}
        return found

    def _needs_drawing_in(self, fact: Fact) -> bool:
        """Whether it is a class whose level cannot simply be read off the mechanism afterwards."""
        arguments = {name for quantity in self.statement.quantities for name in quantity.names}
        is_free = fact.bound.op == "name" and fact.bound.text not in arguments
        return fact.quantity.op == "between_rows" and not is_free

    def steps(self, name: str) -> Node | None:
        """The number of stages, if the mechanism is a cascade."""
        return next(iter(self.statement.steps), None) if name == K.text else None

    def shape(self, instance: Instance) -> tuple[int, int]:
        """The numbers of inputs and of outputs, with 0 for one that the instance does not have."""
        first = next(iter(self.axes), None)
        inputs, outputs = (*(instance.shape(first) if first else ()), 0, 0)[:2]
        return inputs, outputs

    def _limits_a_group(self, relation: Node) -> bool:
        """Whether bringing some distributions together may mend the relation."""
        sides = {"<": relation.args[:1], ">": relation.args[1:], "=": relation.args}[relation.op[0]]
        distributions = {name for name, axes in self.axes.items() if len(axes) == 1}
        return any(side.objects & distributions and side.op != "minp" for side in sides)

    def _ranges(self) -> tuple[list[Range], list[Range]]:
        """A parameter that only bounds a quantity, as in TV(P, Q) <= t, follows the objects."""
        statement, exponents = self.statement, logarithmic_names(self.question)
        shaping = [*statement.quantities, *statement.objects.values()]
        shaping += [relation for found in self.classes.values() for relation in found]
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
        met = {h for found in self.classes.values() for h, g in found.items() if g and h.op == "<="}
        return [h for h in self.relations if apply(h.op, *map(of_one_stage, h.args)) not in met]


def _free(statement: Statement) -> Free:
    axes = {n: axes for n, axes in statement.alphabets.axes.items() if n not in statement.objects}
    groups = defaultdict(list)
    for name in (name for name in axes if len(axes[name]) == 1):
        groups[axes[name]].append(name)
    return Free([name for name in axes if len(axes[name]) == 2], list(groups.values()))


def _fixes_an_object(relation: Node, statement: Statement) -> bool:
    sides = {side.text for side in relation.args}
    return any(sides == {which, value.text} for which, value in statement.objects.items())


def excess(relation: Node, scope: Scope, precision: Precision) -> Number:
    """By how much a relation fails: at most 0 where it holds. An equation keeps its sign."""
    left, right = map(scope, relation.args)
    if isinstance(left, tuple | list):
        return _distance(left, right, precision)
    if relation.op != "==":  # an enclosure has to lie within the bound as a whole
        left, right = (_end(x, relation.op[0] == side) for x, side in ((left, "<"), (right, ">")))
    left, right = precision.near(left), precision.near(right)
    if left == right:
        return precision.number(0.0)
    is_reversed = relation.op[0] == ">" or (relation.op == "==" and not relation.args[0].objects)
    return right - left if is_reversed else left - right


def _end(value: Number, is_high: bool) -> Number:
    return (value.high if is_high else value.low) if isinstance(value, Interval) else value


def _distance(left: Number, right: Number, precision: Precision) -> Number:
    if not isinstance(left, tuple | list):
        return abs(precision.near(left - right))
    return sum(_distance(x, y, precision) for x, y in zip(left, right, strict=True))
