"""The linear program over column shapes, for one input pair and one privacy class."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from flint import fmpq

from verify.arithmetic import INF, Number, is_infinite, maximum
from verify.language.syntax import Node
from verify.model.channels import dot
from verify.model.divergences import Matrix, Vector
from verify.privacy.cones.ray import Ray
from verify.reductions.input_pairs import Pair
from verify.reductions.program import Program, Solution
from verify.reductions.rays import ray_program
from verify.reductions.reduction import Maximise, Value
from verify.reductions.terms import letter_term

LEMMAS = {
    "column-shapes": "Splitting a column of K never lowers an f-divergence, and every column of a "
    "private mechanism splits into finitely many shapes with no loss of privacy. w(...) is the "
    "weight of a shape, and a is e^eps."
}
# One column's term of the objective.
Gain = Callable[[Pair, Vector], Number]


class Family(NamedTuple):
    """The mechanisms made of some rays, applied to one pair."""

    pair: Pair
    rays: Sequence[Ray]
    delta: Number  # the budget for the rays' excesses
    spare: Number  # any one ray with this weight, and the rest as one column, is private


@dataclass(frozen=True)
class ColumnProgram(Program):
    family: Family


def gain_of(target: Node, value: Value) -> Gain:
    term = letter_term(target, value)
    return lambda pair, column: term(dot(pair.p, column), dot(pair.q, column))


def program(family: Family, gains: Sequence[Number]) -> ColumnProgram:
    listed = ray_program(family.rays, gains, family.delta)
    return ColumnProgram(listed.objective, listed.constraints, listed.ceilings, family)


def largest_sum(families: Sequence[Family], gain: Gain, maximise: Maximise) -> Number:
    """The most that the columns can gain. One ray of infinite gain makes it infinite."""
    gains = [[gain(family.pair, ray.entries) for ray in family.rays] for family in families]
    if any(is_infinite(value) for values in gains for value in values):
        return INF
    return maximum(*(maximise(program(*both)) for both in zip(families, gains, strict=True)))


def mechanisms(solutions: Sequence[Solution]) -> Iterator[tuple[Pair, Matrix]]:
    """The pair and the mechanism of each solved column program, best first."""
    for solution in sorted(solutions, key=lambda solution: -solution.optimum):
        if isinstance(solution.program, ColumnProgram):
            pair, rays, *_ = solution.program.family
            weighted = [(solution.values.get(ray.name), ray.entries) for ray in rays]
            yield pair, matrix([[w * k for k in entries] for w, entries in weighted if w])


def matrix(columns: Sequence[Vector]) -> Matrix:
    """The mechanism with these columns. A single column is halved, to make two outputs."""
    columns = columns if len(columns) > 1 else [[k / 2 for k in columns[0]]] * 2
    return tuple(zip(*columns, strict=True))


def merged_outputs(pair: Pair, rows: Matrix) -> Matrix:
    """Merge the outputs of equal likelihood ratio, which changes no divergence."""
    groups: dict[Number, list[Vector]] = {}
    for column in zip(*rows, strict=True):
        p, q = dot(pair.p, column), dot(pair.q, column)
        groups.setdefault(p / (p + q) if p + q else fmpq(1, 2), []).append(column)
    ordered = (groups[share] for share in sorted(groups, reverse=True))
    return matrix([[sum(entries) for entries in zip(*group, strict=True)] for group in ordered])


def unbounded_mechanism(family: Family, gain: Gain) -> Matrix | None:
    """A mechanism whose first output has infinite gain, if a ray has."""
    for ray in family.rays:
        if is_infinite(gain(family.pair, ray.entries)):
            return tuple((family.spare * k, 1 - family.spare * k) for k in ray.entries)
    return None
