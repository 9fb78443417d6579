"""Set up the route of a proof on each quantity that can take it, in one case."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple, TypeAlias

from verify.arithmetic import INF, is_infinite, minimum
from verify.checker.calculus.formulas import unused_name
from verify.checker.calculus.reduced import ReducedFormulas
from verify.checker.pairs.event import EventBound, best_event
from verify.checker.pairs.multipliers import PairDual, by_range, by_ratio, by_shared_part
from verify.checker.pairs.written import Written, written
from verify.errors import Undecidable, Undefined
from verify.language.syntax import ONE, Node, P, Q, apply
from verify.reductions import posteriors
from verify.reductions.facts import Facts
from verify.reductions.pair_problem import pair_of
from verify.reductions.pair_problem.conditions import conditions, families
from verify.reductions.pair_problem.families import on
from verify.reductions.pair_problem.reading import Pair, affine, is_polyhedral
from verify.reductions.priors import measure_and_prior
from verify.reductions.question import Question, Target, target_of
from verify.reductions.rows import measure_of
from verify.reductions.terms import INPUTS, OUTPUTS

Route: TypeAlias = PairDual | EventBound
ROUTES = ("range", "ratio", "event", "shared part")
_DISTANCE = apply("TV", P, Q)


class Subject(NamedTuple):
    """A quantity as a formula in one pair. A maximum over rows or posteriors is attained by one."""

    target: Target
    formula: Node
    pair: Pair
    facts: Facts


def subjects(question: Question, route: str) -> list[Subject]:
    """The targets that fit. A claim with no target takes the best event of one level."""
    found = list(_fitting(list(question.targets), route))
    if route == "event" and not question.targets:
        levels = [target_of(x, question.statement, question.facts) for x in question.levels]
        return list(_fitting(levels, route))[:1]
    return found


def _fitting(targets: list[Target], route: str) -> Iterator[Subject]:
    for target in (t for t in targets if not t.negated and t.view.seen(t.formula)):
        measure = measure_of(target.maximised)
        facts = target.facts.on_mechanism if measure else target.facts
        if measure_and_prior(target.maximised):
            measure, known = posteriors.posed(target.maximised, facts)
            measure, facts = on(INPUTS, measure), known.pair_facts()
        if pair := pair_of(formula := measure or target.maximised):
            subject = Subject(target, formula, pair, facts)
            yield from [subject] * _fits(subject, route)


def _fits(subject: Subject, route: str) -> bool:
    _, formula, pair, facts = subject
    if route == "range":
        return any(one.family.is_range for one in families(pair, facts))
    if route == "shared part":
        return pair == OUTPUTS and any(quantity == _DISTANCE for quantity, _ in facts.upper)
    return route == "ratio" or formula.op in ("TV", "E", "Dmax")


class Setting:
    """One case. Its new variables get names that nothing else has."""

    def __init__(self, question: Question, write: ReducedFormulas) -> None:
        self.write, self.targets = write, [write.names[t.formula].text for t in question.targets]
        self.taken = {*question.statement.parameters, *(x.text for x in write.names.values())}

    def _new(self, letter: str) -> Node:
        self.taken.add((found := unused_name(letter, self.taken)).text)
        return found

    def _problem(self, subject: Subject, route: str) -> Written:
        target, formula, pair, facts = subject
        facts = facts.on_mechanism if route == "shared part" else facts
        given = [c for c in conditions(pair, facts) if c.form.summands != ((ONE, formula),)]
        given = [c for c in given if route != "range" or not is_polyhedral(c.form)]
        form, value = affine(formula), target.view.value(self.write.scope)
        if measure_and_prior(target.maximised):
            value = posteriors.posed(target.maximised, target.facts)[1].pair_value(value)
        assert form
        return written(form, pair, (given, families(pair, facts)), value, self.write.number)

    def route(self, subject: Subject, route: str) -> Route | None:
        """None if nothing finite is known of the pair in this case."""
        value = self.write.scope(formula := subject.target.formula)
        with suppress(Undecidable, Undefined):
            if not is_infinite(value):
                return self._route(subject, route, self.write(formula))
            return self._route(subject, route, None) if value > 0 else None
        return None

    def _route(self, subject: Subject, route: str, value: Node | None) -> Route:
        problem = self._problem(subject, route)
        if route == "event":
            return best_event(self.write.branch, problem, list(map(self._new, "pqz")), value)
        lengths = [one.level for one, _ in problem.families.values() if one.family.is_range]
        if route == "shared part" and problem.support[0] != ONE:
            at = subject.target.view.value(self.write.scope)
            t = minimum(INF, 1, *(at(b) for x, b in subject.facts.upper if x == _DISTANCE))
            letter = by_shared_part(self._new("a"), self._new("b"), self.write.number(t))
        elif route == "range" and lengths:
            letter = by_range(problem, self._new("x"), self._new("s"), lengths[0])
        else:
            letter = by_ratio(problem, self._new("x"), problem.support)
        ratios = [x.text for level, x in self.write.names.items() if level.op == "Dmax"]
        return PairDual(problem, letter, value, self.targets + ratios * bool(letter.existing))
