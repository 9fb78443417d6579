"""Split a proof into cases, by running it once for each way that its branches can go."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from verify.arithmetic import INF, Number, is_infinite
from verify.arithmetic.rational_function import RationalFunction
from verify.checker.symbolic import smt
from verify.checker.symbolic.field import Field, Meaning, value_at
from verify.checker.symbolic.logic import FALSE, TRUE, Logic, negation
from verify.checker.symbolic.term import Branching, Term, as_logic
from verify.deadline import Deadline, checkpoint
from verify.errors import Undecidable, Undefined
from verify.language.syntax import Node
from verify.language.vocabulary import QUANTITIES, natural_range
from verify.lazy import late

__all__ = ["Branch", "EmptyCase", "each_case", "value_at"]

_rule_out = late("verify.checker.symbolic.logarithms", "rule_out")
T = TypeVar("T")
_REFINEMENTS = 8


class EmptyCase(Exception):
    """No instance of the hypotheses falls under the case being followed."""


class _Diverged(Exception):
    """A queued case met another choice than the one that it was queued at."""


class Branch:
    """One case. Everything that it assumes is true of every instance that falls under it."""

    def __init__(self, path: list[Any], pending: list[list[Any]]) -> None:
        self.field = Field()
        self.assumptions: list[Logic] = []
        self.integers: set[int] = set()
        self._path, self._pending, self._depth = path, pending, 0
        self._reading = False

    def choose(self, options: Callable[[], Sequence[T]], about: str = "") -> T:
        """Follow the first of some exhaustive options, and queue the others.

        A queued case repeats the same steps up to this one, so the options are computed once.
        A failure to compute them is repeated too, as a caller may catch it and carry on.
        """
        place = options.__code__, about, len(self.assumptions)
        if self._depth == len(self._path):
            try:
                found: Sequence[Any] = options()
            except (Undecidable, ArithmeticError) as failure:
                found = [failure]
            if not found:
                raise EmptyCase
            self._pending += [[*self._path, (place, option)] for option in reversed(found[1:])]
            self._path.append((place, found[0]))
        if self._path[self._depth][0] != place:
            raise _Diverged
        chosen: T = self._path[self._depth][1]
        self._depth += 1
        if isinstance(chosen, Exception):
            raise chosen
        return chosen

    def decide(self, condition: Logic) -> bool:
        if condition in (TRUE, FALSE):
            return condition == TRUE
        outcomes = {True: condition, False: negation(condition)}
        if known := [truth for truth, text in outcomes.items() if text in self.assumptions]:
            return known[0]

        def possible() -> list[bool]:
            if self.excludes(condition):
                return [False]
            return [True] if self.excludes(outcomes[False]) else [True, False]

        outcome = self.choose(possible, condition)
        self.assumptions.append(outcomes[outcome])
        return outcome

    def assume(self, truth: Branching | bool | Logic) -> None:
        condition = truth if isinstance(truth, str) else as_logic(truth)
        if condition == FALSE:
            raise EmptyCase
        self.assumptions.append(condition)

    def knows(self, condition: Logic) -> bool:
        return condition == TRUE or condition in self.assumptions

    def need(self, condition: Logic) -> None:
        if self._reading:
            self.assume(condition)
        elif not self.decide(condition):
            raise Undefined("a reduction divides by 0")

    @contextmanager
    def reading_the_statement(self) -> Iterator[None]:
        """A statement speaks only of points where its own formulas are defined."""
        self._reading = True
        try:
            yield
        except Undefined as error:
            raise EmptyCase from error
        finally:
            self._reading = False

    def symbol(self, text: str, whole: bool = False) -> Term:
        index = self.field.index(Meaning("name", text))
        self.integers |= {index} if whole else set()
        return Term.of(self, self.field.generator(index))

    def unknown(self, formula: Node) -> Number:
        """Any value that a quantity can have, or that a formula in quantities can."""
        low, high = natural_range(formula) if formula.op in QUANTITIES else (-INF, INF)
        ends = [end for end in (low, high) if is_infinite(end)]
        if ends and (end := self.choose(lambda: [None, *ends], formula.text)) is not None:
            return end
        value = self.symbol(formula.text)
        if formula.op in QUANTITIES and QUANTITIES[formula.op].is_logarithm:
            value.exp()
        self.assume(value >= low)
        self.assume(value <= high)
        return value

    def element(self, value: Number) -> RationalFunction:
        """A finite number as one rational function."""
        if is_infinite(value):
            raise Undecidable("a program with an infinite entry")
        return Term.of(self, value).resolved()

    def find(self, *conditions: Logic, brief: bool = False) -> smt.Model | None:
        """A solution of the assumptions and these conditions. None proves that there is none."""
        return smt.satisfy(self._query(conditions), self.integers, brief)

    def excludes(self, *conditions: Logic) -> bool:
        """Whether it is proved that there is none.

        What is known of their own variables mostly shows it, and is the same in many cases.
        """
        own, query = smt.variables(*conditions), self._query(conditions)
        near = [condition for condition in query if smt.variables(condition) <= own]
        is_plain = len(near) < len(query) and smt.is_impossible(near, self.integers, brief=True)
        return is_plain or smt.is_impossible(query, self.integers)

    def _query(self, conditions: Sequence[Logic]) -> list[Logic]:
        query = [*self.field.axioms, *self.assumptions, *conditions]
        linked: set[int] = set()
        while new := (smt.variables(*query) & self.field.links.keys()) - linked:
            query += [link for index in sorted(new) for link in self.field.links[index]]
            linked |= new
        return list(dict.fromkeys(query))

    def search(self, *conditions: Logic) -> smt.Model | None:
        """The same, with a solution ruled out, a few times over, if its logarithms are wrong."""
        model = self.find(*conditions)
        for _ in range(_REFINEMENTS):
            if model is None or not _rule_out(self.field, model):
                break
            try:
                model = self.find(*conditions, brief=True)
            except Undecidable:
                break
        return model


def each_case(run: Callable[[Branch], T], seconds: float) -> Iterator[T]:
    """The result of `run` in every case that is not empty. `run` must be deterministic."""
    deadline = Deadline(seconds)
    pending: list[list[Any]] = [[]]
    while pending:
        with deadline:
            checkpoint()
            try:
                result = run(branch := Branch(pending.pop(), pending))
            except EmptyCase:
                continue
            except _Diverged:
                raise Undecidable("a case did not repeat the steps that led to it") from None
            except (ArithmeticError, LookupError, ValueError):
                if branch.excludes():  # its comparisons may have contradicted each other
                    continue
                raise
        yield result
