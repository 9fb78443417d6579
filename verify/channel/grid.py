"""A rectangle of entries with its labels, before anything is known about what it means."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from verify.channel.labels import Labels, Numbering
from verify.channel.numerals import BadEntry, ratio
from verify.errors import InputError

MAX_ENTRIES = 1 << 26
MAX_ROWS = 1 << 16
MAX_COLUMNS = 1 << 22
MAX_DENOMINATOR_BITS = 1 << 20


@dataclass(frozen=True, eq=False)
class Grid:
    """`cells` is a 2-D array of floats, or rows of Python numbers and text."""

    cells: Any
    source: str  # what to call it in a message
    row_labels: Labels | None = None
    column_labels: Labels | None = None
    lines: Sequence[int] | None = None  # of the file, for each row
    short: bool = False  # the floats were read from decimals of under 15 digits
    is_vector: bool = False

    def __post_init__(self) -> None:
        if not len(self.cells) or not len(self.cells[0]):
            raise InputError(f"There are no numbers in {self.source}. Give at least one row.")
        check_size(*self.shape, self.source)
        if not isinstance(self.cells, np.ndarray):
            self._check_widths()

    def _check_widths(self) -> None:
        for i, row in enumerate(self.cells):
            if len(row) != self.shape[1]:
                raise InputError(
                    f"The rows are ragged: {self.row_name(i)} has {len(row)} entries, and the "
                    f"first row has {self.shape[1]}. Give every row the same length."
                )

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.cells), len(self.cells[0])

    def row_name(self, i: int) -> str:
        if self.is_vector:
            return self.source
        line = f" (line {self.lines[i]})" if self.lines and self.lines[i] != i + 1 else ""
        return f"row {i + 1}{line} of {self.source}"

    def bad_entry(self, i: int, j: int, complaint: str) -> InputError:
        if (i, j) == (0, 0) and "not a number" in complaint and self.lines is None:
            complaint += " With pandas, read labels by index_col=0, and count by value_counts()."
        return InputError(f"Entry {j + 1} in {self.row_name(i)} {complaint}")

    def integers(self, i: int) -> tuple[list[int], int]:
        """Row i as numerators over one denominator. An entry that repeats is read once."""
        row = list(self.cells[i])
        keys = row if isinstance(row[0], str) and _all_text(row) else list(map(id, row))
        distinct: dict[Any, Any] = dict(zip(keys, row, strict=True))
        try:
            ratios = list(map(ratio, distinct.values()))
        except BadEntry:
            raise next(self._complaints(i)) from None
        denominators = sorted({d for _, d in ratios}, reverse=True)
        scale = self._common_denominator(i, denominators)
        factors = _cofactors(scale, denominators)
        scaled = dict(zip(distinct, [n * factors[d] for n, d in ratios], strict=True))
        return list(map(scaled.__getitem__, keys)), scale

    def _common_denominator(self, i: int, denominators: Sequence[int]) -> int:
        scale = 1
        for larger, denominator in pairwise([1, *denominators]):
            if larger % denominator and scale % denominator:
                scale = math.lcm(scale, denominator)
                if scale.bit_length() > MAX_DENOMINATOR_BITS:
                    raise InputError(
                        f"The common denominator of {self.row_name(i)} has more than the limit of "
                        f"{MAX_DENOMINATOR_BITS} binary digits. Give the entries as floats."
                    )
        return scale

    def _complaints(self, i: int) -> Iterator[InputError]:
        for j, entry in enumerate(self.cells[i]):
            try:
                ratio(entry)
            except BadEntry as error:
                yield self.bad_entry(i, j, str(error))


def _cofactors(scale: int, denominators: Sequence[int]) -> dict[int, int]:
    """scale // d for each d. Among falling powers, each follows cheaply from the one before."""
    found = {scale: 1}
    for larger, denominator in pairwise([scale, *denominators]):
        step, rest = divmod(larger, denominator)
        found[denominator] = scale // denominator if rest else found[larger] * step
    return found


def _all_text(row: Sequence[Any]) -> bool:
    return set(map(type, row)) == {str}


def check_size(rows: int, columns: int, source: str) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_ENTRIES:
        raise InputError(
            f"There are {rows} rows of {columns} entries in {source}. The limits are {MAX_ROWS} "
            f"rows, {MAX_COLUMNS} columns and {MAX_ENTRIES} entries. Use smaller alphabets."
        )


def is_sequence(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | set)


def grid_of(value: Any, source: str) -> Grid:
    """An array, nested sequences, a DataFrame, or a mapping from labels to rows."""
    if hasattr(value, "columns") and hasattr(value, "index"):
        cells = _rows(value.to_numpy(), source)
        return Grid(cells, source, axis_labels(value.index), axis_labels(value.columns))
    if isinstance(value, Mapping):
        return _from_mapping(value, source)
    return Grid(_rows(value, source), source)


def vector_grid(value: Any, source: str) -> Grid:
    """A sequence, a pandas Series or a mapping as one row. A table stays as it is."""
    if hasattr(value, "columns"):
        return grid_of(value, source)
    if isinstance(value, Mapping) or hasattr(value, "axes"):
        return Grid([[mass for _, mass in value.items()]], source, None, axis_labels(value.keys()))
    if not is_sequence(value):
        raise InputError(f"{source} = {value!r:.60} must be a vector, as in [0.7, 0.3]. Change it.")
    items = list(value)
    return grid_of(items if items and is_sequence(items[0]) else [items], source)


def axis_labels(axis: Any) -> Labels:
    """The labels of a pandas index, whose default is a range from 0."""
    is_default = getattr(axis, "start", None) == 0 and axis.step == 1
    return Numbering(axis) if is_default else tuple(axis)


def _from_mapping(rows: Mapping[Any, Any], source: str) -> Grid:
    if not all(isinstance(row, Mapping) for row in rows.values()):
        return Grid(_rows(rows.values(), source), source, tuple(rows))
    outputs = tuple(dict.fromkeys(y for row in rows.values() for y in row))
    cells = [[row.get(y, 0) for y in outputs] for row in rows.values()]
    return Grid(cells, source, tuple(rows), outputs)


def _rows(value: Any, source: str) -> Any:
    if hasattr(value, "toarray"):  # a sparse matrix
        check_size(value.shape[0], value.shape[-1], source)
        value = value.toarray()
    if isinstance(value, np.ma.MaskedArray):
        value = np.ma.filled(value.astype(float), np.nan)
    if isinstance(value, np.ndarray) and value.ndim == 2:
        check_size(value.shape[0], value.shape[1], source)
        return np.asarray(value) if value.dtype.kind == "f" else value.tolist()
    rows = list(value) if is_sequence(value) else None
    if rows is None or not all(map(is_sequence, rows)):
        raise InputError(
            f"A table of rows is needed, and {source} is {value!r:.60}. "
            "Write it as in [[0.75, 0.25], [0.25, 0.75]]."
        )
    return [row if isinstance(row, list | tuple) else list(row) for row in rows]
