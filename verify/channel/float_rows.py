"""The rows of a large text file as floats, which hold decimals of up to 15 digits unchanged."""

import re
from typing import Any

import numpy as np
import simdjson

from verify.channel.grid import Grid, check_size
from verify.channel.layout import Plan
from verify.channel.numerals import LONG, is_long
from verify.model.matrices.entries import Floats

_BLOCK = 1 << 13  # entries parsed at once, which stay in the processor's cache
_END = -7  # written after each row. No probability is negative, so a ragged row shows


def float_grid(raw: list[str], delimiter: str, plan: Plan, source: str) -> Grid | None:
    """The lines laid out as the first ones are. None leaves the file to the exact reader."""
    before, width = plan.columns[0], len(plan.columns)
    margin, first = f" \t\r{delimiter}", plan.body[0].number
    lines = [line.strip(margin) for line in raw[first - 1 :]]
    numbers, rows = [n for n, line in enumerate(lines, first) if line], list(filter(None, lines))
    check_size(len(rows), width, source)
    heads = _cut_labels(rows, before, delimiter) if before else []
    if heads is None or before + width != len(plan.body[0].cells):
        return None
    floats, short, step = np.empty((len(rows), width)), True, _BLOCK // width + 1
    parser = simdjson.Parser()
    for i in range(0, len(rows), step):
        text, values = _parsed(rows[i : i + step], delimiter, parser)
        block = floats[i : i + step]
        if len(values) != block.size + len(block) or (values[width :: width + 1] != _END).any():
            return None
        block[:] = values.reshape(-1, width + 1)[:, :width]
        if (has_zeros := not values.all()) or short:
            ends = _places(text, ",")
            if has_zeros and _underflows(text, ends):
                return None
            short = short and not _has_long(text, ends)
    return Grid(floats, source, plan.row_labels(heads), plan.column_labels(), numbers, short)


def _cut_labels(rows: list[str], count: int, delimiter: str) -> list[list[str]] | None:
    """Take the first cells off each row, and return them."""
    gap = r"[ \t]+" if delimiter == " " else re.escape(delimiter) + " *"
    cells = re.compile(rf'("(?:[^"]|"")*"|[^"{re.escape(delimiter)}\t]*){gap}' * count)
    heads = []
    for i, row in enumerate(rows):
        if not (head := cells.match(row)):
            return None
        heads.append(list(map(_unquoted, head.groups())))
        rows[i] = row[head.end() :]
    return heads


def _unquoted(cell: str) -> str:
    return (cell[1:-1].replace('""', '"') if cell.startswith('"') else cell).strip()


def _parsed(rows: list[str], delimiter: str, parser: Any) -> tuple[str, Floats]:
    """The rows with commas between cells, which is nearly always JSON, and their numbers."""
    text = f"{delimiter}{_END}{delimiter}".join(rows) + f"{delimiter}{_END}"
    text = (text if delimiter == "," else text.replace(",", ".")).replace('"', "")
    listed = text.replace(delimiter, ",")
    try:
        return listed, np.frombuffer(parser.parse(f"[{listed}]").as_buffer(of_type="d"))
    except (ValueError, TypeError, RuntimeError):  # as for .5, or for columns that are padded
        cells = text.split(None if delimiter == " " else delimiter)
    try:
        return ",".join(cells), np.array(cells, dtype=float)
    except ValueError:
        return text, np.empty(0)


def _places(text: str, mark: str) -> Any:
    return np.flatnonzero(np.frombuffer(text.encode(), np.uint8) == ord(mark))


def _has_long(text: str, ends: Any) -> bool:
    return np.diff(ends, prepend=-1).max() > LONG and any(map(is_long, text.split(",")))


def _underflows(text: str, ends: Any) -> bool:
    """Whether a positive entry was read as 0, which takes a long exponent or a very long cell."""
    signs = _places(text, "-")[:-1]
    after_sign = ends[ends.searchsorted(signs)] - signs - 1
    if after_sign.max(initial=0) < 3 and np.diff(ends, prepend=-1).max() < 200:
        return False
    return any(float(x) == 0 and x.lower().split("e")[0].strip("+-0. \t") for x in text.split(","))
