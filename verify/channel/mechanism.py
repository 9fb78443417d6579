"""A mechanism on finite alphabets."""

import os
from collections.abc import Hashable, Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import DTypeLike, NDArray

from verify.channel.files import FilePath, read_grid
from verify.channel.grid import Grid, Labels, as_label, checked_labels, grid_of
from verify.channel.stochastic import stochastic
from verify.channel.table import Table
from verify.channel.text_table import Layout
from verify.channel.writing import write
from verify.errors import InputError
from verify.results.numbers import to_python


class Mechanism:
    """A stochastic matrix with one row for each input. Iterating gives rows of Fractions.

    `matrix` is nested sequences, an array, a DataFrame, a dict of rows or a file. A float is the
    decimal that it shows, and a row that misses 1 only by rounding is rescaled: see `notes`.
    `rounding` bounds the entries' relative error, where it is known to exceed a float's.
    """

    table: Table
    inputs: Labels
    outputs: Labels

    def __init__(
        self,
        matrix: Any,
        inputs: Iterable[Any] | None = None,
        outputs: Iterable[Any] | None = None,
        *,
        rounding: float = 0.0,
    ) -> None:
        if isinstance(matrix, str | os.PathLike):
            matrix = read_grid(matrix, "mechanism")
        if isinstance(matrix, Mechanism):
            self.table, rows, columns = matrix.table, matrix.inputs, matrix.outputs
        else:
            grid = matrix if isinstance(matrix, Grid) else grid_of(matrix, "the matrix")
            self.table, rows, columns = stochastic(grid), grid.row_labels, grid.column_labels
        if rounding:
            self.table = self.table.with_rounding(rounding)
        self.inputs = checked_labels(rows if inputs is None else inputs, len(self), "inputs")
        labels = columns if outputs is None else outputs
        self.outputs = checked_labels(labels, self.shape[1], "outputs")

    @classmethod
    def load(
        cls, path: FilePath, *, header: bool | None = None, index: bool | None = None
    ) -> "Mechanism":
        """Read text, JSON or .npy. `header` and `index` say if a row or a column is labels."""
        return cls(read_grid(path, "mechanism", Layout(header, index)))

    def save(self, path: FilePath) -> None:
        """Write .csv, .tsv, .txt, .json or .npy, with no loss in the entries."""
        write(path, self.table, self.inputs, self.outputs)

    @property
    def shape(self) -> tuple[int, int]:
        return self.table.shape

    @property
    def is_exact(self) -> bool:
        """False if the entries are floats or long decimals, which carry rounding."""
        return not self.table.rounding

    @property
    def notes(self) -> tuple[str, ...]:
        return self.table.notes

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
        entries = "exact" if self.is_exact else "rounded"
        return f"<Mechanism: {len(self)} inputs, {self.shape[1]} outputs, {entries} entries>"

    @cached_property
    def _positions(self) -> dict[Hashable, int]:
        found = {label: i for i, label in enumerate(self.inputs)}
        return {str(label): i for label, i in found.items()} | found

    def position(self, x: Any) -> int:
        """The row of the input labelled x."""
        found = self._positions.get(as_label(x), self._positions.get(str(x)))
        if found is None:
            known = ", ".join(map(repr, self.inputs[:6])) + ", ..." * (len(self) > 6)
            raise InputError(f"There is no input {x!r:.40}. Choose one of: {known}.")
        return found

    def sample(self, x: Any, rng: Any = None, size: Any = None) -> Any:
        """The label of one output for the input x, or an array of `size` of them."""
        generator = rng if hasattr(rng, "choice") else np.random.default_rng(rng)
        drawn = generator.choice(self.shape[1], size=size, p=self.table.floats[self.position(x)])
        return self.outputs[drawn] if size is None else self._output_array[drawn]

    @cached_property
    def _output_array(self) -> NDArray[Any]:
        plain = set(map(type, self.outputs)) in ({int}, {str}, {float}, {bool})
        return np.array(self.outputs) if plain else np.fromiter(self.outputs, object)
