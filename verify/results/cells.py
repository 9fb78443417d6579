"""The cases of a proof by regions, side by side in one field, so that they can be compared."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from verify.arithmetic import Number
from verify.checker.regions import Bases, Region, bounded, symbolic_scope
from verify.checker.symbolic.cases import Branch, each_case
from verify.checker.symbolic.logic import Logic, all_of, any_of
from verify.reductions.question import Question


@dataclass(frozen=True)
class Cell:
    region: Region
    domain: Logic  # what the hypotheses say
    conditions: Sequence[Logic]  # and what sets this case apart
    value: Number

    @property
    def condition(self) -> Logic:
        return all_of(self.conditions)


def grouped(cells: Sequence[Cell], key: Callable[[Cell], str]) -> list[list[Cell]]:
    groups: dict[str, list[Cell]] = {}
    for cell in cells:
        groups.setdefault(key(cell), []).append(cell)
    return list(groups.values())


def survey(
    question: Question, bases: Bases, seconds: float, value: Callable[[Region], Any]
) -> tuple[Branch, list[Cell]]:
    """A case that stands for the whole domain, and the cells that cover it."""
    space = Branch([], [])

    def follow(branch: Branch) -> Cell:
        branch.field, branch.integers = space.field, space.integers
        scope = symbolic_scope(question, branch)
        domain = list(branch.assumptions)
        region = bounded(question, branch, scope, bases)
        found = value(region)
        return Cell(region, all_of(domain), branch.assumptions[len(domain) :], found)

    cells = list(each_case(follow, seconds))
    space.assumptions.append(any_of(cell.domain for cell in cells))
    return space, cells
