"""Split CSV, TSV or whitespace text into cells, with decimal commas turned into points."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from verify.channel.numerals import is_word
from verify.errors import InputError

_SPACED_COMMAS = re.compile(r"(^|\s)\d+,\d+([eE][+-]?\d+)?\s+\d")
_COMMA_DECIMAL = re.compile(r"[+-]?\d*,\d+([eE][+-]?\d+)? ?%?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,.])\d{3}")


class Line(NamedTuple):
    number: int
    cells: list[str]


def raw_lines(text: str) -> list[str]:
    """With their ends. A comment is left as an empty line, so that the numbering holds."""
    content = text.replace("\u2212", "-").replace("\xa0", " ").encode()
    lines = map(bytes.decode, content.splitlines(keepends=True))  # text would split at more marks
    return ["" if _is_comment(line.lstrip()) else line for line in lines]


def _is_comment(line: str) -> bool:
    """As NumPy writes one. A label such as #1, or a spreadsheet's #N/A, is none."""
    if not line.startswith("#"):
        return line.startswith("```")
    return line[1:2].strip() in ("", "#") or not re.search(r"\d[\s,;]*$", line)


def delimiter_of(lines: list[str]) -> str:
    """Read off the last lines with a digit, since a title may hold any punctuation."""
    numeric = (line.strip() for line in reversed(lines) if re.search(r"\d", line))
    ends = [re.sub(r'"[^"]*"', "1", line) for line in islice(numeric, 2)] or [""]
    if (
        len(ends) == 2
        and all(re.fullmatch(r"0,\d+", line) for line in ends)
        and ends != ["0,1"] * 2
    ):
        return ";"  # one column with decimal commas
    found = next((mark for mark in "\t;|," if mark in ends[0] and _separates(mark, ends[0])), " ")
    return "," if found == " " and len(ends[0].split()) == 1 else found


def _separates(mark: str, line: str) -> bool:
    """Whether the mark is between cells, and not inside a label or a number."""
    if mark == ",":
        return not _SPACED_COMMAS.search(line[-200:])
    last = line.rstrip(mark + " ").rsplit(mark, 1)[-1].strip()
    return not is_word(last) or "," not in last or bool(_COMMA_DECIMAL.fullmatch(last))


def split(lines: list[str], delimiter: str, source: str) -> list[Line]:
    """The lines that are not blank."""
    spaced = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader(
        spaced if delimiter == " " else lines, delimiter=delimiter, skipinitialspace=True
    )
    try:
        found = [Line(reader.line_num, list(map(str.strip, cells))) for cells in reader]
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num} of {source}: {error}. Correct it.") from error
    return [line for line in found if any(line.cells)]


def with_points(lines: list[Line]) -> Iterator[Line]:
    for number, cells in lines:
        if "," in "".join(cells):
            cells = [c.replace(",", ".") if _COMMA_DECIMAL.fullmatch(c) else c for c in cells]
        yield Line(number, cells)


def refuse_thousands(lines: list[Line], marks: str, source: str) -> None:
    """1,200 and 1.200 can be read in two ways, unless a number such as 0,5 shows which."""
    cells = [(line.number, cell) for line in lines for cell in line.cells]
    decimal = {cell[1] for _, cell in cells if cell.startswith(("0,", "0."))}
    for number, cell in cells:
        if (match := _THOUSANDS.fullmatch(cell)) and match[1] in set(marks) - decimal:
            raise InputError(
                f"'{cell}' on line {number} of {source} is ambiguous: '{match[1]}' may be a "
                "decimal mark or separate thousands. Write numbers with no thousands separator."
            )
