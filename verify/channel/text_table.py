"""Find the numbers and the labels in CSV, TSV or whitespace text."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from verify.channel.grid import Grid
from verify.channel.numerals import (
    BadEntry,
    as_decimal,
    is_long,
    is_number,
    is_whole,
    is_word,
    ratio,
)
from verify.channel.table import SMALL
from verify.errors import InputError

Kind: TypeAlias = Literal["mechanism", "distribution", "matrix"]
# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "'", "#")
_SPACED_COMMAS = re.compile(r"(^|\s)\d+,\d+([eE][+-]?\d+)?\s+\d")
_COMMA_DECIMAL = re.compile(r"[+-]?\d*,\d+([eE][+-]?\d+)? ?%?")


class Line(NamedTuple):
    number: int
    cells: list[str]


@dataclass(frozen=True)
class Layout:
    """Whether the first row and the first column are labels. None leaves it to be seen."""

    header: bool | None = None
    index: bool | None = None


def parse(text: str, source: str, kind: Kind, layout: Layout) -> Grid:
    lines = _table_lines(_split(text, source, kind))
    if not lines:
        raise InputError(f"There are no numbers in {source}. Give at least one row.")
    header = _has_header(lines, source, kind) if layout.header is None else layout.header
    names, body = (lines[0].cells, lines[1:]) if header and lines[1:] else (None, lines)
    index = _has_index(names, body, kind) if layout.index is None else layout.index
    cells = [line.cells[index:] for line in body]
    if names is not None and len(names) != len(cells[0]):
        names = names[1:] if index and len(names) == len(cells[0]) + 1 else None
    floats = _as_floats(cells) if kind == "mechanism" else None
    return Grid(
        cells if floats is None else floats,
        source,
        tuple(_label(line.cells[0]) for line in body) if index else None,
        None if names is None else tuple(map(_label, names)),
        [line.number for line in body],
        short=floats is not None and not any(any(map(is_long, row)) for row in cells),
    )


def _label(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


def _as_floats(cells: list[list[str]]) -> np.ndarray | None:
    """A large table of decimals, at the speed of floats: up to 15 digits survive the trip."""
    if len(cells) * len(cells[0]) <= 4 * SMALL:
        return None
    try:
        floats = np.array(cells, dtype=float)
    except ValueError:  # fractions, or a mistake that the exact reader will name
        return None
    zeros = {
        cell
        for row, lost in zip(cells, floats == 0, strict=True)
        for cell in compress(row, lost.tolist())
    }
    return None if any(map(as_decimal, zeros)) else floats  # too small for a float


def _delimiter(text: str, kind: Kind) -> str:
    """Read off the last line with a digit, since a title may hold any punctuation."""
    lines = (line for line in reversed(text.splitlines()) if not line.lstrip().startswith("#"))
    last = re.sub(r'"[^"]*"', "0", next((x for x in lines if re.search(r"\d", x)), "")).strip()
    if kind == "distribution" and re.fullmatch(r"0,\d\d+", last) and "\n" in text.strip():
        return ";"  # one column with decimal commas
    found = next((mark for mark in "\t;|," if mark in last and _separates(mark, last)), " ")
    return "," if found == " " and len(last.split()) == 1 else found


def _separates(mark: str, line: str) -> bool:
    if mark == ",":
        return not _SPACED_COMMAS.search(line)
    last = line.rstrip(mark + " ").rsplit(mark, 1)[-1].strip()
    return not is_word(last) or "," not in last or bool(_COMMA_DECIMAL.fullmatch(last))


def _split(text: str, source: str, kind: Kind) -> list[Line]:
    text = text.replace("\u2212", "-").replace("\xa0", " ")
    delimiter = _delimiter(text, kind)
    stream = io.StringIO(text.replace("\t", " ") if delimiter == " " else text, newline="")
    kept = ("" if line.lstrip().startswith("#") and _is_comment(line) else line for line in stream)
    reader = csv.reader(
        (line.strip() for line in kept) if delimiter == " " else kept,
        delimiter=delimiter,
        skipinitialspace=True,
    )
    try:
        lines = [Line(reader.line_num, list(map(str.strip, cells))) for cells in reader]
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num} of {source}: {error}. Correct it.") from error
    lines = [line for line in lines if any(line.cells)]
    commas = "," in text and (delimiter != "," or '"' in text)
    return [_with_points(line, source) for line in lines] if commas else lines


def _is_comment(line: str) -> bool:
    """As NumPy writes one. A label such as #1, or a spreadsheet's #N/A, is none."""
    return line.lstrip()[1:2] in ("", " ", "#", "\n", "\r") or not re.search(r"\d\s*$", line)


def _with_points(line: Line, source: str) -> Line:
    """Decimal commas as points."""
    for cell in line.cells:
        if re.fullmatch(r"[1-9]\d{0,2},\d{3}", cell) and cell != "1,000":
            raise InputError(
                f"'{cell}' on line {line.number} of {source} is ambiguous: the comma may be a "
                "decimal mark or separate thousands. Write it with a point, or with no comma."
            )
    cells = [c.replace(",", ".") if _COMMA_DECIMAL.fullmatch(c) else c for c in line.cells]
    return Line(line.number, cells)


def _table_lines(lines: list[Line]) -> list[Line]:
    """Without empty margins, and without the titles above the header."""
    start = next((i for i, line in enumerate(lines) if _has_values(line.cells)), len(lines))
    if start == len(lines):
        return []
    body = lines[start:]
    left = min(next(j for j, cell in enumerate(line.cells) if cell) for line in body)
    right = max(_filled_width(line.cells) for line in body)
    above = lines[start - 1 : start] if start else []
    titled = above and sum(map(bool, above[0].cells)) == 1 and right - left > 2
    if titled or (above and right - left == 2 and _filled_width(above[0].cells) == left + 1):
        above = []
    return [Line(line.number, line.cells[left:right]) for line in above + body]


def _filled_width(cells: Sequence[str]) -> int:
    return next(j for j in range(len(cells), 0, -1) if cells[j - 1])


def _has_values(cells: Sequence[str]) -> bool:
    """Whether a line may be a row: it has a number, and is not mostly words or a line of prose."""
    filled = [cell for cell in cells[:200] if cell]
    values = filled[1:] if len(filled) > 1 and is_word(filled[0]) else filled
    if not any(map(is_word, values)):
        return True
    return any(is_number(cell) and not is_whole(cell) for cell in values) and (
        2 * sum(map(is_word, filled)) <= len(filled) + 1
    )


def _has_header(lines: Sequence[Line], source: str, kind: Kind) -> bool:
    first, rest = lines[0].cells, [line.cells for line in lines[1:]]
    if not rest:
        return False
    if not _has_values(first) or (not first[0] and all(row[0] for row in rest)):
        return True
    names = first[1:] if is_word(first[0]) else first
    if not all(map(is_whole, names)) or len(set(names)) < len(names):
        return False
    if len(first) + 1 == len(rest[0]):
        return True
    if kind == "mechanism" and not _sums_to_one(names):
        return all(_sums_to_one(row) or _sums_to_one(row[1:]) for row in rest[:3])
    if kind == "distribution":
        if len(rest) == 1 and len(first) > 2:
            return True
        if len(first) > 1:
            return False
    return _is_pandas_header(lines[0], rest, source, kind)


def _is_pandas_header(first: Line, rest: list[list[str]], source: str, kind: Kind) -> bool:
    """pandas numbers its columns 0, 1, 2, and writes a point in every float below them."""
    if first.cells != list(map(str, range(len(first.cells)))) or len(rest) < 2:
        return False
    if any(is_whole(cell) or "/" in cell for row in rest for cell in row):
        return False
    if kind == "matrix" and len(first.cells) > 2:
        return True
    raise InputError(
        f"Line {first.number} of {source} is ambiguous: '{','.join(first.cells)}' may be numbers, "
        "or the column labels that pandas writes. Delete it if it is labels, or write its 0 as "
        "0.0 if it is numbers."
    )


def _has_index(names: Sequence[str] | None, body: Sequence[Line], kind: Kind) -> bool:
    column, width = [line.cells[0] for line in body], len(body[0].cells)
    if width == 1:
        return False
    if all(map(is_word, column)) or (names and not names[0]):
        return True
    if kind == "distribution":
        return width == 2 and len(body) > (1 if names else 2)
    if kind == "matrix":
        return bool(names and len(names) + 1 == width and all(map(is_whole, column)))
    if len(set(column)) < len(column) or all(_sums_to_one(line.cells) for line in body[:3]):
        return False
    labels = all(is_whole(cell) or not is_number(cell) for cell in column) or names is not None
    return labels and 2 * sum(_sums_to_one(line.cells[1:]) for line in body[:3]) >= len(body[:3])


def _sums_to_one(cells: Sequence[str]) -> bool:
    """Roughly, which is enough to tell labels from probabilities."""
    try:
        return abs(sum(n / d for n, d in map(ratio, cells)) - 1) < 0.03
    except (BadEntry, OverflowError):
        return False
