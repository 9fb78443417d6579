"""Whether a first row or a first column of numbers is labels. Two readings are refused."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, TypeAlias

from verify.channel.labels import Labels, are_chosen, label_text
from verify.channel.numerals import BadEntry, is_number, is_whole, is_word, ratio
from verify.errors import InputError

Kind: TypeAlias = Literal["mechanism", "distribution", "matrix", "graph", "queries"]
Rows: TypeAlias = Sequence[Sequence[str]]
_LOOKED_AT = 3  # rows


@dataclass(frozen=True)
class Layout:
    """What is known of a table before it is read. None leaves it to be seen."""

    header: bool | None = None  # the first row is labels
    index: bool | None = None  # the first column is labels
    inputs: Labels | None = None  # of the other tables in the same question
    name: str = "K"  # of the array or sheet to take from a file that has several


class Ambiguous(InputError):
    """A table has two readings. The inputs of another table may yet decide between them."""


def has_header(rows: Rows, source: str, kind: Kind, inputs: Labels | None) -> bool:
    """For a first row with numbers in it."""
    first, *rest = rows
    if not first[0]:  # an empty corner, unless the rows below need their first cells
        return kind != "mechanism" or len(rest) < 2 or not all_sum_to_one(rest)
    corner = is_word(first[0])
    names = first[corner:]
    if not all(map(is_whole, names)) or len(set(names)) < len(names):
        return False
    if kind == "mechanism" and corner and not any(is_word(row[0]) for row in rest):
        return True
    if kind == "mechanism" and not sums_to_one(names):
        return all(sums_to_one(row) or sums_to_one(row[1:]) for row in rest[:_LOOKED_AT])
    if kind == "distribution" and len(names) > 1:  # labels over one row, unless it is two columns
        in_a_row = _increase(names) or _evenly_spaced(names)
        return len(rest) == 1 and in_a_row and (len(first) > 2 or not is_whole(rest[0][0]))
    may_be_labels = counts_from(names, 0) or (corner and len(names) > 2 and _evenly_spaced(names))
    if len(rest) < 2 or not may_be_labels:
        return False
    return _is_numbered([row[corner:] for row in rows], source, kind, inputs)


def _is_numbered(rows: Rows, source: str, kind: Kind, inputs: Labels | None) -> bool:
    """pandas names its columns 0, 1, 2, and writes a point in every float below them."""
    are_floats = _are_floats(rows[1:])
    if inputs and len(rows) - len(inputs) in (0, 1):
        return len(rows) > len(inputs)
    if are_floats and kind != "mechanism" and len(rows[0]) > 2:
        return True
    if not are_floats and (kind == "mechanism" or _is_distance(rows)):
        return False
    raise Ambiguous(
        f"The first row of {source} is ambiguous: '{','.join(rows[0]):.40}' may be numbers, or "
        f"column labels as pandas writes them. Delete it if it is labels, or write its "
        f"{rows[0][0]} as {rows[0][0]}.0 if it is numbers."
    )


def is_under_title(rows: Rows, source: str, kind: Kind) -> bool:
    """For rows under a line of one word fewer: a title, or R's header, which has no corner."""
    column = [row[0] for row in rows]
    if kind == "distribution" or not all(map(is_number, column)):
        return False
    if kind == "mechanism":
        return all_sum_to_one(rows) and set(column) != {"0"}
    if _is_distance(rows) or counts_from(column, 0, 1):
        return _is_distance(rows)
    raise ambiguous_column(column, source)


def has_index(
    names: Sequence[str] | None, rows: Rows, source: str, kind: Kind, inputs: Labels | None
) -> bool:
    """For a first column with numbers in it."""
    column = [row[0] for row in rows]
    if len(rows[0]) == 1:
        return False
    if names and not names[0]:
        return True
    if kind == "distribution":
        are_masses = not all(map(is_whole, column)) and sums_to_one(column)
        return len(rows[0]) == 2 and len(rows) > (1 if names else 2) and not are_masses
    if len(set(column)) < len(column):
        return False
    if kind == "mechanism":
        may_be_labels = names or all(is_whole(x) or not is_number(x) for x in column)
        fitting = [sums_to_one(row[1:]) for row in rows[:_LOOKED_AT]]
        return bool(may_be_labels) and not all_sum_to_one(rows) and 2 * sum(fitting) >= len(fitting)
    if kind == "graph":
        return len(rows[0]) == len(rows) + 1
    known = are_chosen(inputs) and set(map(label_text, inputs or ())) == set(column)
    are_losses = kind == "matrix" and len(rows[0]) > 2 and not _has_zero_diagonal(rows)
    is_numbering = len(rows) > 1 and counts_from(column, 0, 1)
    stands_out = is_numbering and (are_losses or _are_floats([row[1:] for row in rows]))
    if (stands_out or (names and (known or _evenly_spaced(column)))) and not _is_distance(rows):
        raise ambiguous_column(column, source)
    return False


def ambiguous_column(column: Sequence[str], source: str) -> Ambiguous:
    return Ambiguous(
        f"The first column of {source} is ambiguous: '{','.join(column[:8]):.40}' may be numbers, "
        "or the labels of the rows. Put an empty cell above it, in a header, if it is labels, "
        f"or write its {column[0]:.20} as {column[0]:.20}.0 if it is numbers."
    )


def counts_from(cells: Sequence[str], *starts: int) -> bool:
    return any(all(cell == str(i) for i, cell in enumerate(cells, start)) for start in starts)


def _are_floats(rows: Rows) -> bool:
    return not any(is_whole(cell) or "/" in cell for row in rows for cell in row)


def _wholes(cells: Sequence[str]) -> list[int]:
    return list(map(int, cells)) if all(len(x) < 19 and is_whole(x) for x in cells) else []


def _increase(cells: Sequence[str]) -> bool:
    return bool(wholes := _wholes(cells)) and wholes == sorted(wholes)


def _evenly_spaced(cells: Sequence[str]) -> bool:
    """In any order. Any two numbers are, so two count only if they are 0 and 1, or 1 and 2."""
    wholes = sorted(_wholes(cells))
    steps = {b - a for a, b in pairwise(wholes)}
    return wholes in ([0, 1], [1, 2]) or (len(wholes) > 2 and len(steps) == 1)


def _is_distance(rows: Rows) -> bool:
    """Whether a right guess costs nothing, which a row or a column of labels would spoil."""
    is_telling = min(len(rows), len(rows[0])) > 2 or len(rows) == len(rows[0])
    return is_telling and _has_zero_diagonal(rows)


def _has_zero_diagonal(rows: Rows) -> bool:
    return all(row[i] in ("0", "0.0") for i, row in enumerate(rows) if i < len(row))


def all_sum_to_one(rows: Rows) -> bool:
    return all(map(sums_to_one, rows[:_LOOKED_AT]))


def sums_to_one(cells: Sequence[str]) -> bool:
    """Roughly, which is enough to tell labels from probabilities."""
    try:
        return abs(sum(map(_rough, cells)) - 1) < 0.03
    except (BadEntry, OverflowError):
        return False


def _rough(cell: str) -> float:
    try:
        return float(cell)
    except (TypeError, ValueError):
        numerator, denominator = ratio(cell)
        return numerator / denominator
