"""CSV, TSV or whitespace text as a grid: exactly, or as floats when it is a large mechanism."""

import csv
import re
from collections.abc import Iterable
from itertools import islice

from verify.channel.grid import Grid
from verify.channel.layout import Line, grid_of_lines, plan_of
from verify.channel.numerals import is_number, is_word, with_points
from verify.channel.readings import Kind, Layout
from verify.errors import InputError

_LARGE = 1 << 17  # characters
_HEAD = 16  # lines that show the layout
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,.])\d{3}")


def parse(text: str, source: str, kind: Kind, layout: Layout) -> Grid:
    ends = text.split("\n" if "\n" in text else "\r")
    has_marks = "#" in text or "`" in text
    raw = ["" if _is_comment(line.lstrip()) else line for line in ends] if has_marks else ends
    delimiter = _delimiter(raw, source)
    if kind == "mechanism" and len(text) > _LARGE:
        from verify.channel.float_rows import float_grid

        head = _split(raw[:_HEAD], delimiter, source)
        plan = plan_of(head, source, kind, layout)
        if plan and (grid := float_grid(raw, delimiter, plan, source)):
            return grid
    lines = _split(raw, delimiter, source)
    if kind != "mechanism":
        _refuse_thousands(lines, ",." if kind == "distribution" else ",", source)
    return grid_of_lines(lines, source, kind, layout)


def _is_comment(line: str) -> bool:
    """As NumPy writes one. A label such as #1, or a spreadsheet's #N/A, is none."""
    if not line.startswith("#"):
        return line.startswith("```")
    return line[1:2].strip() in ("", "#") or not re.search(r"\d[\s,;]*$", line)


def _delimiter(raw: list[str], source: str) -> str:
    """The one that leaves the fewest words in the last rows. A title may hold any punctuation."""
    last = list(islice((line.strip() for line in reversed(raw) if re.search(r"\d", line)), 2))
    if last[1:] and all(re.fullmatch(r"0,\d+", line) for line in last) and set(last) != {"0,1"}:
        return ";"  # one column with decimal commas

    def faults(mark: str) -> tuple[int, int, bool]:
        rows = [with_points(cells[:50]) for _, cells in _split(last, mark, source, strict=False)]
        split = [row for row in rows if len(row) > 1 and any(map(is_number, row))]
        return -len(split), sum(is_word(cell) for row in split for cell in row), raw[0][:1] != mark

    return min([mark for mark in "\t;|, " if mark in "".join(last[:1])] or ",", key=faults)


def _split(raw: Iterable[str], delimiter: str, source: str, strict: bool = True) -> list[Line]:
    """The lines that are not blank."""
    spaced = (
        (x.replace("\t", " ").replace("\xa0", " ").strip() for x in raw)
        if delimiter == " "
        else raw
    )
    reader = csv.reader((x + "\n" for x in spaced), delimiter=delimiter, skipinitialspace=True)
    try:
        found = [Line(reader.line_num, list(map(str.strip, cells))) for cells in reader]
    except csv.Error as error:
        if not strict:
            return []
        raise InputError(f"Line {reader.line_num} of {source}: {error}. Correct it.") from error
    return [line for line in found if any(line.cells)]


def _refuse_thousands(lines: list[Line], marks: str, source: str) -> None:
    """1,200 and 1.200 can be read in two ways, unless a number such as 0,5 shows which."""
    cells = [(line.number, cell) for line in lines for cell in line.cells]
    decimal = {cell[1] for _, cell in cells if cell.startswith(("0,", "0."))}
    for number, cell in cells:
        if (match := _THOUSANDS.fullmatch(cell)) and match[1] in set(marks) - decimal:
            raise InputError(
                f"'{cell}' on line {number} of {source} is ambiguous: '{match[1]}' may be a "
                "decimal mark or separate thousands. Write numbers with no thousands separator."
            )
