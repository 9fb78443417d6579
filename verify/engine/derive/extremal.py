"""The mechanisms and inputs that attain a piece, with formulas for their entries.

A vertex's objective is its optimum as an identity. So wherever the vertex is feasible, the
instance that the reduction builds from it attains that piece.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from flint import fmpq

from verify.arithmetic import Number
from verify.checker.symbolic.cases import Branch, each_case, value_at
from verify.checker.symbolic.logic import Logic, all_of, negation
from verify.checker.symbolic.smt import Model
from verify.checker.symbolic.term import Term
from verify.checker.vertices import Vertex
from verify.engine.derive.piece import Extremal, Where
from verify.errors import Undefined
from verify.language.syntax import Node, apply
from verify.model.divergences import Matrix
from verify.model.instance import Instance, stages_of
from verify.reductions.cascade import CASCADE
from verify.reductions.hockey_stick import HOCKEY_STICK
from verify.reductions.program import Solution
from verify.reductions.question import Question
from verify.reductions.ratio import RATIO
from verify.results.algebra import Writer
from verify.results.cells import Cell
from verify.results.conditions import Describer
from verify.results.names import mechanism_name, without_numbers
from verify.solvers.witnesses import witnesses

_ON_SYMBOLS = (HOCKEY_STICK, RATIO, CASCADE)  # their witnesses need no numbers
_SECONDS = 10.0


class _AnyCount(Term):
    """The number of inputs, where it is free. The rows past the second are all the same."""

    def __int__(self) -> int:
        return 3

    def __gt__(self, other: Number) -> bool:
        return bool(Term.__gt__(self, other))


def extremals(inside: Describer, cells: Sequence[Cell]) -> list[Extremal]:
    """Instances that attain the cells' value, each on its part of the inside of a region."""
    question = cells[0].region.question
    if not question.is_exact or not any(t.reduction in _ON_SYMBOLS for t in question.targets):
        return []
    feasible = [(_feasible(inside.space, cell), cell) for cell in cells]
    everywhere = (x for x in feasible if inside.find(inside.interior(x[0]), negation(x[0])) is None)
    if whole := next(everywhere, None):
        return list(_extremal(inside, *whole, [()]))
    parts = inside.partition([condition for condition, _ in feasible], edges=False)
    return [
        found
        for (condition, cell), clauses in zip(feasible, parts, strict=True)
        if clauses
        for found in _extremal(inside, condition, cell, list(map(inside.relations, clauses)))
    ]


def _building(cell: Cell) -> Sequence[Vertex]:
    """The vertices that the witness is made from."""
    is_ratio = cell.region.question.targets[0].reduction is RATIO
    return cell.region.vertices[-1:] if is_ratio else cell.region.vertices


def _feasible(space: Branch, cell: Cell) -> Logic:
    optimal = [vertex.region for vertex in cell.region.vertices]
    conditions = [condition for condition in cell.conditions if condition not in optimal]
    for vertex in _building(cell):
        slacks = [-c.excess.at(vertex.values) for c in vertex.program.constraints]
        conditions += map(space.field.is_defined, vertex.values.values())
        conditions += [space.field.plain_sign(x, False) for x in (*vertex.values.values(), *slacks)]
    return all_of(conditions)


def _extremal(inside: Describer, feasible: Logic, cell: Cell, where: Where) -> Iterator[Extremal]:
    write = Writer(inside.field, inside.inner_point(feasible))
    question = cell.region.question

    def build(branch: Branch) -> Extremal | None:
        branch.field, branch.integers = inside.field, inside.space.integers
        branch.assumptions += [*inside.space.assumptions, inside.within, feasible]
        branch.assume(inside.interior(feasible))

        with suppress(Undefined):
            return written(question, _instance(branch, cell), branch, write, where)
        return None

    if found := next(each_case(build, _SECONDS), None):
        yield found


def written(
    question: Question, instance: Instance, branch: Branch, write: Writer, where: Where
) -> Extremal:
    """The objects of a symbolic instance that the statement mentions, as formulas."""

    def formula(x: Any) -> Node:
        is_list = isinstance(x, list | tuple)
        return apply("list", *map(formula, x)) if is_list else write(branch.element(x))

    mentions = question.statement.mentions
    inputs = {name: formula(x) for name, x in instance.distributions.items() if name in mentions}
    stages = [
        s for name, x in instance.mechanisms.items() if name in mentions for s in stages_of(x)
    ]
    names = [_name(branch, stage, write.point) for stage in stages]
    size = question.facts.inputs if instance.counts else None
    return Extremal(names, list(map(formula, stages)), inputs, size, where)


def _instance(branch: Branch, cell: Cell) -> Instance:
    question = cell.region.question
    target = question.targets[0]
    symbols: Mapping[str, Any] = cell.region.scope.values
    values = {key: Term.of(branch, term.content) for key, term in symbols.items()}
    if "inputs" in values:
        values["inputs"] = _AnyCount(branch, "leaf", (), values["inputs"].content)
    solutions = [
        Solution(
            Term.of(branch, v.optimum),
            {k: Term.of(branch, x) for k, x in v.values.items()},
            {},
            v.basis,
        )
        for v in _building(cell)
    ]
    scope = question.statement.scope(values)
    return next(witnesses(target, scope, solutions))


def _name(branch: Branch, rows: Matrix, near: Model) -> str | None:
    """The name without its numbers, at a point nudged so that no two entries agree by chance."""
    point = {index: value + fmpq(1, 100_003 + 1009 * index**3) for index, value in near.items()}
    numbers = [[value_at(branch.element(entry), point) for entry in row] for row in rows]
    found = mechanism_name(numbers)
    return found and without_numbers(found)
