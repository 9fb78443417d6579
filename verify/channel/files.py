"""Users' vectors and matrices, from files or from memory."""

import io
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq

from verify.channel.grid import Grid, axis_labels, grid_of, is_sequence
from verify.channel.labels import Labels, as_label, checked_labels
from verify.channel.stochastic import stochastic
from verify.channel.text_layout import Kind, Layout
from verify.channel.text_table import parse
from verify.errors import InputError
from verify.storage import read_bytes

FilePath: TypeAlias = str | os.PathLike[str]
MAX_BYTES = 1 << 30
_MATRIX_KEYS = ("K", "matrix", "data")


@dataclass(frozen=True)
class Distribution:
    """Exact masses that sum to 1. It iterates over them. `labels` is None if none were given."""

    masses: tuple[fmpq, ...]
    labels: Labels | None = None
    notes: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[fmpq]:
        return iter(self.masses)

    def __len__(self) -> int:
        return len(self.masses)

    def ordered_as(self, labels: Labels | None) -> "Distribution":
        """In the order of `labels`, if they are this distribution's own. Otherwise as it is."""
        masses = dict(zip(map(str, self.labels or ()), self.masses, strict=False))
        if not labels or len(labels) != len(self) or masses.keys() != set(map(str, labels)):
            return self
        return replace(self, masses=tuple(masses[str(x)] for x in labels), labels=labels)


@dataclass(frozen=True)
class PlainMatrix:
    """Exact entries of any sign. It iterates over its rows."""

    rows: tuple[tuple[fmpq, ...], ...]
    row_labels: Labels | None = None
    column_labels: Labels | None = None

    def __iter__(self) -> Iterator[tuple[fmpq, ...]]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)


def read_distribution(path: FilePath) -> Distribution:
    """Probabilities or counts, in one row or one column, with or without labels."""
    return _distribution(read_grid(path, "distribution"))


def read_matrix(path: FilePath) -> PlainMatrix:
    return _plain(read_grid(path, "matrix"))


def as_distribution(value: Any, name: str = "the distribution") -> Distribution:
    """Probabilities or counts: a sequence, an array, a pandas Series, a dict or a file."""
    if isinstance(value, Distribution):
        return value
    if isinstance(value, str | os.PathLike):
        return read_distribution(value)
    return _distribution(_vector_grid(value, name))


def as_matrix(value: Any, name: str = "the matrix") -> PlainMatrix:
    """Nested sequences, an array, a DataFrame or a file."""
    if isinstance(value, PlainMatrix):
        return value
    return (
        read_matrix(value) if isinstance(value, str | os.PathLike) else _plain(grid_of(value, name))
    )


def read_grid(path: FilePath, kind: Kind, layout: Layout | None = None) -> Grid:
    content, source, suffix = read_bytes(path, MAX_BYTES), f"'{path}'", Path(path).suffix.lower()
    if suffix == ".npy":
        value = _load_array(content, source)
    elif suffix == ".json":
        value = _load_json(_text(content, source), source)
    else:
        return parse(_text(content, source), source, kind, layout or Layout())
    if isinstance(value, dict) and (key := next((k for k in _MATRIX_KEYS if k in value), None)):
        return _labelled_document(value, key, source)
    return _vector_grid(value, source) if kind == "distribution" else grid_of(value, source)


def _text(content: bytes, source: str) -> str:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{source} is not UTF-8 text. Save it as CSV in UTF-8, JSON or .npy.")
    return text


def _load_array(content: bytes, source: str) -> Any:
    try:
        return np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
    except (ValueError, EOFError, MemoryError, SyntaxError) as error:
        raise InputError(
            f"{source} is not an array of numbers: {error}. Write it with numpy.save."
        ) from error


def _load_json(text: str, source: str) -> Any:
    """Decimals stay text, so that they are read as in any other file."""
    try:
        return json.loads(text, parse_float=str, parse_constant=str)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source} is not valid JSON: {error}. Correct it.") from error


def _labelled_document(document: dict[str, Any], key: str, source: str) -> Grid:
    """As `save` writes it, as a witness is printed, or as pandas does with orient="split"."""
    rows = document.get("inputs", document.get("index"))
    columns = document.get("outputs", document.get("columns"))
    rows, columns = (
        tuple(map(as_label, x)) if isinstance(x, list) else None for x in (rows, columns)
    )
    return Grid(grid_of(document[key], source).cells, source, rows, columns)


def _vector_grid(value: Any, source: str) -> Grid:
    if hasattr(value, "columns"):
        return grid_of(value, source)
    if isinstance(value, Mapping) or hasattr(value, "axes"):
        return Grid([[mass for _, mass in value.items()]], source, None, axis_labels(value.keys()))
    if not is_sequence(value):
        raise InputError(f"{source} = {value!r:.60} must be a vector, as in [0.7, 0.3]. Change it.")
    items = list(value)
    return grid_of(items if items and is_sequence(items[0]) else [items], source)


def _distribution(grid: Grid) -> Distribution:
    if min(grid.shape) > 1:
        raise InputError(
            f"There are {grid.shape[0]} rows of {grid.shape[1]} numbers in {grid.source}, and a "
            "distribution is one row or one column. Keep only that, and any labels."
        )
    labels = grid.column_labels if len(grid.cells) == 1 else grid.row_labels
    line = Grid([[cell for row in grid.cells for cell in row]], grid.source, is_vector=True)
    if labels and len(labels) > 2 and str(labels[-1]).lower() in ("total", "sum", "all"):
        *parts, last = line.integers(0)[0]
        if abs(sum(parts) - last) * 50 <= last:  # a spreadsheet's last line
            labels, line = labels[:-1], replace(line, cells=[line.cells[0][:-1]])
    labels = labels and checked_labels(labels, line.shape[1], f"entries of {grid.source}")
    counts, scale = line.integers(0)
    if scale == 1 and min(counts) >= 0 and (total := sum(counts)) > 1:
        return Distribution(tuple(fmpq(count, total) for count in counts), labels)
    table = stochastic(line)
    return Distribution(table.row(0), labels, table.notes)


def _plain(grid: Grid) -> PlainMatrix:
    rows = map(grid.integers, range(grid.shape[0]))
    exact = tuple(tuple(fmpq(n, scale) for n in numerators) for numerators, scale in rows)
    return PlainMatrix(exact, grid.row_labels, grid.column_labels)
