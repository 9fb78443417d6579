"""How a mechanism is built from tables, which gives its outputs without listing them all.

In each composite, input x gives input codes[j, x] to part j. Outputs are numbered as the columns
of the written-out matrix would be.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, product
from math import prod
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from verify.channel.drawing import draw_columns, grouped
from verify.channel.labels import Labels, Positions, are_chosen
from verify.channel.table import Table
from verify.checker.audits import factored
from verify.model.matrices.entries import Indices

Objects: TypeAlias = NDArray[np.object_]


@dataclass(frozen=True, eq=False)
class Whole:
    """A matrix that is written out."""

    table: Table
    outputs: Labels

    @property
    def inputs(self) -> int:
        return self.table.shape[0]

    @property
    def size(self) -> int:
        return len(self.outputs)

    @property
    def rounding(self) -> float:
        return self.table.rounding

    @property
    def is_enclosure(self) -> bool:
        return self.table.is_enclosure

    @property
    def is_labelled(self) -> bool:
        return are_chosen(self.outputs)

    @cached_property
    def law(self) -> factored.Factored:
        return factored.single(self.table)

    def labels(self) -> Iterator[Hashable]:
        return iter(self.outputs)

    def label(self, column: int) -> Hashable:
        return self.outputs[column]

    @cached_property
    def _positions(self) -> Positions:
        return Positions(self.outputs)

    def column(self, label: Hashable) -> int:
        """Raises LookupError for a label that is no output."""
        if (found := self._positions.get(label)) is None:
            raise LookupError(label)
        return found

    def entry(self, x: int, column: int) -> fmpq:
        return self.table.entry(x, column)

    def draw(self, rows: Indices, generator: Any) -> Objects:
        """One output for each of those inputs."""
        return self._objects[draw_columns(self.table, rows, generator)]

    @cached_property
    def _objects(self) -> Objects:
        return np.fromiter(self.outputs, object)


@dataclass(frozen=True, eq=False)
class _Composite:
    parts: "tuple[Structure, ...]"
    codes: Indices

    @property
    def inputs(self) -> int:
        return self.codes.shape[1]

    @property
    def is_enclosure(self) -> bool:
        return any(part.is_enclosure for part in self.parts)


class Independent(_Composite):
    """An output is the tuple of the parts' outputs."""

    @cached_property
    def size(self) -> int:
        return prod(part.size ** len(places) for part, places in self._places.items())

    @cached_property
    def rounding(self) -> float:
        return sum(part.rounding for part in self.parts)

    @property
    def is_labelled(self) -> bool:
        return any(part.is_labelled for part in self.parts)

    @cached_property
    def law(self) -> factored.Factored:
        return factored.independent([part.law for part in self.parts], self.codes)

    def labels(self) -> Iterator[Hashable]:
        return product(*(part.labels() for part in self.parts))

    def _digits(self, column: int) -> list[int]:
        digits = []
        for part in reversed(self.parts):
            column, digit = divmod(column, part.size)
            digits.append(digit)
        return digits[::-1]

    def label(self, column: int) -> Hashable:
        return tuple(p.label(y) for p, y in zip(self.parts, self._digits(column), strict=True))

    def column(self, label: Hashable) -> int:
        if not isinstance(label, tuple) or len(label) != len(self.parts):
            raise LookupError(label)
        column = 0
        for part, own in zip(self.parts, label, strict=True):
            column = column * part.size + part.column(own)
        return column

    def entry(self, x: int, column: int) -> fmpq:
        places = zip(self.parts, self.codes[:, x].tolist(), self._digits(column), strict=True)
        return prod(part.entry(row, y) for part, row, y in places)

    @cached_property
    def _places(self) -> "dict[Structure, list[int]]":
        found = defaultdict(list)
        for j, part in enumerate(self.parts):
            found[part].append(j)
        return found

    def draw(self, rows: Indices, generator: Any) -> Objects:
        cells = np.empty((len(self.parts), len(rows)), object)
        for part, places in self._places.items():
            own = self.codes[np.array(places)[:, None], rows]
            cells[places] = part.draw(own.ravel(), generator).reshape(own.shape)
        return np.fromiter(zip(*cells.tolist(), strict=True), object, len(rows))


@dataclass(frozen=True, eq=False)
class PublicChoice(_Composite):
    """`choice` has one row, and picks a part. An output is the choice, and that part's output."""

    choice: Whole
    is_labelled = True

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(part.size for part in self.parts)]

    @property
    def size(self) -> int:
        return self._starts[-1]

    @cached_property
    def rounding(self) -> float:
        return self.choice.rounding + max(part.rounding for part in self.parts)

    @cached_property
    def law(self) -> factored.Factored:
        return factored.public_choice(self.choice.table, [p.law for p in self.parts], self.codes)

    def labels(self) -> Iterator[Hashable]:
        keyed = zip(self.choice.outputs, self.parts, strict=True)
        return ((key, label) for key, part in keyed for label in part.labels())

    def label(self, column: int) -> Hashable:
        j = bisect_right(self._starts, column) - 1
        return self.choice.label(j), self.parts[j].label(column - self._starts[j])

    def column(self, label: Hashable) -> int:
        if not isinstance(label, tuple) or len(label) != 2:
            raise LookupError(label)
        j = self.choice.column(label[0])
        return self._starts[j] + self.parts[j].column(label[1])

    def entry(self, x: int, column: int) -> fmpq:
        j = bisect_right(self._starts, column) - 1
        own = self.parts[j].entry(int(self.codes[j, x]), column - self._starts[j])
        return self.choice.entry(0, j) * own

    def draw(self, rows: Indices, generator: Any) -> Objects:
        chosen = draw_columns(self.choice.table, np.zeros_like(rows), generator)
        keys, outputs = self.choice._objects[chosen], np.empty(len(rows), object)
        for j, those in grouped(chosen):
            outputs[those] = self.parts[j].draw(self.codes[j, rows[those]], generator)
        return np.fromiter(zip(keys, outputs, strict=True), object, len(rows))


Structure: TypeAlias = Whole | Independent | PublicChoice
