"""Ask z3 whether some conditions on normal forms imply another.

Each logarithm and exponential is an unknown. Of the pairs (x, e^x) that occur, z3 is told only that
e^x is positive, that it is ordered against 1 and against the others as x is, and on request that
1 + x <= e^x <= 1/(1 - x). A root has its defining equation, and a constant an enclosure.
Phi is symmetric and increasing from 0 to 1.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from verify.arithmetic import above, below
from verify.checker.calculus.elements import Element
from verify.checker.calculus.formulas import FUNCTIONS, POSITIVE, SignCondition
from verify.checker.calculus.normal_form import NormalForm, computed
from verify.checker.symbolic import smt
from verify.checker.symbolic.generators import GENERATORS, linear_form
from verify.checker.symbolic.logic import Logic, negation, numeral
from verify.checker.symbolic.normal import normal_axioms
from verify.checker.symbolic.signs import Signs
from verify.errors import Undecidable
from verify.language.evaluate import constant

_BITS = 64
_MAX_COMPARED = 6  # pairs, which are compared two by two
_MAX_EXPONENTIATED = 8  # the size of a coefficient in a sum of logarithms
_Query = tuple[list[Logic], list[int]]  # the conditions, and the generators that are whole


class AlgebraicGoal(NamedTuple):
    condition: SignCondition
    tangents: bool = False


def follows(goal: AlgebraicGoal, given: Sequence[SignCondition], integers: Collection[str]) -> bool:
    """False means only that no proof was found. Harder hypotheses are added if need be."""
    functions = _functions(goal.condition)
    simple = [condition for condition in given if _functions(condition) <= functions]
    attempts = [simple, given] if len(simple) < len(given) else [given]
    return any(_is_impossible(goal, conditions, integers) for conditions in attempts)


@lru_cache(maxsize=4096)
def _functions(condition: SignCondition) -> set[str]:
    return {node.text for node in condition.formula.walk() if node.op in FUNCTIONS}


def _is_impossible(
    goal: AlgebraicGoal, given: Sequence[SignCondition], integers: Collection[str]
) -> bool:
    with suppress(Undecidable):
        return smt.is_impossible(*_query(goal, tuple(given), frozenset(integers)), brief=True)
    return False


@lru_cache(maxsize=4096)
def _query(
    goal: AlgebraicGoal, given: Sequence[SignCondition], integers: Collection[str]
) -> _Query:
    def query(form: NormalForm) -> _Query:
        theory = _Theory(form)
        conditions = [*map(theory.logic, given), negation(theory.logic(goal.condition))]
        axioms = list(theory.axioms(goal.tangents))
        counts = [i for i, g in enumerate(form.generators) if g.formula.text in integers]
        return list(dict.fromkeys([*axioms, *conditions])), counts

    return computed(query)


class _Theory:
    def __init__(self, form: NormalForm) -> None:
        self.form, self.signs = form, Signs()
        self.sums_of_logs: list[tuple[Element, Element]] = []

    def logic(self, condition: SignCondition) -> Logic:
        x = self.form.of(condition.formula)
        if self._is_sum_of_logs(x):
            self.sums_of_logs.append((x, self.form.exp(x)))
        generators = enumerate(self.form.generators)
        self.signs.positive = {i for i, g in generators if g.formula.op in POSITIVE}
        if condition.op == "==":
            return negation(self.signs.nonzero(x))
        return self.signs.plain_sign(x, strict=condition.op == ">")

    def _is_sum_of_logs(self, x: Element) -> bool:
        coefficients = (linear_form(x) or ({}, 0))[0]
        kinds = [self.form.generators[i].formula.op for i in coefficients]
        is_small = all(c.q == 1 and abs(c) <= _MAX_EXPONENTIATED for c in coefficients.values())
        return is_small and len(kinds) > 1 and "log" in kinds and set(kinds) <= {"log", "name"}

    def axioms(self, tangents: bool) -> Iterator[Logic]:
        for i, (formula, argument, root) in enumerate(self.form.generators):
            if formula.op != "name":
                is_log = formula.op == "log"
                yield self.signs.plain_sign(argument, True) if is_log else f"(> x{i} 0.0)"
            if root:
                yield negation(self.signs.nonzero(GENERATORS[i] ** root[0] - root[1]))
            if not formula.names:
                low, high = (f(constant(formula), _BITS) for f in (below, above))
                yield f"(<= {numeral(low)} x{i} {numeral(high)})"
        yield from self._of_exp(self._pairs("exp", "log"), tangents)
        yield from normal_axioms(self.signs, self._pairs("Phi")[:_MAX_COMPARED])

    def _pairs(self, *ops: str) -> list[tuple[Element, Element]]:
        """Arguments and values, with a logarithm read backwards as an exponential."""
        return [
            (GENERATORS[i], argument) if formula.op == "log" else (argument, GENERATORS[i])
            for i, (formula, argument, root) in enumerate(self.form.generators)
            if formula.op in ops and not root
        ]

    def _of_exp(self, pairs: list[tuple[Element, Element]], tangents: bool) -> Iterator[Logic]:
        same_sign = self.signs.same_sign
        for x, u in pairs + self.sums_of_logs:
            yield same_sign(x, u - 1)
        for x, u in pairs if tangents else ():
            yield from (same_sign(d, x * x) for d in (u - 1 - x, 1 - u * (1 - x)))
        for (x, u), (y, v) in combinations(pairs[:_MAX_COMPARED], 2):
            yield same_sign(x - y, u - v)
