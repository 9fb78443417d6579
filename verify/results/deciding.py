"""Which programs decided a bound. One that can be left out, with the same result, is not shown."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from verify.arithmetic import INF, Number
from verify.checker.points import Dual, Finding, examine
from verify.checker.regions import Region
from verify.checker.symbolic.cases import EmptyCase
from verify.checker.symbolic.logic import all_of, negation
from verify.checker.symbolic.term import Term
from verify.errors import Rejected, Undecidable, Undefined
from verify.reductions.program import Program
from verify.reductions.question import Target

T = TypeVar("T")
_MOST_PROGRAMS = 8
_FAILURES = (Rejected, Undecidable, Undefined, ArithmeticError, EmptyCase, StopIteration)


def _needed(duals: list[Dual], is_same_without: Callable[[set[int]], bool]) -> list[Dual]:
    idle: set[int] = set()
    for index in range(len(duals) if len(duals) <= _MOST_PROGRAMS else 0):
        with suppress(*_FAILURES):
            idle |= {index} if is_same_without(idle | {index}) else set()
    return [dual for index, dual in enumerate(duals) if index not in idle]


def at_a_point(finding: Finding) -> list[Dual]:
    def is_same_without(idle: set[int]) -> bool:
        dropped = [finding.duals[index].multipliers for index in idle]
        kept = {
            target: [{} if any(table is other for other in dropped) else table for table in tables]
            for target, tables in finding.offered.multipliers.items()
        }
        other = examine(finding.question, replace(finding.offered, multipliers=kept), None)
        return repr((other.upper, other.bound)) == repr((finding.upper, finding.bound))

    return _needed(list(finding.duals), is_same_without) if finding.duals[1:] else [*finding.duals]


def throughout(region: Region, find: Callable[[], T]) -> T | None:
    """What `find` gives, unless it fails or splits the region."""
    branch, count = region.branch, len(region.branch.assumptions)
    with suppress(*_FAILURES):
        try:
            found, new = find(), branch.assumptions[count:]
        finally:
            del branch.assumptions[count:]
        return found if not new or branch.find(negation(all_of(new))) is None else None
    return None


def in_a_region(region: Region) -> list[Dual]:
    def is_same_without(idle: set[int]) -> bool:
        optima: Iterator[Number] = (
            INF if index in idle else Term.of(region.branch, vertex.optimum)
            for index, vertex in enumerate(region.vertices)
        )

        def maximise(program: Program) -> Number:
            return next(optima)

        def is_same(target: Target) -> bool:
            bound = target.bound(region.scope, maximise)
            return bool((-bound if target.negated else bound) == region.bounds[target.formula.text])

        targets = [target for target in region.question.targets if target.reduction]
        return bool(throughout(region, lambda: all(map(is_same, targets))))

    duals = [Dual(v.program, v.multipliers, v.optimum) for v in region.vertices]
    return _needed(duals, is_same_without)
