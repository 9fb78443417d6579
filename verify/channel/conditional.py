"""A mechanism as a conditional distribution: its labels, its rows, and draws from them."""

from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import DTypeLike, NDArray

from verify.channel.composite import Structure, Whole
from verify.channel.drawing import draw_columns, draw_from_row, generator_of
from verify.channel.labels import Labels, Positions
from verify.channel.outputs import MOST_LISTED, Outputs, listed
from verify.channel.table import Table
from verify.channel.written_out import count_text, written_out
from verify.errors import InputError
from verify.model.matrices.entries import SMALL, Indices
from verify.results.displayed import Displayed
from verify.results.numbers import to_python

_LISTED_OUTPUTS = 1 << 16
_BATCH = 1 << 14  # outputs of a composite whose coordinates are held at once


class Conditional(Displayed):
    inputs: Labels
    structure: Structure

    @cached_property
    def _known(self) -> dict[Any, Any]:
        """What was worked out from the structure. Copies share it."""
        return {}

    @property
    def table(self) -> Table:
        """The whole matrix. A composite is written out when this is first read."""
        if isinstance(self.structure, Whole):
            return self.structure.table
        if "table" not in self._known:
            self._known["table"] = written_out(self.structure, np.arange(len(self)))
        return self._known["table"]

    @cached_property
    def labels(self) -> Labels:
        """Of the table's columns."""
        return (
            self.structure.outputs if isinstance(self.structure, Whole) else listed(self.structure)
        )

    @property
    def outputs(self) -> Sequence[Hashable]:
        is_listed = isinstance(self.structure, Whole) or self.shape[1] <= _LISTED_OUTPUTS
        return self.labels if is_listed else Outputs(self.structure)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.inputs), self.structure.size

    @property
    def is_listed(self) -> bool:
        """False for a composite so large that it is written out only on request."""
        return isinstance(self.structure, Whole) or len(self) * self.shape[1] <= MOST_LISTED

    @property
    def is_exact(self) -> bool:
        """False if the entries are floats or long decimals, which carry rounding."""
        return not self.structure.rounding

    @property
    def notes(self) -> tuple[str, ...]:
        return self.structure.table.notes if isinstance(self.structure, Whole) else ()

    @cached_property
    def rows(self) -> tuple[tuple[fmpq, ...], ...]:
        return tuple(map(self.table.row, range(len(self))))

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, position: int) -> tuple[Fraction, ...]:
        return to_python(self.table.row(range(len(self))[position]))

    def __iter__(self) -> Iterator[tuple[Fraction, ...]]:
        return map(self.__getitem__, range(len(self)))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if dtype is not None and np.dtype(dtype) == object:
            return np.array(list(self), dtype=object)
        return np.array(self.table.floats, dtype=dtype, copy=copy is not False)

    def __repr__(self) -> str:
        entries, outputs = "exact" if self.is_exact else "rounded", count_text(self.shape[1])
        return f"<Mechanism: {len(self)} inputs, {outputs} outputs, {entries} entries>"

    @cached_property
    def _positions(self) -> Positions:
        return Positions(self.inputs)

    def sample(self, x: Any, rng: Any = None, size: Any = None) -> Any:
        """The label of one output for the input x, or an array of `size` of them.

        For a list, an array or a Series of inputs, it is an array with one output for each.
        The draws have exactly the probabilities of the entries. They are from the operating
        system's secure generator, unless `rng` is a seed or a generator of NumPy or of `random`.
        """
        generator = generator_of(rng)
        if self._positions.are_several(x):
            if size is not None:
                raise InputError(f"size = {size!r:.40} is for one input, not many. Drop it.")
            return self._draw(self._positions.of_inputs(x), generator)
        position = self._positions.of_input(x)
        if size is not None:
            rows = np.full(size, position)
            return self._draw(rows.ravel(), generator).reshape(rows.shape)
        if self._is_worth_writing(1):
            return self.labels[draw_from_row(self.table, position, None, generator)]
        return self.structure.draw(np.array([position]), generator)[0]

    def _draw(self, rows: Indices, generator: Any) -> NDArray[Any]:
        if self._is_worth_writing(len(rows)):
            return self._output_array[draw_columns(self.table, rows, generator)]
        batches = np.array_split(rows, 1 + len(rows) // _BATCH)
        return np.concatenate([self.structure.draw(batch, generator) for batch in batches])

    def _is_worth_writing(self, draws: int) -> bool:
        """Draws from a row of the matrix are quicker than draws of every coordinate."""
        is_small = self.is_listed and len(self) * self.shape[1] <= max(SMALL, 16 * draws)
        return is_small or isinstance(self.structure, Whole)

    @cached_property
    def _output_array(self) -> NDArray[Any]:
        plain = set(map(type, self.labels)) in ({int}, {str}, {float}, {bool})
        return np.array(self.labels) if plain else np.fromiter(self.labels, object)
