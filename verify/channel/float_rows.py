"""The rows of a large text file as floats, which hold decimals of up to 15 digits unchanged."""

import re
from typing import Any

import numpy as np
import simdjson

from verify.channel.grid import Grid, check_size
from verify.channel.layout import Plan
from verify.channel.numerals import LONG, is_long
from verify.model.matrices.entries import Floats

_LONG_EXPONENT = re.compile(r"-\d\d\d")


def float_grid(raw: list[str], delimiter: str, plan: Plan, source: str) -> Grid | None:
    """The lines laid out as the first ones are. None leaves the file to the exact reader."""
    before, width = plan.columns[0], len(plan.columns)
    if before + width != len(plan.body[0].cells):
        return None
    margin = f" \t\r{delimiter}"
    numbers = [n for n in range(plan.body[0].number, len(raw) + 1) if raw[n - 1].strip(margin)]
    check_size(len(numbers), width, source)
    gap = r"[ \t]+" if delimiter == " " else re.escape(delimiter) + " *"
    labels = re.compile(rf'("(?:[^"]|"")*"|[^"{re.escape(delimiter)}\t]*){gap}' * before)
    floats, heads, short = np.empty((len(numbers), width)), [], True
    parser = simdjson.Parser()
    for row, number in zip(floats, numbers, strict=True):
        if not (head := labels.match(line := raw[number - 1].strip(margin))):
            return None
        heads.append(list(map(_unquoted, head.groups())))
        text = _with_commas(line[head.end() :], delimiter)
        values = _floats(text, parser)
        if len(values) != width or (not values.all() and _underflows(text)):
            return None
        row[:], short = values, short and not _has_long(text)
    return Grid(floats, source, plan.row_labels(heads), plan.column_labels(), numbers, short)


def _unquoted(cell: str) -> str:
    return (cell[1:-1].replace('""', '"') if cell.startswith('"') else cell).strip()


def _with_commas(text: str, delimiter: str) -> str:
    if delimiter == ",":
        return text.replace('"', "")
    text = text.replace('"', "").replace(",", ".")
    if delimiter == " " and ("  " in text or "\t" in text):
        return ",".join(text.split())
    return text.replace(delimiter, ",")


def _floats(text: str, parser: Any) -> Floats:
    """A row is nearly always a JSON array, for which there is a much faster parser."""
    try:
        return np.frombuffer(parser.parse(f"[{text}]").as_buffer(of_type="d"))
    except (ValueError, TypeError, RuntimeError):
        pass
    try:
        return np.array(text.split(","), dtype=float)  # such as .5
    except ValueError:
        return np.empty(0)


def _has_long(text: str) -> bool:
    ends = np.flatnonzero(np.frombuffer(f",{text},".encode(), np.uint8) == ord(","))
    return (ends[1:] - ends[:-1]).max() > LONG and any(map(is_long, text.split(",")))


def _underflows(text: str) -> bool:
    """Whether a positive entry was read as 0."""
    cells = text.split(",") if "0" * 200 in text or _LONG_EXPONENT.search(text) else ()
    return any(float(x) == 0 and x.lower().split("e")[0].strip("+-0. ") for x in cells)
