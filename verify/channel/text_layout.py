"""Tell the titles and the labels of a text table from its numbers.

A line that may be numbers is never dropped in silence: it is read as numbers, or it is refused.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from verify.channel.numerals import BadEntry, is_number, is_whole, is_word, ratio
from verify.channel.text_lines import Line
from verify.errors import InputError

Kind: TypeAlias = Literal["mechanism", "distribution", "matrix"]
_LOOKED_AT = 3  # rows


@dataclass(frozen=True)
class Layout:
    """Whether the first row and the first column are labels. None leaves it to be seen."""

    header: bool | None = None
    index: bool | None = None


def table_lines(lines: list[Line]) -> list[Line]:
    """From the header on, without empty margins or columns of remarks."""
    lines = _labels_first(lines)
    start = next((i for i, line in enumerate(lines) if _has_values(line.cells)), None)
    if start is None:
        return []
    left = min(
        next(j for j, cell in enumerate(line.cells) if cell)
        for line in lines[start:]
        if any(line.cells)
    )
    right = max(_filled_width(line.cells) for line in lines[start:])
    heads = (i for i in range(start) if _is_header(lines[i].cells, left, right))
    top = start - 1 if right - left == 1 and start else next(heads, start)
    return [Line(line.number, line.cells[left:right]) for line in lines[top:]]


def _labels_first(lines: list[Line]) -> list[Line]:
    """Of the columns that hold no digit, the first is the labels, and the others are left out."""
    last = lines[-1].cells if lines else []
    full = [line.cells for line in lines if len(line.cells) == len(last)]
    words = [
        j
        for j, cell in enumerate(last)
        if is_word(cell) and not any(re.search(r"\d", row[j]) for row in full[1:] or full)
    ]
    if not any(words) or len(full) < 2:
        return lines
    labels = [] if is_word(last[0]) or not full[0][0] else words[:1]
    order = labels + [j for j in range(len(last)) if j == 0 or j not in words]
    return [
        Line(number, [cells[j] for j in order] if len(cells) == len(last) else cells)
        for number, cells in lines
    ]


def _filled_width(cells: Sequence[str]) -> int:
    return next((j for j in range(len(cells), 0, -1) if cells[j - 1]), 0)


def _is_header(cells: Sequence[str], left: int, right: int) -> bool:
    """Whether it has a name for each column, except perhaps the first. A title has not."""
    filled = sum(map(bool, cells))
    if filled == right - left - 1 and _filled_width(cells) in (right, right - 1):
        return filled > 1 or _filled_width(cells) == right
    return filled >= right - left and _filled_width(cells) == right


def _has_values(cells: Sequence[str]) -> bool:
    """Whether a line may be a row: it has numbers, and is not mostly words."""
    filled = [cell for cell in cells[:200] if cell]
    values = filled[1:] if len(filled) > 1 and is_word(filled[0]) else filled
    if not any(map(is_word, values)):
        return bool(values)
    has_fraction = any(is_number(cell) and not is_whole(cell) for cell in values)
    return has_fraction and 2 * sum(map(is_word, filled)) <= len(filled) + 1


def has_header(lines: Sequence[Line], source: str, kind: Kind) -> bool:
    first, rest = lines[0].cells, [line.cells for line in lines[1:]]
    if not rest or not _has_values(first):
        return bool(rest)
    if not first[0]:  # an empty corner, unless the rows below need their first cells
        return kind != "mechanism" or len(rest) < 2 or not _all_sum_to_one(rest)
    names = first[1:] if is_word(first[0]) else first
    if not all(map(is_whole, names)) or len(set(names)) < len(names):
        return False
    if len(first) + 1 == len(rest[0]) and all(len(row) == len(rest[0]) for row in rest):
        return len(rest) > 1
    if kind == "mechanism" and len(names) < len(first) and not is_word(rest[0][0]):
        return True
    if kind == "mechanism" and not _sums_to_one(names):
        return all(_sums_to_one(row) or _sums_to_one(row[1:]) for row in rest[:_LOOKED_AT])
    if kind == "distribution" and len(first) > 1:
        return len(rest) == 1 and len(first) > 2
    return _is_pandas_header(lines[0], rest, source, kind)


def _is_pandas_header(first: Line, rest: list[list[str]], source: str, kind: Kind) -> bool:
    """pandas numbers its columns 0, 1, 2, and writes a point in every float below them."""
    labelled = is_word(first.cells[0])
    if first.cells[labelled:] != list(map(str, range(len(first.cells) - labelled))):
        return False
    if len(rest) < 2 or any(is_whole(cell) or "/" in cell for row in rest for cell in row):
        return False
    if kind == "matrix" and len(first.cells) > 2:
        return True
    raise InputError(
        f"Line {first.number} of {source} is ambiguous: '{','.join(first.cells)}' may be numbers, "
        "or the column labels that pandas writes. Delete it if it is labels, or write its 0 as "
        "0.0 if it is numbers."
    )


def has_index(names: Sequence[str] | None, body: Sequence[Line], kind: Kind) -> bool:
    column, rows = [line.cells[0] for line in body], [line.cells for line in body[:_LOOKED_AT]]
    if (width := len(rows[0])) == 1:
        return False
    if all(map(is_word, column)) or (names and (not names[0] or len(names) + 1 == width)):
        return True
    if kind == "distribution":
        return width == 2 and len(body) > (1 if names else 2)
    if kind == "matrix" or len(set(column)) < len(column) or _all_sum_to_one(rows):
        return False
    may_be_labels = names is not None or all(is_whole(x) or not is_number(x) for x in column)
    return may_be_labels and 2 * sum(_sums_to_one(row[1:]) for row in rows) >= len(rows)


def _all_sum_to_one(rows: Sequence[Sequence[str]]) -> bool:
    return all(map(_sums_to_one, rows[:_LOOKED_AT]))


def _sums_to_one(cells: Sequence[str]) -> bool:
    """Roughly, which is enough to tell labels from probabilities."""
    try:
        return abs(sum(map(_rough, cells)) - 1) < 0.03
    except (BadEntry, OverflowError):
        return False


def _rough(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        numerator, denominator = ratio(cell)
        return numerator / denominator
