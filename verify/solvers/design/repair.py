"""Turn a nearly private matrix into a nearby one that is exactly private.

Adding a constant to a column keeps the row sums equal, and enough of it puts the column in any
cone. With delta > 0, only as much of that repair is mixed in as brings the level down to delta.
A limit on another divergence is met by mixing in a constant mechanism.
Every class is convex and holds the constant mechanisms, so a repair keeps the other classes.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from flint import fmpq

from verify.arithmetic.binary import exactly
from verify.arithmetic.bisection import bisected
from verify.model.channels import columns, contraction, mix, row_pairs
from verify.model.divergences import Matrix, summed
from verify.model.known_inputs import contraction_along
from verify.privacy.cones.cone import Cone
from verify.privacy.cones.divergence import RowDivergence
from verify.privacy.cones.pairwise import PairwiseDp
from verify.reductions.design.privacy import Privacy
from verify.solvers.floats import floats

_GRID = 10**17
_ROOM = 1e-12
_HALVINGS = 36


def on_grid(values: Any) -> Matrix:
    """Floats as a stochastic matrix of decimals. Negative entries count as 0."""
    values = np.maximum(values, 0)
    units = np.rint(values / values.sum(axis=1, keepdims=True) * _GRID).astype(np.int64)
    units[np.arange(len(units)), units.argmax(axis=1)] += _GRID - units.sum(axis=1)
    entries = {unit: fmpq(unit, _GRID) for unit in np.unique(units).tolist()}
    return [tuple(map(entries.__getitem__, row)) for row in units.tolist()]


def as_rows(matrix: Any) -> Matrix:
    """A solver's matrix, which is rational already or an array of floats."""
    return on_grid(matrix) if isinstance(matrix, np.ndarray) else matrix


def repaired(matrix: Matrix, classes: Sequence[Privacy]) -> Matrix:
    for privacy in classes:
        if isinstance(privacy, Cone):
            matrix = _in_cone(matrix, privacy)
        elif isinstance(privacy, PairwiseDp):
            matrix = _paired(matrix, privacy)
        else:
            matrix = _blurred(matrix, privacy)
    return matrix


def is_within(rows: Matrix, privacy: RowDivergence) -> bool:
    """Whether rows of floats are in the class, with room for rounding."""
    limit = float(privacy.limit) - _ROOM * max(abs(float(privacy.limit)), 1)
    try:
        return all(summed(privacy.term, *pair) <= limit for pair in row_pairs(rows))
    except OverflowError:
        return False


def least_passing(passes: Callable[[float], bool]) -> fmpq:
    """By bisection of its logarithm: a number up to 1, which is taken to pass."""
    high = bisected(lambda x: not passes(math.exp(x)), -40.0, 0.0, _HALVINGS)[1]
    return _rounded_up([exactly(math.exp(high))])[0]


def _blurred(matrix: Matrix, privacy: RowDivergence) -> Matrix:
    """Mixed with as little as will do of the mean row."""
    mean = on_grid((values := floats(matrix)).mean(axis=0, keepdims=True))[0]
    if is_within(values.tolist(), privacy):
        return matrix
    step = floats(mean) - values
    weight = least_passing(lambda part: is_within((values + part * step).tolist(), privacy))
    return [mix(weight, mean, row) for row in matrix]


def _in_cone(matrix: Matrix, cone: Cone) -> Matrix:
    return _lifted(matrix, cone.b, [cone.b * max(s) - cone.floor(s) for s in columns(matrix)])


def _paired(matrix: Matrix, pairs: PairwiseDp) -> Matrix:
    if pairs.edges is None:
        level = contraction(pairs.a, matrix)
    else:
        level = contraction_along(pairs.a, matrix, pairs.edges)
    if level <= pairs.delta:
        return matrix
    pure = _in_cone(matrix, pairs.pure) if pairs.edges is None else _along_edges(matrix, pairs)
    weight = min(_rounded_up([1 - pairs.delta / level])[0], 1)
    return [mix(weight, *rows) for rows in zip(pure, matrix, strict=True)]


def _along_edges(matrix: Matrix, pairs: PairwiseDp) -> Matrix:
    b, ordered = 1 / pairs.a, list(pairs.ordered())
    return _lifted(matrix, b, [max(b * s[x] - s[z] for x, z in ordered) for s in columns(matrix)])


def _lifted(matrix: Matrix, b: fmpq, shortfalls: Sequence[fmpq]) -> Matrix:
    """Adding t to a column lowers its shortfall by (1 - b) t."""
    if max(shortfalls) <= 0:
        return matrix
    if b == 1:
        return [tuple(sum(s) / len(s) for s in columns(matrix))] * len(matrix)
    lifts = _rounded_up([max(shortfall, fmpq(0)) / (1 - b) for shortfall in shortfalls])
    scale = 1 / (1 + sum(lifts))
    return [
        tuple((x + t) * scale if x or t else x for x, t in zip(row, lifts, strict=True))
        for row in matrix
    ]


def _rounded_up(values: Sequence[fmpq]) -> list[fmpq]:
    """To the grid, or to a finer one that the largest of them shows on."""
    largest = max(values)
    grid = max(_GRID, 10 ** (3 * (largest.q.bit_length() - largest.p.bit_length()) // 10 + 4))
    return [fmpq((value * grid).ceil(), grid) for value in values]
