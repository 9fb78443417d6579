"""What the search varies: a recipe from which an instance is built, in either arithmetic."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

from verify.arithmetic import maximum, total
from verify.model.channels import columns, mix
from verify.model.divergences import Matrix, Vector
from verify.model.instance import Instance, stages_of

Weights: TypeAlias = tuple[float, ...]
WHOLE: Weights = (1.0, 0.0)


class Key(NamedTuple):
    """Which weights: `owner` is a mechanism, a distribution, or the first of a group of those."""

    role: str
    owner: str
    stage: int = 0
    row: int = 0


class Free(NamedTuple):
    """The objects that the search chooses. Distributions on one alphabet form a group."""

    mechanisms: Sequence[str]
    groups: Sequence[Sequence[str]]

    @property
    def distributions(self) -> list[str]:
        return [name for group in self.groups for name in group]


@dataclass(frozen=True, eq=False)
class Sketch:
    """Parameters that will be clipped to their ranges, and weights that will be normalised.

    The distributions of a group are their `end`s drawn towards a `centre`, keeping the fraction
    `spread` of their distance. Each stage of a mechanism is its `row`s drawn towards an `anchor`,
    keeping the fraction `strength`, and may spend its delta on the rows of a `leak`. A limit, such
    as a pair of inputs that merge, is then one weight that tends to 0.
    """

    parameters: Mapping[str, float]
    weights: Mapping[Key, Weights]
    counts: tuple[int, ...] | None = None  # how many inputs each row stands for

    def with_weights(self, key: Key, weights: Sequence[float]) -> "Sketch":
        return replace(self, weights={**self.weights, key: tuple(weights)})

    def with_parameter(self, name: str, value: float) -> "Sketch":
        return replace(self, parameters={**self.parameters, name: value})

    def rows(self, role: str, owner: str, stage: int) -> list[Weights]:
        return [w for key, w in self.weights.items() if key[:3] == (role, owner, stage)]

    def stages(self, owner: str) -> int:
        return sum(key[:2] == ("anchor", owner) for key in self.weights)

    @property
    def height(self) -> int:
        """The most rows of a mechanism, or letters of a distribution."""
        heights = (len(w) if key.role == "end" else key.row + 1 for key, w in self.weights.items())
        return max(heights, default=0)

    @property
    def size(self) -> int:
        return sum(map(len, self.weights.values()))


def stage_weights(owner: str, stage: int, rows: Sequence[Weights]) -> dict[Key, Weights]:
    """A matrix as it is, anchored at its mean row."""
    found = {Key("row", owner, stage, index): row for index, row in enumerate(rows)}
    scaled = [[w / whole for w in row] for row, whole in zip(rows, map(sum, rows), strict=True)]
    mean = _floats(mean_row(scaled))
    return found | {Key("anchor", owner, stage): mean, Key("strength", owner, stage): WHOLE}


def sketch_of(instance: Instance, free: Free) -> Sketch:
    """The sketch that builds an instance again, as nearly as floats and the hypotheses allow."""
    weights: dict[Key, Weights] = {}
    for name in free.mechanisms:
        for stage, matrix in enumerate(stages_of(instance[name])):
            rows, strength = _extended(matrix, mean_row(matrix))
            weights |= stage_weights(name, stage, rows) | {Key("strength", name, stage): strength}
    for group in free.groups:
        masses = list(map(instance.masses, group))
        centre = masses[-1] if len(group) < 3 else mean_row(masses)
        ends, spread = _extended(masses, centre)
        weights |= {Key("end", name): end for name, end in zip(group, ends, strict=True)}
        weights |= {Key("centre", group[0]): _floats(centre), Key("spread", group[0]): spread}
    parameters = {name: float(value) for name, value in instance.parameters.items()}
    return Sketch(parameters, weights, tuple(instance.counts) if instance.counts else None)


def mean_row(matrix: Matrix) -> Vector:
    return tuple(total(column) / len(matrix) for column in columns(matrix))


def _extended(rows: Matrix, centre: Vector) -> tuple[list[Weights], Weights]:
    """The rows pushed away from a centre until an entry is 0, and the weight that undoes it."""
    pairs = (pair for row in rows for pair in zip(row, centre, strict=True))
    weight = maximum(0, *(1 - entry / middle for entry, middle in pairs if middle != 0))
    if weight == 0:
        return list(map(_floats, rows)), WHOLE
    return [_floats(mix(1 / weight, row, centre)) for row in rows], _floats((weight, 1 - weight))


def _floats(masses: Vector) -> Weights:
    return tuple(max(float(mass), 0.0) for mass in masses)
