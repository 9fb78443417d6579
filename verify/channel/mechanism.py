"""A mechanism on finite alphabets."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from verify.arithmetic import total
from verify.channel.entries import exact_value
from verify.errors import InputError
from verify.results.numbers import brief, to_python


class Mechanism:
    """A stochastic matrix with one row for each input. Iterating gives rows of Fractions."""

    def __init__(self, matrix: Any) -> None:
        self.rows = tuple(
            tuple(exact_value(entry, f"the entry in row {i}") for entry in row)
            for i, row in enumerate(matrix, start=1)
        )
        for i, row in enumerate(self.rows, start=1):
            if len(row) != len(self.rows[0]) or min(row) < 0 or total(row) != 1:
                raise InputError(
                    f"Row {i} has {len(row)} entries that sum to {brief(total(row))}. Every row "
                    "must be a distribution on the same outputs. Give one row for each input."
                )

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    def __iter__(self) -> Iterator[tuple[Fraction, ...]]:
        return iter(to_python(self.rows))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(list(self), dtype=dtype or float)
