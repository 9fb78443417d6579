"""What a reduction is."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from flint import fmpq

from verify.arithmetic import Number, Symbolic, minimum
from verify.language.syntax import Node, name
from verify.model.instance import Instance
from verify.reductions.facts import Facts
from verify.reductions.program import Program, Solution

# The value of a formula in the coordinates. The checker's are exact or symbolic. A solver's are
# rationals rounded down, so that a witness stays inside the class: -value(-x) rounds x up.
Value: TypeAlias = Callable[[Node], Number]
# An upper bound on a program's optimum: from multipliers in the checker, by solving in a solver.
Maximise: TypeAlias = Callable[[Program], Number]


def _never(target: Node, facts: Facts) -> bool:
    return False


def _no_lemmas(target: Node, facts: Facts) -> Mapping[str, str]:
    return {}


def is_symbolic(facts: Facts, value: Value) -> bool:
    """Whether the coordinates are symbols. It only chooses among bounds that are all valid."""
    levels = [quantity for quantity, bound in facts.upper if quantity == bound]
    coordinates = [*map(name, facts.statement.parameters), *levels]
    return any(isinstance(value(coordinate), Symbolic) for coordinate in coordinates)


def at_most_one(number: Number) -> Number:
    """min(number, 1). On symbols, one case split is cheaper than a minimum in every formula."""
    splits = isinstance(number, Symbolic)
    return (number if number <= 1 else fmpq(1)) if splits else minimum(number, 1)


@dataclass(frozen=True)
class Reduction:
    """Bounds a target from above, over everything that the facts allow.

    It never sees what the target will be compared with. `bound` is trusted, and rests on the
    `lemmas`. `witnesses` is not: it maps the solutions of the programs back to candidates.
    `is_exact` says that the bound is the worst case under the facts, and not only above it.
    """

    name: str
    lemmas: Mapping[str, str]
    applies: Callable[[Node, Facts], bool]
    bound: Callable[[Node, Facts, Value, Maximise], Number]
    witnesses: Callable[[Node, Facts, Value, Sequence[Solution]], Iterator[Instance]]
    is_exact: Callable[[Node, Facts], bool] = _never
    further_lemmas: Callable[[Node, Facts], Mapping[str, str]] = _no_lemmas  # for some facts only
