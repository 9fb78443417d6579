"""JSON as a grid: lists of rows, what `save` writes, and each of pandas' layouts."""

import json
from dataclasses import replace
from typing import Any

from verify.channel.grid import Grid, grid_of, vector_grid
from verify.channel.labels import Labels, Numbering, are_chosen, as_label, label_text
from verify.channel.layout import Line, grid_of_lines
from verify.channel.numerals import is_word
from verify.channel.readings import Ambiguous, Kind, Layout, counts_from, sums_to_one
from verify.errors import InputError

_TABLE_KEYS = ("K", "matrix", "data")


def parse_json(text: str, source: str, kind: Kind, layout: Layout) -> Grid:
    try:  # decimals stay text, so that they are read as in any other file
        value = json.loads(text, parse_float=str, parse_constant=str)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source} is not valid JSON: {error}. Correct it.") from error
    grid = _grid(value, source, kind, layout)
    rows, columns = map(_numbered, (grid.row_labels, grid.column_labels))
    return replace(grid, row_labels=rows, column_labels=columns, lines=None)


def _numbered(labels: Labels | None) -> Labels | None:
    return Numbering(labels) if labels and counts_from(list(map(str, labels)), 0) else labels


def _grid(value: Any, source: str, kind: Kind, layout: Layout) -> Grid:
    if isinstance(value, dict):
        for key in (key for key in _TABLE_KEYS if isinstance(value.get(key), list)):
            return _with_labels(_plain(value[key], source, kind), value, kind, layout)
        if _are_records(list(value.values())):
            return _oriented(grid_of(value, source), value, kind, layout)
    grid = _plain(value, source, kind)
    return _framed(grid, kind, layout) if isinstance(value, list) else grid


def _plain(value: Any, source: str, kind: Kind) -> Grid:
    if isinstance(value, list) and _are_records(value):
        return grid_of(dict(enumerate(value)), source)
    return vector_grid(value, source) if kind == "distribution" else grid_of(value, source)


def _are_records(items: list[Any]) -> bool:
    return bool(items) and all(isinstance(item, dict) for item in items)


def _with_labels(grid: Grid, document: dict[str, Any], kind: Kind, layout: Layout) -> Grid:
    """As `save` writes it, as a witness is printed, or as pandas does with orient="split"."""
    rows, columns = (
        tuple(map(as_label, x)) if isinstance(x := document.get(a, document.get(b)), list) else None
        for a, b in (("inputs", "index"), ("outputs", "columns"))
    )
    if "schema" in document:  # orient="table", whose index is a column
        return _framed(_indexed(grid, document["schema"]), kind, layout)
    if kind == "distribution" and columns is None and len(grid.cells) == 1:
        rows, columns = None, rows
    grid = replace(grid, row_labels=rows, column_labels=columns)
    return _framed(grid, kind, layout) if "index" in document else grid


def _indexed(grid: Grid, schema: Any) -> Grid:
    keys = schema.get("primaryKey") if isinstance(schema, dict) else None
    if not grid.column_labels or keys != [grid.column_labels[0]]:
        return grid
    labels = tuple(as_label(row[0]) for row in grid.cells)
    return Grid([row[1:] for row in grid.cells], grid.source, labels, grid.column_labels[1:])


def _framed(grid: Grid, kind: Kind, layout: Layout) -> Grid:
    """A frame may keep its labels in a column of its own, as a text table does."""
    if grid.shape != (len(grid.row_labels or ()), len(grid.column_labels or ())):
        return grid  # the labels are refused later
    has_words = _has_words(grid.cells[-1])
    is_indexed = are_chosen(_numbered(grid.row_labels))
    if not has_words and is_indexed:
        return grid
    rows = [grid.column_labels or (), *grid.cells]
    lines = [Line(i, ["" if x is None else str(x) for x in row]) for i, row in enumerate(rows)]
    found = grid_of_lines(lines, grid.source, kind, replace(layout, header=True))
    is_same = found.shape == grid.shape
    return grid if is_same else replace(found, row_labels=found.row_labels or grid.row_labels)


def _has_words(cells: Any) -> bool:
    return any(isinstance(cell, str) and is_word(cell) for cell in cells)


def _oriented(by_rows: Grid, value: dict[str, Any], kind: Kind, layout: Layout) -> Grid:
    """A mapping of mappings has its rows outside, or its columns, as pandas writes by default."""
    cells = list(map(list, zip(*by_rows.cells, strict=True)))
    by_columns = Grid(cells, by_rows.source, by_rows.column_labels, by_rows.row_labels)
    if any(len(row) < by_rows.shape[1] for row in value.values()):
        return by_rows  # pandas leaves nothing out
    for grid in (by_rows, by_columns):
        if any(all(_has_words([x]) for x in column) for column in zip(*grid.cells, strict=True)):
            return _framed(grid, kind, layout)
    if kind == "graph" or _is_symmetric(by_rows, kind):
        return by_rows
    if kind == "distribution":
        return by_rows if min(by_rows.shape) == 1 else _framed(by_columns, kind, layout)
    grids = [by_rows, by_columns]
    if kind == "mechanism":
        grids = [grid for grid in grids if all(map(sums_to_one, grid.cells))] or [by_rows]
    grids = [grid for grid in grids if _fits(grid.row_labels or (), layout.inputs)] or grids
    if grids[1:]:
        raise Ambiguous(
            f"{by_rows.source} is ambiguous: its outer keys, such as {next(iter(value))!r:.40}, "
            "may be the rows, or the columns as pandas writes them by default. Save it with "
            'to_json(orient="split"), as {"inputs": .., "outputs": .., "matrix": ..} or as CSV.'
        )
    return grids[0]


def _fits(labels: Labels, inputs: Labels | None) -> bool:
    if inputs is None or not are_chosen(inputs):
        return len(labels) == len(inputs or labels)
    return set(map(label_text, labels)) == set(map(label_text, inputs))


def _is_symmetric(grid: Grid, kind: Kind) -> bool:
    """Whether both readings are one table.

    A mechanism's measures ignore its labels, but numbers outside and words inside are how pandas
    writes a design, whose inputs matter.
    """
    rows, columns = grid.row_labels or (), grid.column_labels or ()
    if set(rows) == set(columns):
        place = {label: j for j, label in enumerate(columns)}
        cells = [[row[place[label]] for label in rows] for row in grid.cells]
    elif kind == "mechanism" and (
        are_chosen(_numbered(rows)) or not are_chosen(_numbered(columns))
    ):
        cells = grid.cells
    else:
        return False
    return cells == list(map(list, zip(*cells, strict=True)))
