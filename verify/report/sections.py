"""A claim seen along one or two coordinates, with the others held fixed."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from flint import fmpq

from verify.arithmetic import Interval, Number, below, is_infinite
from verify.channel.entries import exact_value
from verify.checker.evidence import Evidence
from verify.engine.attempts import try_point
from verify.errors import InputError, Undecidable, Undefined
from verify.language.parser import parse_expression
from verify.language.reader import read_claim
from verify.language.statement import Point, Statement
from verify.reductions.question import Question, questions
from verify.solvers.points import logarithmic_names

STATES = ("tight", "slack", "false", "unknown")
_PROBES = 60


class Sample(NamedTuple):
    """Floats for drawing, with NaN where nothing is known. `state` is the checker's."""

    reached: float = math.nan  # the smaller side, on a witness
    upper: float = math.nan  # and a bound on it
    bound: float = math.nan  # the larger side
    state: str | None = None  # None outside the hypotheses


def drawn(value: Number | None) -> float:
    return math.nan if value is None or is_infinite(value) else float(value)


@dataclass(frozen=True)
class Section:
    statement: Statement
    goal: int
    base: Point

    @property
    def question(self) -> Question:
        return questions(self.statement)[self.goal]

    def sample(self, changes: Point) -> Sample:
        evidence = Evidence(self.statement)
        finding = try_point(evidence, self.goal, {**self.base, **changes})
        if finding is None:
            return Sample()
        is_slack = finding.holds and finding.excess < 0
        state = (
            "false" if evidence.counterexample else "tight" if finding.is_attained else "unknown"
        )
        state = "slack" if state == "unknown" and is_slack else state
        return Sample(drawn(finding.reached), drawn(finding.upper), drawn(finding.bound), state)

    def coordinate(self, text: str) -> str:
        found = parse_expression(text, "axis").text
        if found not in self.base:
            free = ", ".join(self.base) or "there is none, as every name has a value"
            raise InputError(
                f"Cannot plot along '{text}'. Choose a free name of the claim: {free}."
            )
        return found

    def values(self, name: str, ends: Sequence[Any] | None, count: int) -> list[Number]:
        """Evenly spaced values, by default across what the hypotheses allow near the base."""
        low, high = (below(exact_value(end, name), 64) for end in ends or self._window(name))
        if name in self.statement.integers:
            return list(dict.fromkeys(fmpq(x.round()) for x in _spaced(low, high, count)))
        return _spaced(low, high, count)

    def _window(self, name: str) -> tuple[Number, Number]:
        centre, question = below(self.base[name], 16), self.question
        size = fmpq(abs(centre).ceil())
        if name in self.statement.integers:
            reach = max(2 * size, fmpq(10))
        elif name in logarithmic_names(question) or name == "eps":
            reach = max(2 * size, fmpq(3))
        else:
            reach = fmpq(1) if 0 <= centre < 1 else 2 * size
        low, high = (-reach if centre < 0 else fmpq(0)), reach
        allowed = [x for x in _spaced(low, high, _PROBES + 1) if self._allows(question, name, x)]
        return (allowed[0], allowed[-1]) if len(allowed) > 3 else (centre / 2, 3 * centre / 2 or 1)

    def _allows(self, question: Question, name: str, value: Number) -> bool:
        with suppress(Undecidable, Undefined):
            scope = self.statement.scope({**self.base, name: value})
            return all(map(scope.satisfies, (*question.filters, *question.budgets)))
        return False


def _spaced(low: fmpq, high: fmpq, count: int) -> list[fmpq]:
    return [low + (high - low) * i / (count - 1) for i in range(count)]


def section(evidence: Evidence, axes: Sequence[str], at: Mapping[str, Any]) -> Section:
    """Through the counterexample or a typical point. A name that was set is freed for an axis."""
    old = evidence.statement
    settings = {key: value for key, value in old.settings.items() if key not in axes}
    statement = old if settings == old.settings else read_claim(old.text, old.given, settings)
    goal, scope = _anchor(evidence)
    question = questions(statement)[goal]
    formulas = {c: old.definitions.get(c) or parse_expression(c) for c in question.coordinates}
    try:
        base = {c: Interval.of(scope(formula)).low for c, formula in formulas.items()}
    except (LookupError, Undefined, Undecidable) as error:
        raise InputError(f"Cannot plot this claim: {error}. Leave {axes} free, not set.") from error
    base = {name: fmpq(1) if is_infinite(value) else value for name, value in base.items()}
    found = Section(statement, goal, base)
    moved = {found.coordinate(name): exact_value(value, name) for name, value in at.items()}
    return Section(statement, goal, base | moved)


def _anchor(evidence: Evidence) -> tuple[int, Any]:
    if scope := evidence.counterexample:
        for goal, question in enumerate(evidence.questions):
            with suppress(Undecidable):
                if question.larger and scope(question.smaller) > scope(question.larger):
                    return goal, scope
        return 0, scope
    witnessed = [f for f in evidence.findings if f.witnessed and not is_infinite(f.upper)]
    plain = [f for f in witnessed if below(f.upper) not in (0, 1)] or witnessed
    if plain:
        return plain[0].goal, plain[0].witnessed
    if evidence.example is None:
        raise InputError(
            "Nothing that meets the hypotheses was found, so there is nothing to plot."
        )
    return 0, evidence.example
