"""From the weights of rays back to mechanisms."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from flint import fmpq

from verify.arithmetic import Number, is_infinite
from verify.model.channels import dot
from verify.model.divergences import Matrix, Vector
from verify.reductions.columns import ColumnProgram, Gain, RayFamily
from verify.reductions.input_pairs import Pair
from verify.reductions.program import Solution

_FIRST = itemgetter(0)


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

    def position(column: Vector) -> Number:
        p, q = dot(pair.p, column), dot(pair.q, column)
        return p / (p + q) if p + q else fmpq(1, 2)

    placed = sorted(((position(x), x) for x in zip(*rows, strict=True)), key=_FIRST, reverse=True)
    groups = ([column for _, column in group] for _, group in groupby(placed, _FIRST))
    return matrix([list(map(sum, zip(*group, strict=True))) for group in groups])


def unbounded_mechanism(family: RayFamily, gain: Gain) -> Matrix | None:
    """A mechanism whose first output has infinite gain, if a ray has."""
    for ray in family.rays:
        if is_infinite(gain(family.pair, ray.entries)):
            return tuple((family.spare * k, 1 - family.spare * k) for k in ray.entries)
    return None


def floored(pair: Pair, rows: Matrix, least: Sequence[Number]) -> Matrix:
    """Merge each output that is too light into a neighbour. They are in order of their ratios."""
    if not any(least):
        return rows
    kept = [list(column) for column in zip(*rows, strict=True)]

    def is_light(column: Vector) -> bool:
        return dot(pair.p, column) < least[0] or dot(pair.q, column) < least[1]

    while len(kept) > 1 and (light := [y for y, column in enumerate(kept) if is_light(column)]):
        y = min(light[0], len(kept) - 2) if 2 * light[0] < len(kept) else light[0] - 1
        kept[y : y + 2] = [[u + v for u, v in zip(kept[y], kept[y + 1], strict=True)]]
    return matrix(kept)
