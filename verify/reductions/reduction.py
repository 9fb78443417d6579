"""What a reduction is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from flint import fmpq

from verify.arithmetic import Number, Symbolic
from verify.language.syntax import Node, name
from verify.reductions.facts import Facts
from verify.reductions.program import Program

# The value of a formula in the coordinates. The checker's are exact or symbolic. A solver's are
# rationals rounded down, so that a witness stays inside the class: -value(-x) rounds x up.
Value: TypeAlias = Callable[[Node], Number]
# An upper bound on a program's optimum: from multipliers in the checker, by solving in a solver.
Maximise: TypeAlias = Callable[[Program], Number]
T = TypeVar("T")


def _never(target: Node, facts: Facts) -> bool:
    return False


def _no_lemmas(target: Node, facts: Facts) -> Mapping[str, str]:
    return {}


def is_symbolic(facts: Facts, value: Value) -> bool:
    """Whether the coordinates are symbols. It only chooses among bounds that are all valid."""
    levels = [quantity for quantity, bound in facts.upper if quantity == bound]
    coordinates = [*map(name, facts.parameters), *levels]
    return any(isinstance(value(coordinate), Symbolic) for coordinate in coordinates)


def reusing(build: Callable[[Node, Facts, Value], T]) -> Callable[[Node, Facts, Value], T]:
    """Build programs once, where a solver and then the checker give them the same rationals.

    `build` may depend on nothing but its arguments, and nobody may change its result.
    """
    last: tuple[Any, ...] = (None, None, (), None)

    def built(target: Node, facts: Facts, value: Value) -> T:
        nonlocal last
        old_target, old_facts, old_numbers, result = last
        pairs = ((x, value(node)) for node, x in old_numbers)
        is_same = old_facts is facts and old_target == target
        if is_same and all(type(y) is fmpq and x == y for x, y in pairs):
            return result
        numbers: list[tuple[Node, Number]] = []

        def noted(node: Node) -> Number:
            numbers.append((node, number := value(node)))
            return number

        result = build(target, facts, noted)
        if all(type(number) is fmpq for _, number in numbers):
            last = target, facts, numbers, result
        return result

    return built


@dataclass(frozen=True)
class Reduction:
    """Bounds a target from above, over everything that the facts allow.

    The target and the facts are in the roles of a view, and it never sees what the target will be
    compared with. `bound` rests on the `lemmas`. `solvers.witnesses` has the way back to instances.
    `is_exact` says that the bound is the worst case under the facts, and not only above it.
    """

    name: str
    lemmas: Mapping[str, str]
    applies: Callable[[Node, Facts], bool]
    bound: Callable[[Node, Facts, Value, Maximise], Number]
    is_exact: Callable[[Node, Facts], bool] = _never
    further_lemmas: Callable[[Node, Facts], Mapping[str, str]] = _no_lemmas  # for some facts only
    has_programs: bool = True  # if not, a solver has nothing to do for it
    caps_outputs: bool = False  # its bound for m outputs covers every smaller number

    def all_lemmas(self, target: Node, facts: Facts) -> dict[str, str]:
        return {**self.lemmas, **self.further_lemmas(target, facts)}
