"""The linear program over column shapes, for one input pair and one privacy class."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from verify.arithmetic import INF, Number, is_infinite, maximum
from verify.language.syntax import Node
from verify.model.channels import dot
from verify.model.divergences import Vector
from verify.privacy.cones.ray import Ray
from verify.reductions.input_pairs import Pair
from verify.reductions.program import Program
from verify.reductions.rays import ray_program
from verify.reductions.reduction import Maximise, Value
from verify.reductions.terms import letter_term

LEMMAS = {
    "column-shapes": "Splitting a column of K never lowers an f-divergence, and every column of a "
    "private mechanism splits into finitely many shapes with no loss of privacy. w(...) is the "
    "weight of a shape, and a = e^eps."
}
# One column's term of the objective.
Gain = Callable[[Pair, Vector], Number]


class RayFamily(NamedTuple):
    """The mechanisms made of some rays, applied to one pair."""

    pair: Pair
    rays: Sequence[Ray]
    delta: Number  # the budget for the rays' excesses
    spare: Number  # any one ray with this weight, and the rest as one column, is private


@dataclass(frozen=True)
class ColumnProgram(Program):
    family: RayFamily


def gain_of(target: Node, value: Value) -> Gain:
    term = letter_term(target, value)
    return lambda pair, column: term(dot(pair.p, column), dot(pair.q, column))


def program(family: RayFamily, gains: Sequence[Number]) -> ColumnProgram:
    listed = ray_program(family.rays, gains, family.delta)
    return ColumnProgram(listed.objective, listed.constraints, listed.ceilings, family)


def programs(families: Sequence[RayFamily], gain: Gain) -> Sequence[ColumnProgram]:
    """One for each family, or none at all if a ray has infinite gain."""
    gains = [[gain(family.pair, ray.entries) for ray in family.rays] for family in families]
    if any(is_infinite(value) for values in gains for value in values):
        return ()
    return tuple(map(program, families, gains))


def largest_optimum(found: Sequence[ColumnProgram], maximise: Maximise) -> Number:
    return maximum(*map(maximise, found)) if found else INF


def largest_sum(families: Sequence[RayFamily], gain: Gain, maximise: Maximise) -> Number:
    """The most that the columns can gain. One ray of infinite gain makes it infinite."""
    return largest_optimum(programs(families, gain), maximise)
