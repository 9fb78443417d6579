"""A text file as a grid: cell by cell and exactly, or through NumPy when it is large."""

import re
from dataclasses import replace

import numpy as np

from verify.channel import text_lines
from verify.channel.grid import Grid
from verify.channel.numerals import LONG, is_long
from verify.channel.text_layout import Kind, Layout, has_header, has_index, table_lines
from verify.errors import InputError

# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "'", "#")
_LARGE = 1 << 17  # characters
_HEAD = 16  # lines that show the layout
_UNDERFLOW = re.compile(r"[eE]-0*[1-9]\d\d|\.0{200}")


def parse(text: str, source: str, kind: Kind, layout: Layout) -> Grid:
    lines = text_lines.raw_lines(text)
    delimiter = text_lines.delimiter_of(lines)
    if kind == "mechanism" and len(text) > _LARGE and "/" not in lines[-1]:
        head = _by_cells(lines[:_HEAD], delimiter, source, kind, layout)
        if head and (grid := _by_numpy(lines, delimiter, head)):
            return grid
    if (grid := _by_cells(lines, delimiter, source, kind, layout)) is None:
        raise InputError(f"There are no numbers in {source}. Give at least one row.")
    return grid


def _by_cells(
    raw: list[str], delimiter: str, source: str, kind: Kind, layout: Layout
) -> Grid | None:
    lines = text_lines.split(raw, delimiter, source)
    if kind != "mechanism":
        text_lines.refuse_thousands(lines, ",." if kind == "distribution" else ",", source)
    if not (lines := table_lines(list(text_lines.with_points(lines)))):
        return None
    header = has_header(lines, source, kind) if layout.header is None else layout.header
    names, body = (lines[0].cells, lines[1:]) if header and lines[1:] else (None, lines)
    index = has_index(names, body, kind) if layout.index is None else layout.index
    cells = [line.cells[index:] for line in body]
    if names is not None and len(names) != len(cells[0]):
        names = names[1:] if index and len(names) == len(cells[0]) + 1 else None
    rows = tuple(_label(line.cells[0]) for line in body) if index else None
    columns = None if names is None else tuple(map(_label, names))
    return Grid(cells, source, rows, columns, [line.number for line in body])


def _label(cell: str) -> str:
    return (
        cell[1:]
        if cell.startswith("'") and cell[1:].lstrip(" ").startswith(FORMULA_STARTS)
        else cell
    )


def _by_numpy(raw: list[str], delimiter: str, head: Grid) -> Grid | None:
    """Decimals of up to 15 digits survive as floats. None leaves the file to the exact reader."""
    assert head.lines
    margin, mark = f" \t\r\n{delimiter}", None if delimiter == " " else delimiter
    numbers = [n for n in range(head.lines[0], len(raw) + 1) if raw[n - 1].strip(margin)]
    rows, labels = [raw[n - 1].strip(margin) for n in numbers], None
    if head.row_labels is not None:
        first = re.compile(rf'"([^"]*)"|[^{re.escape(mark or " " + chr(9))}"]*')
        matches = [match for row in rows if (match := first.match(row))]
        labels = tuple(_label((match[1] or match[0]).strip()) for match in matches)
        rows = [match.string[match.end() + 1 :] for match in matches]
    rows = rows if delimiter == "," else [row.replace(",", ".") for row in rows]
    try:
        floats = np.loadtxt(rows, delimiter=mark, quotechar='"', comments=None, ndmin=2)
    except ValueError:
        return None
    with_zeros = (rows[i] for i in np.flatnonzero(~floats.all(axis=1)))
    if floats.shape != (len(numbers), head.shape[1]) or any(map(_underflows, with_zeros)):
        return None
    short = not any(_has_long(row.replace('"', "").split(mark)) for row in rows)
    return replace(head, cells=floats, row_labels=labels, lines=numbers, short=short)


def _has_long(cells: list[str]) -> bool:
    return max(map(len, cells)) >= LONG and any(map(is_long, cells))


def _underflows(row: str) -> bool:
    """Whether a positive entry may have been read as 0."""
    cells = re.findall(r"[\d.]+(?:[eE][+-]?\d+)?", row) if _UNDERFLOW.search(row) else ()
    return any(float(cell) == 0 and cell.lower().split("e")[0].strip("0.") for cell in cells)
