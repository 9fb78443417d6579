"""What the search varies: a recipe from which an instance is built, in either arithmetic."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from verify.arithmetic import maximum, total
from verify.model.channels import columns, mix
from verify.model.divergences import Matrix, Vector
from verify.model.instance import Instance

Weights: TypeAlias = tuple[float, ...]
Key: TypeAlias = tuple[str, int, int]  # a role, a stage of the cascade and a row

P: Key = ("P", 0, 0)
Q: Key = ("Q", 0, 0)
CENTRE: Key = ("centre", 0, 0)
SPREAD: Key = ("spread", 0, 0)
WHOLE: Weights = (1.0, 0.0)


@dataclass(frozen=True, eq=False)
class Sketch:
    """Parameters that will be clipped to their ranges, and weights that will be normalised.

    The inputs are `P` and `Q` drawn towards a `centre`, keeping the share `spread` of their
    distance. Each stage of the mechanism is its `row`s drawn towards an `anchor`, keeping the
    share `strength`, and may spend its delta on the rows of a `leak`. A limit, such as a pair
    of inputs that merge, is then one weight that tends to 0.
    """

    parameters: Mapping[str, float]
    weights: Mapping[Key, Weights]
    counts: tuple[int, ...]  # how many inputs each row stands for

    def with_weights(self, key: Key, weights: Sequence[float]) -> "Sketch":
        return replace(self, weights={**self.weights, key: tuple(weights)})

    def with_parameter(self, name: str, value: float) -> "Sketch":
        return replace(self, parameters={**self.parameters, name: value})

    def rows(self, role: str, stage: int) -> list[Weights]:
        return [w for key, w in self.weights.items() if key[0] == role and key[1] == stage]

    @property
    def size(self) -> int:
        return sum(map(len, self.weights.values()))

    @property
    def stages(self) -> int:
        return sum(key[0] == "anchor" for key in self.weights)


def stage_weights(stage: int, rows: Sequence[Weights]) -> dict[Key, Weights]:
    """A matrix as it is, anchored at its mean row."""
    found = {("row", stage, index): row for index, row in enumerate(rows)}
    scaled = [[w / whole for w in row] for row, whole in zip(rows, map(sum, rows), strict=True)]
    mean = _floats(mean_row(scaled))
    return found | {("anchor", stage, 0): mean, ("strength", stage, 0): WHOLE}


def sketch_of(instance: Instance, free: frozenset[str]) -> Sketch:
    """The sketch that builds an instance again, as nearly as floats and the hypotheses allow."""
    weights: dict[Key, Weights] = {}
    matrices = (instance.stages or [instance.require("K")]) if "K" in free else ()
    for stage, matrix in enumerate(matrices):
        rows, weights_of_share = _extended(matrix, mean_row(matrix))
        weights |= stage_weights(stage, rows) | {("strength", stage, 0): weights_of_share}
    if pair := {key: instance.masses(key[0]) for key in (P, Q) if key[0] in free}:
        centre = pair.get(Q) or pair[P]
        ends, spread = _extended(list(pair.values()), centre)
        weights |= dict(zip(pair, ends, strict=True)) | {CENTRE: _floats(centre), SPREAD: spread}
    parameters = {name: float(value) for name, value in instance.parameters.items()}
    return Sketch(parameters, weights, tuple(instance.multiplicities))


def mean_row(matrix: Matrix) -> Vector:
    return tuple(total(column) / len(matrix) for column in columns(matrix))


def _extended(rows: Matrix, centre: Vector) -> tuple[list[Weights], Weights]:
    """The rows pushed away from a centre until an entry is 0, and the share that undoes it."""
    pairs = (pair for row in rows for pair in zip(row, centre, strict=True))
    share = maximum(0, *(1 - entry / middle for entry, middle in pairs if middle != 0))
    if share == 0:
        return list(map(_floats, rows)), WHOLE
    return [_floats(mix(1 / share, row, centre)) for row in rows], _floats((share, 1 - share))


def _floats(masses: Vector) -> Weights:
    return tuple(max(float(mass), 0.0) for mass in masses)
