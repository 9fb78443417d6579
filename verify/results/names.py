"""Recognise a witness as a mechanism that has a name."""

import re
from contextlib import suppress
from itertools import groupby

from verify.errors import Undecidable
from verify.model.channels import columns
from verify.model.divergences import Matrix, Vector
from verify.model.instance import Cascade
from verify.model.repeated import times_of
from verify.results.numbers import brief

_LARGEST = 64


def mechanism_name(matrix: Matrix) -> str | None:
    if isinstance(matrix, Cascade):
        runs = groupby(matrix.stages, lambda stage: _name(stage) or "a stage")
        return ", then ".join(f"{sum(map(times_of, run))} x {label}" for label, run in runs)
    return _name(matrix)


def without_numbers(name: str) -> str:
    """BSC for BSC(1/7), and the like."""
    return re.split(r"[(,]", name)[0]


def _name(matrix: Matrix) -> str | None:
    if len(matrix) > _LARGEST:
        return None
    with suppress(Undecidable):
        used = [column for column in columns(matrix) if any(entry != 0 for entry in column)]
        rows: list[Vector] = []
        for row in columns(used):
            rows += [] if row in rows else [row]
        return _name_of_distinct(rows)
    return None


def _name_of_distinct(rows: Matrix) -> str | None:
    shape = len(rows), len(rows[0])
    if shape[0] == 1:
        return "constant mechanism"
    shapes = sorted(columns(rows), key=lambda column: [float(entry) for entry in column])
    if shape == (2, 2):
        entries = [entry for row in rows for entry in row]
        if rows[0][0] == rows[1][1]:
            return "identity" if 0 in entries else f"BSC({brief(min(entries))})"
        leak = next((sum(column) for column in shapes if 0 in column), None)
        return None if leak is None else f"Z-channel({brief(leak)})"
    if shape[0] == shape[1] and all(sorted(c) == sorted(rows[0]) for c in (*rows, *shapes)):
        low, *middle, high = sorted(rows[0])
        if all(entry == low for entry in middle):
            return (
                "identity"
                if low == 0
                else f"{shape[0]}-ary randomized response, truthful with probability {brief(high)}"
            )
    revealing = [column for column in shapes if 0 in column]
    if shape == (2, 4) and len(revealing) == 2 and all(c[::-1] in shapes for c in shapes):
        return f"quaternary mechanism, revealing with probability {brief(sum(revealing[0]))}"
    return None
