"""Write a mechanism so that reading it back loses nothing."""

import csv
import io
import json
import re
from collections.abc import Hashable
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from verify.arithmetic import rational
from verify.channel.labels import Labels
from verify.channel.layout import FORMULA_STARTS
from verify.channel.table import Table
from verify.errors import InputError
from verify.saving import check_writable, write_bytes
from verify.storage import FilePath

TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".json", "")
_NEGATIVE = re.compile(r"-\d+(\.\d+)?", re.ASCII)


def write(path: FilePath, table: Table, inputs: Labels, outputs: Labels) -> None:
    check_writable(path)
    suffix = Path(path).suffix.lower()
    if suffix == ".npy":
        content = _array(table, path)
    elif suffix == ".json":
        document: dict[str, Any] = {"inputs": inputs, "outputs": outputs, "K": _cells(table)}
        if _are_decimals(table):
            document["K"] = table.floats.tolist()
        content = (json.dumps(document, default=str) + "\n").encode()
    elif suffix in TEXT_SUFFIXES:
        content = _text(table, inputs, outputs, "\t" if suffix in (".tsv", ".txt") else ",")
    else:
        raise InputError(f"'{path}' must end in .csv, .tsv, .txt, .json or .npy. Rename it.")
    write_bytes(path, content)


def _are_decimals(table: Table) -> bool:
    """Whether the entries were given as Decimals, which floats show and whose rows sum to 1."""
    if table.from_floats or table.rounding or table.notes:
        return False
    cells = chain.from_iterable(table.grid.cells)
    return all(isinstance(x, Decimal) and x == Decimal(repr(float(x))) for x in cells)


def _cells(table: Table) -> list[list[str]]:
    """Entries that carry rounding are written as they came, and so go on carrying it."""
    if table.from_floats:
        return [list(map(repr, row.tolist())) for row in table.grid.cells]
    if _are_decimals(table):
        return [[f"{x:f}" if 0 < x < 1 else f"{x:.1f}" for x in row] for row in table.grid.cells]
    rows = table.grid.cells if table.rounding else map(table.row, range(table.shape[0]))
    return [list(map(str, row)) for row in rows]


def _array(table: Table, path: FilePath) -> bytes:
    floats = table.grid.cells if table.from_floats else table.floats
    if not table.rounding and not table.from_floats:
        for i, row in enumerate(floats):
            if tuple(map(rational, row.tolist())) != table.row(i):
                raise InputError(
                    f"'{path}' would hold floats, and these entries are exact. Save to .csv or "
                    ".json, or call numpy.save(path, numpy.asarray(K)) to accept the rounding."
                )
    stream = io.BytesIO()
    np.save(stream, floats)
    return stream.getvalue()


def _text(table: Table, inputs: Labels, outputs: Labels, delimiter: str) -> bytes:
    rows: list[list[Any]] = _cells(table)
    is_numbered = (inputs, outputs) == tuple(tuple(range(size)) for size in table.shape)
    if not is_numbered or _are_decimals(table):  # pandas takes the first row for a header
        body = ([_inert(label), *row] for label, row in zip(inputs, rows, strict=True))
        rows = [["", *map(_inert, outputs)], *body]
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return stream.getvalue().encode()


def _inert(label: Hashable) -> str:
    """Text that a spreadsheet will not run, and that is not taken for a comment."""
    text = str(label)
    is_safe = _NEGATIVE.fullmatch(text) or not text.lstrip(" ").startswith(FORMULA_STARTS)
    return text if is_safe else "'" + text
