"""Find the numbers and the labels among the cells of a text file or a spreadsheet.

A line that may be numbers is never dropped in silence: it is read as numbers, or it is refused.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from verify.channel import readings
from verify.channel.grid import Grid
from verify.channel.labels import Labels, Numbering
from verify.channel.numerals import is_number, is_whole, is_word, with_points
from verify.channel.readings import Kind, Layout, Rows, counts_from
from verify.errors import InputError

# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "'", "#")
_RANGE = re.compile(r"^\d+ ?- ?\d+$")  # such as 18-25, which is a label and not a difference


class Line(NamedTuple):
    number: int
    cells: list[str]


class Plan(NamedTuple):
    """Where a table stands among the lines."""

    body: list[Line]
    header: list[str] | None
    label_column: int | None
    columns: list[int]  # of numbers

    def column_labels(self) -> Labels | None:
        if self.header is None or len(self.header) <= self.columns[-1]:
            return None
        names = [_label(self.header[j]) for j in self.columns]
        by_r = any(names == [f"{x}{j + 1}" for j in range(len(names))] for x in "VX")
        return Numbering(names) if by_r or counts_from(names, 0) else tuple(names)

    def row_labels(self, rows: Rows) -> Labels | None:
        if (j := self.label_column) is None:
            return None
        labels = [_label(row[j]) for row in rows]
        starts = (0,) if self.header is None else () if self.header[j] else (0, 1)
        return Numbering(labels) if counts_from(labels, *starts) else tuple(labels)


def grid_of_lines(lines: list[Line], source: str, kind: Kind, layout: Layout) -> Grid:
    if (plan := plan_of(lines, source, kind, layout)) is None:
        raise InputError(f"There are no numbers in {source}. Give at least one row.")
    rows = [line.cells for line in plan.body]
    cells = [with_points([row[j] for j in plan.columns]) for row in rows]
    numbers = [line.number for line in plan.body]
    return Grid(cells, source, plan.row_labels(rows), plan.column_labels(), numbers)


def plan_of(lines: list[Line], source: str, kind: Kind, layout: Layout) -> Plan | None:
    if not (found := _table(lines)):
        return None
    lines, has_words = found
    _check_widths(lines[1:], source)
    if len(lines) > 1 and len(lines[0].cells) + 1 == len(lines[1].cells):
        lines, has_words = _with_corner(lines, has_words, source, kind)
    rows = [with_points(line.cells) for line in lines]
    header = len(rows) > 1 and (has_words if layout.header is None else layout.header)
    if not header:
        _check_widths(lines, source)
    if not header and layout.header is None and len(rows) > 1:
        header = readings.has_header(rows, source, kind, layout.inputs)
    names = [*lines[0].cells, *[""] * (len(rows[-1]) - len(rows[0]))] if header else None
    label_column, columns = _columns(names, rows[header:], source, kind, layout)
    return Plan(lines[header:], names, label_column, columns) if columns else None


def _with_corner(
    lines: list[Line], has_words: bool, source: str, kind: Kind
) -> tuple[list[Line], bool]:
    """For a first line that is one cell short, as R writes a header."""
    (number, first), *rest = lines
    if has_words and readings.is_under_title([with_points(x.cells) for x in rest], source, kind):
        return rest, False
    if has_words or (len(rest) > 1 and counts_from(first, 0, 1)):
        return [Line(number, ["", *first]), *rest], has_words
    return lines, False


def _table(lines: list[Line]) -> tuple[list[Line], bool] | None:
    """The lines from the header on, without empty margins, and whether the first is words."""
    last = with_points(lines[-1].cells) if lines else []
    start = next((i for i, line in enumerate(lines) if _has_values(line.cells, last)), None)
    if start is None:
        return None
    left = min(next(j for j, cell in enumerate(cells) if cell) for _, cells in lines[start:])
    right = max(_filled_width(cells) for _, cells in lines[start:])
    heads = (i for i in range(start) if _is_header(lines[i].cells, left, right))
    top = start - 1 if right - left == 1 and start else next(heads, start)
    return [Line(number, cells[left:right]) for number, cells in lines[top:]], top < start


def _filled_width(cells: Sequence[str]) -> int:
    return next((j for j in range(len(cells), 0, -1) if cells[j - 1]), 0)


def _is_header(cells: Sequence[str], left: int, right: int) -> bool:
    """Whether it has a name for each column, except perhaps the first. A title has not."""
    filled = sum(map(bool, cells))
    if filled == right - left - 1 and _filled_width(cells) in (right, right - 1):
        return filled > 1 or _filled_width(cells) == right
    return filled >= right - left and _filled_width(cells) == right


def _has_values(cells: list[str], last: list[str]) -> bool:
    """Whether a line may be a row: it has numbers where the last line has, and few words there."""
    if len(cells) == len(last) and any(map(is_number, last)):
        cells = [cell for cell, below in zip(cells, last, strict=True) if is_number(below)]
        labelled = is_number(last[0])
    else:
        labelled = True
    filled = [cell for cell in with_points(cells[:200]) if cell]
    values = filled[1:] if labelled and len(filled) > 1 and is_word(filled[0]) else filled
    if not any(map(is_word, values)):
        return bool(values)
    has_fraction = any(is_number(cell) and not is_whole(cell) for cell in values)
    return has_fraction and 2 * sum(map(is_word, filled)) <= len(filled) + labelled


def _check_widths(lines: Sequence[Line], source: str) -> None:
    for number, cells in lines:
        if len(cells) != len(lines[0].cells):
            raise InputError(
                f"The rows of {source} are ragged: line {number} has {len(cells)} cells, and line "
                f"{lines[0].number} has {len(lines[0].cells)}. Give every row the same length, and "
                "start a line of remarks with '# '."
            )


def _columns(
    names: list[str] | None, rows: Rows, source: str, kind: Kind, layout: Layout
) -> tuple[int | None, list[int]]:
    """The column of labels, and those of numbers. Row numbers and remarks are neither."""
    if kind == "distribution" and names and names[::2] == ["", "Freq"] and len(names) == 3:
        return 1, [2]  # a table of R's, whose labels may be numbers
    words = [
        j for j, cell in enumerate(rows[-1]) if not is_number(cell) and _is_text(names, rows, j)
    ]
    columns = [j for j in range(len(rows[0])) if j not in words]
    if words and columns and words[0] < columns[-1]:
        before = [j for j in range(words[0]) if not _is_row_number(names, rows, j)]
        if before and kind != "mechanism":
            raise readings.ambiguous_column([row[before[0]] for row in rows], source)
        return words[0], before + [j for j in columns if j > words[0]]
    index = layout.index
    if index is None and words and kind == "distribution":
        index = bool(names and not names[0])
    elif index is None and columns:
        numbers = [row[: len(columns)] for row in rows]
        index = readings.has_index(names, numbers, source, kind, layout.inputs)
    if words and (not index or (kind == "distribution" and not layout.index)):
        return words[0], columns[bool(index) :]
    return (0, columns[1:]) if index else (None, columns)


def _is_text(names: list[str] | None, rows: Rows, j: int) -> bool:
    """Labels may hold digits. A remark may not, since it would be a number with a slip in it."""
    column = [row[j] for row in rows]
    if not any(map(is_word, column)) or any(map(is_number, column)):
        return False
    if j == 0 or (j == 1 and len(rows[0]) > 2 and _is_row_number(names, rows, 0)):
        return True
    return len(rows) > 1 and not any(re.search(r"\d", _RANGE.sub("", cell)) for cell in column)


def _is_row_number(names: list[str] | None, rows: Rows, j: int) -> bool:
    column = [row[j] for row in rows]
    return all(map(is_whole, column)) if names and not names[j] else counts_from(column, 0, 1)


def _label(cell: str) -> str:
    is_marked = cell.startswith("'") and cell[1:].lstrip(" ").startswith(FORMULA_STARTS)
    return cell[1:] if is_marked else cell
