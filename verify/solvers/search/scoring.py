"""How good a sketch is, and the count of the work spent on finding that out."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from flint import fmpq

from verify.arithmetic import Number, is_infinite
from verify.deadline import Deadline
from verify.errors import Undecidable
from verify.language.evaluate import Scope
from verify.language.syntax import ZERO, Node
from verify.solvers.search.building import build
from verify.solvers.search.precision import Precision
from verify.solvers.search.products import combined_quantities, work_on
from verify.solvers.search.sketch import Sketch
from verify.solvers.search.space import Space, excess

# A float overflows, or a formula is undefined.
FAILURES = (ArithmeticError, Undecidable, ValueError)
HUGE = 1e100
_LEAST_VIOLATION = 1e-200
_WORK_ON_PRODUCTS = 100


class Score(NamedTuple):
    """Larger is better: first meet the hypotheses, and then raise the value."""

    fit: float  # 0 if the hypotheses hold, and otherwise negative
    value: Number  # the objective, or the claim's excess relative to its terms


WORST = Score(-math.inf, -math.inf)


class Scored(NamedTuple):
    score: Score
    sketch: Sketch
    scope: Scope | None


class Scorer:
    """Work is counted in units of about one float evaluation of a small instance."""

    def __init__(self, space: Space, finite: bool = False) -> None:
        self.space, self.finite = space, finite
        self.work, self.evaluations, self.too_large = 0.0, 0, 0
        self.allowance, self.deadline = 0.0, Deadline(math.inf)
        question = space.question
        self.terms = [
            t for side in (question.smaller, question.larger or ZERO) for t in _terms(side)
        ]
        self._fixed = sum(fixed.text.count(",") + 1 for fixed in space.statement.objects.values())
        self._fixed_rows = max([0, *(len(x.args) for x in space.statement.objects.values())])
        self._combined = combined_quantities(space.statement)
        # A measure between rows visits every pair, and a dozen times to draw a mechanism in.
        drawn_in = sum(g is None for found in space.classes.values() for g in found.values())
        self._row_work = (
            4 * drawn_in + sum(q.op == "between_rows" for q in space.statement.quantities) / 3
        )

    def allow(self, work: float, seconds: float) -> None:
        """The backstop is in processor time, so that a busy machine finds the same."""
        self.allowance, self.deadline = self.work + work, Deadline(seconds)

    @property
    def is_spent(self) -> bool:
        return self.work >= self.allowance or self.deadline.has_passed

    def charge(self, sketch: Sketch, precision: Precision) -> None:
        entries = self._fixed + sketch.size
        rows = max(self._fixed_rows, sketch.height)
        cost = precision.cost * (1 + len(self.space.closeness) / 2 + rows * self._row_work)
        self.work += cost * max(1, entries / 30) * max(1, rows / 6)
        self.evaluations += 1

    def __call__(self, sketch: Sketch, precision: Precision) -> Scored:
        self.charge(sketch, precision)
        with suppress(*FAILURES):
            scope = build(self.space, sketch, precision)
            if (work := sum(work_on(q, scope) for q in self._combined)) <= _WORK_ON_PRODUCTS:
                self.work += work * precision.cost
                return self.judged(sketch, scope, precision)
            self.too_large += 1
        return Scored(WORST, sketch, None)

    def judged(self, sketch: Sketch, scope: Scope, precision: Precision) -> Scored:
        fit = -sum(_violation(r, scope, precision) for r in self.space.open_relations)
        value = self.value(scope, precision)
        is_nan = fit != fit or value != value
        return Scored(WORST if is_nan else Score(fit, value), sketch, scope)

    def value(self, scope: Scope, precision: Precision) -> Number:
        """For a claim this is in [-1, 1], and keeps its digits next to 0, where it matters."""
        question = self.space.question
        smaller = precision.near(scope(question.smaller))
        if question.larger is None:
            return _within_floats(smaller, precision)
        larger = precision.near(scope(question.larger))
        if is_infinite(smaller) or is_infinite(larger):
            breaks = smaller >= larger if question.strict else smaller > larger
            return 1.0 if breaks and not self.finite else -1.0
        sizes = [precision.near(scope(term)) for term in self.terms]
        scale = sum(abs(size) for size in sizes if not is_infinite(size)) + (len(sizes) < 2)
        noise = -precision.noise if question.strict else precision.noise
        return float((smaller - larger - noise) / (scale + precision.noise))


def _within_floats(value: Number, precision: Precision) -> Number:
    """Infinity ranks above every finite value, and all beyond HUGE rank alike."""
    huge = precision.number(HUGE)
    if is_infinite(value):
        return 2 * huge if value > 0 else -2 * huge
    return max(min(value, huge), -huge) if value == value else value


def _terms(side: Node) -> Iterator[Node]:
    if side.op in ("+", "-", "neg"):
        yield from (term for arg in side.args for term in _terms(arg))
    elif side != ZERO:
        yield side


def _violation(relation: Node, scope: Scope, precision: Precision) -> float:
    amount = excess(relation, scope, precision)
    if is_infinite(amount):
        return float(amount > 0 or relation.op == "==")
    if relation.op in ("<", ">") and amount >= 0:
        return float(min(amount, 1)) + _LEAST_VIOLATION
    amount = abs(amount) if relation.op == "==" else amount
    noise = precision.noise if isinstance(amount, fmpq) else precision.slack
    return float(amount / (1 + amount)) if amount > noise else 0.0
