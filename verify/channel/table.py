"""A stochastic matrix, with the cells that it was read from."""

from collections.abc import Sequence
from copy import copy

from verify.channel.grid import Grid
from verify.errors import InputError
from verify.model.matrices.entries import MAX_ROUNDING, ULP, Entries


class Table(Entries):
    """Without `weights` the cells are floats, whose rows become integers only when asked for."""

    def __init__(
        self,
        grid: Grid,
        weights: Sequence[Sequence[int]] | None = None,
        *,
        error: float = ULP,
        rounding: float = 0.0,
        notes: Sequence[str] = (),
    ) -> None:
        super().__init__(grid.cells if weights is None else weights, error, rounding)
        self.grid, self.notes = grid, tuple(notes)

    def _integers(self, i: int) -> Sequence[int]:
        return self.grid.integers(i)[0] if self.from_floats else self.cells[i]

    def with_rounding(self, rounding: float) -> "Table":
        if not 0 <= rounding <= MAX_ROUNDING:
            raise InputError(f"rounding = {rounding} must lie in [0, {MAX_ROUNDING}]. Change it.")
        table = copy(self)
        table.rounding = max(self.rounding, float(rounding))
        return table
