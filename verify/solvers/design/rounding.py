"""Round a fractional knapsack solution to subsets of the inputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from verify.model.matrices.entries import Floats
from verify.solvers.design.budget import Budget
from verify.solvers.design.master import Columns, Master, Prices

_GROUPS = 48  # light inputs move together, which keeps the master small
_MOST_GROUPS = 512
_TRIED = 40  # inputs that may leave or join a set in one move
_CLOSE_ENOUGH = 1e-10
_PATIENCE = 8  # rounds in which the gap must narrow by a tenth


@dataclass(frozen=True)
class ColumnInformation:
    """The term of the mutual information for the ray that is high on a set of mass z."""

    b: float
    rise: float

    def __call__(self, z: Any) -> Any:
        z = np.clip(z, 0, 1)
        step = self.rise / (self.b + self.rise * z)
        fall = np.log1p(np.maximum(-step * z, 1e-16 - 1))
        return z * np.log1p(step * (1 - z)) + (1 - z) * self.b * fall

    def peak(self, price: float) -> float:
        """The mass at which the term rises at this price."""
        log_b = np.log1p(-self.rise) if self.rise < 0.5 else np.log(self.b)
        exponent = -(price + self.b * log_b) / self.rise - 1
        return float(np.expm1(min(exponent, 1)) / self.rise + 1)

    def best_rate(self, masses: Floats) -> float:
        return float((self(masses) / (self.b + self.rise * masses)).max())

    def columns(self, sets: Floats, p: Floats) -> Columns:
        return Columns(np.full(len(sets), self.b), sets, self(sets @ p))


def rounded_to_subsets(
    p: Floats,
    heavy: Sequence[int],
    light: Sequence[int],
    wanted: Columns,
    centre: Prices,
    term: ColumnInformation,
    budget: Budget,
) -> Floats:
    """A mechanism whose value is near `centre.total`, starting from the columns `wanted`."""
    rng, place = np.random.default_rng(budget.seed), np.zeros(len(p), dtype=int)
    cuts = rng.choice(np.arange(1, len(light)), _groups(len(light), term) - 1, replace=False)
    place[heavy] = range(len(heavy))
    place[light] = len(heavy) + np.searchsorted(np.sort(cuts), range(len(light)), side="right")
    masses = np.bincount(place, p).astype(float)
    centre = centre._replace(covering=np.bincount(place, centre.covering).astype(float))
    master = Master(len(masses), term.rise, centre.total)
    sets = np.vstack([_windows(shape, masses, rng) for shape in wanted.shapes])
    master.add(term.columns(_moved(sets, masses, centre, term, rng), masses))
    master.add(term.columns(np.vstack([sets, np.eye(len(masses))]), masses))
    gaps = [np.inf] * _PATIENCE
    while master.solve(budget) and budget.left:
        gaps.append(1 - master.value / centre.total)
        if not _CLOSE_ENOUGH < gaps[-1] < 0.9 * gaps[-1 - _PATIENCE]:
            break
        sets = np.tile(master.used.shapes, (2, 1))
        for weight in (0.5, 0.1):
            sets = _moved(sets, masses, centre.towards(master.prices, weight), term, rng)
            master.add_gaining(term.columns(sets, masses))
    return master.matrix[place]


def _groups(inputs: int, term: ColumnInformation) -> int:
    """Enough that a good set has several."""
    masses = np.geomspace(1e-4, 1, 100)
    good = masses[(term(masses) / (term.b + term.rise * masses)).argmax()]
    return int(min(inputs, max(_GROUPS, 8 / good), _MOST_GROUPS))


def _windows(shape: Floats, masses: Floats, rng: np.random.Generator) -> Floats:
    """A shape's heavy inputs, and for its divisible part a stretch of a circle of light ones."""
    light = rng.permutation(np.arange(len(shape) - 1, len(masses)))
    middles = (np.cumsum(masses[light]) - masses[light] / 2) / masses[light].sum()
    sets = np.zeros((len(light), len(masses)))
    sets[:, : len(shape) - 1] = shape[:-1]
    sets[:, light] = (middles - rng.random((len(light), 1))) % 1 < shape[-1]
    return sets


def _moved(
    sets: Floats, masses: Floats, prices: Prices, term: ColumnInformation, rng: np.random.Generator
) -> Floats:
    """Each set after the best change of one or two members, among some chosen at random."""
    rows, density = np.arange(len(sets))[:, None], sets.mean(axis=1, keepdims=True)
    keys = rng.random(sets.shape) * np.where(sets, density, 1 - density)
    tried = keys.argsort(axis=1)[:, :_TRIED]
    signs = 1 - 2 * sets[rows, tried]
    first, second = np.triu_indices(tried.shape[1])

    def change(vector: Floats) -> Floats:
        steps = signs * vector[tried]
        return steps[:, first] + steps[:, second] * (first != second)

    terms = term((sets @ masses)[:, None] + change(masses))
    best = (terms - change(prices.covering)).argmax(axis=1)
    flipped = tried[rows, np.column_stack([first[best], second[best]])]
    moved = sets.copy()
    moved[rows, flipped] = 1 - sets[rows, flipped]
    return moved
