"""Meet several equations exactly, where an instance already meets them to within rounding.

Distances such as TV and E_gamma are piecewise linear in the inputs, and in the mechanism. So one
Newton step in exact arithmetic, in either of the two, lands on all of the equations at once.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from verify.arithmetic import Number
from verify.language.evaluate import Scope
from verify.language.syntax import Node
from verify.model.divergences import Vector
from verify.model.instance import Instance, is_matrix
from verify.solvers.search.precision import EXACT
from verify.solvers.search.space import Space, excess

_PROBE = fmpq(1, 10**30)
_MOVABLE = 1e-6  # a smaller mass is left alone
_MOST_MOVES = 40


class _Move(NamedTuple):
    """Mass for one letter, taken from another letter of the same distribution."""

    which: str
    row: int
    to: int
    source: int


def on_the_equations(space: Space, instance: Instance) -> Iterator[Scope]:
    equations = [relation for relation in space.relations if relation.op == "=="]
    kinds = space.free.distributions, space.free.mechanisms
    for names in kinds if equations and not space.statement.steps else ():
        moves = list(_moves(instance, names))[:_MOST_MOVES]
        if moved := moves and _newton_step(equations, instance, moves):
            yield Scope(moved.parameters, moved)


def _rows(instance: Instance, which: str) -> Sequence[Vector]:
    return instance[which] if is_matrix(instance[which]) else [instance[which]]


def _moves(instance: Instance, objects: Sequence[str]) -> Iterator[_Move]:
    for which in objects:
        for index, row in enumerate(_rows(instance, which)):
            source, *others = (letter for letter, mass in enumerate(row) if float(mass) > _MOVABLE)
            yield from (_Move(which, index, letter, source) for letter in others)


def _moved(instance: Instance, move: _Move, amount: Number) -> Instance:
    rows = [list(row) for row in _rows(instance, move.which)]
    is_mechanism = is_matrix(instance[move.which])
    counts = [1] * len(rows[0]) if is_mechanism else instance.multiplicities(move.which)
    rows[move.row][move.to] += amount / counts[move.to]
    rows[move.row][move.source] -= amount / counts[move.source]
    moved = tuple(map(tuple, rows))
    return instance.with_objects({move.which: moved if is_mechanism else moved[0]})


def _newton_step(equations: Sequence[Node], start: Instance, moves: list[_Move]) -> Instance | None:
    def errors(instance: Instance) -> list[Number]:
        return [excess(e, Scope(instance.parameters, instance), EXACT) for e in equations]

    before, probed = errors(start), [errors(_moved(start, move, _PROBE)) for move in moves]
    system = [[*((after[i] - x) / _PROBE for after in probed), -x] for i, x in enumerate(before)]
    reduced, rank = fmpq_mat(system).rref()
    for *slopes, amount in reduced.tolist()[:rank]:
        if not any(slopes):
            return None
        start = _moved(start, moves[slopes.index(1)], amount)
    return start
