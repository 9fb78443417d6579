"""Check that every row of a grid is a distribution, and allow for the digits it was given with."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from typing import Any

import numpy as np

from verify.channel.digits import as_single, digits_explain, was_rounded
from verify.channel.grid import Grid
from verify.channel.numerals import is_long, not_finite
from verify.channel.table import Table
from verify.errors import InputError
from verify.model.matrices.entries import SMALL, ULP, Floats

ROUNDING = 1e-14  # of a float or a long decimal: 15 digits, or a few dozen float operations
_ROWS_TRIED = 8
MOST_MISSED = 0.0201  # a row further from 1 is a mistake, however few digits it has


def stochastic(grid: Grid) -> Table:
    if isinstance(grid.cells, np.ndarray):
        return _from_floats(grid)
    if grid.shape[0] * grid.shape[1] > SMALL and _are_floats(grid.cells):
        return _from_floats(replace(grid, cells=np.array(grid.cells)))
    rows = [grid.integers(i) for i in range(grid.shape[0])]
    for i, (weights, _) in enumerate(rows):
        if min(weights) < 0:
            raise _negative(grid, i, weights.index(min(weights)))
    rounding = _rounding_of(grid.cells)
    misses = {
        i: Fraction(sum(w) - scale, scale) for i, (w, scale) in enumerate(rows) if sum(w) != scale
    }
    rounding = max(rounding, _single_rounding(grid, misses))
    notes = _explained(grid, misses, rounding)
    kept = replace(grid, cells=tuple(map(tuple, grid.cells)))
    return Table(kept, [weights for weights, _ in rows], rounding=rounding, notes=notes)


def _are_floats(cells: Sequence[Sequence[Any]]) -> bool:
    return all(set(map(type, row)) <= {float, np.float64} for row in cells)


def _from_floats(grid: Grid) -> Table:
    """The float sum of m entries is within m ULP / 2 of the sum of the decimals that they show."""
    values = np.array(grid.cells, dtype=float, order="C")
    values.flags.writeable = False
    with np.errstate(all="ignore"):
        misses = values @ np.ones(grid.shape[1]) - 1
    if not values.min() >= 0 or not np.isfinite(misses).all():
        _refuse_entries(grid, values)
    rounding = 0.0 if grid.short else _float_rounding(grid.cells.dtype)
    missed = {int(i): misses[i] for i in np.flatnonzero(misses)}
    rounding = max(rounding, _single_rounding(grid, missed))
    notes = _explained(grid, missed, rounding or ROUNDING)
    worst = float(np.abs(misses).max())
    if worst > ROUNDING + grid.shape[1] * ULP and values.size > SMALL:
        return _rescaled(replace(grid, cells=values), misses + 1, rounding, notes)
    error = ULP if values.size <= SMALL else 1.01 * worst + (grid.shape[1] / 2 + 2) * ULP
    return Table(replace(grid, cells=values), error=error, rounding=rounding, notes=notes)


def _rescaled(grid: Grid, sums: Floats, rounding: float, notes: Sequence[str]) -> Table:
    table = Table(grid, error=(grid.shape[1] / 2 + 3) * ULP, rounding=rounding, notes=notes)
    table.floats = grid.cells / sums[:, None]
    return table


def _refuse_entries(grid: Grid, values: Floats) -> None:
    for i, j in np.argwhere(~np.isfinite(values))[:1]:
        raise grid.bad_entry(i, j, not_finite(values[i, j]))
    for i, j in np.argwhere(values < 0)[:1]:
        raise _negative(grid, i, j)


def _negative(grid: Grid, i: int, j: int) -> InputError:
    complaint = f"is {grid.cells[i][j]!s:.40}, and a probability cannot be negative. Correct it."
    return grid.bad_entry(i, j, complaint)


def _float_rounding(kind: Any) -> float:
    return max(ROUNDING, 4 * float(np.finfo(kind).eps))


def _rounding_of(cells: Sequence[Sequence[Any]]) -> float:
    kinds = set(map(type, chain.from_iterable(cells)))
    if floats := [kind for kind in kinds if issubclass(kind, float | np.floating)]:
        return max(_float_rounding(k if issubclass(k, np.floating) else float) for k in floats)
    printed = any(issubclass(kind, str | Decimal) for kind in kinds)
    return ROUNDING if printed and any(map(is_long, chain.from_iterable(cells))) else 0.0


def _single_rounding(grid: Grid, misses: dict[int, Any]) -> float:
    """The rounding of float32, if the rows miss 1 as float32 numbers that were printed would."""
    single = _float_rounding(np.float32)
    worst = sorted(misses, key=lambda i: abs(misses[i]), reverse=True)[:_ROWS_TRIED]
    for i in worst:
        miss, row = abs(misses[i]), grid.cells[i]
        if not _noise(grid, ROUNDING) < miss <= _noise(grid, single):
            break
        if as_single(row) is not None and not digits_explain(row, float(miss)):
            return single
    return 0.0


def _noise(grid: Grid, rounding: float) -> float:
    return rounding * (1 + grid.shape[1] / 32)


def _explained(grid: Grid, misses: dict[int, Any], rounding: float) -> list[str]:
    """A note on the rows that miss 1, if rounding or their printed digits explain them all."""
    noise = _noise(grid, rounding)
    beyond = {i: miss for i, miss in misses.items() if abs(miss) > min(noise, MOST_MISSED)}
    for i, miss in beyond.items():
        if abs(miss) > MOST_MISSED or not was_rounded(grid.cells[i], abs(float(miss))):
            raise _not_stochastic(grid, i, miss)
    if not misses or (grid.short and not beyond):
        return []
    rows = "1 row misses" if len(misses) == 1 else f"{len(misses)} rows miss"
    return [
        f"{rows} a sum of 1 by up to {float(max(map(abs, misses.values()))):.1e}, which "
        f"{'the printed digits explain' if beyond else 'rounding explains'}: rescaled to sum to 1."
    ]


def _not_stochastic(grid: Grid, i: int, miss: Any) -> InputError:
    off = f"{'over' if miss > 0 else 'short'} by {float(abs(miss)):.2g}" if miss < 1e15 else ""
    total = f"sums to {float(1 + miss):.12g}, {off}" if off else "sums to far more than 1"
    if off and _columns_sum_to_one(grid):
        return InputError(
            f"The matrix looks transposed: its columns sum to 1, but {grid.row_name(i)} {total}. "
            "Transpose it, so that there is one row for each input."
        )
    has_totals = abs(miss - 1) < MOST_MISSED
    fix = (
        "Drop the column of totals if there is one, or else correct the row"
        if has_totals
        else "Correct the row, or divide it by its sum"
    )
    return InputError(f"Probabilities must sum to 1, but {grid.row_name(i)} {total}. {fix}.")


def _columns_sum_to_one(grid: Grid) -> bool:
    values = grid.cells
    if not isinstance(values, np.ndarray):
        rows = map(grid.integers, range(grid.shape[0]))
        values = np.array([[min(w, 2 * scale) / scale for w in row] for row, scale in rows])
    return len(values) > 1 and bool(np.allclose(values.sum(axis=0), 1, rtol=0, atol=MOST_MISSED))
