"""How every result lays out its text."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from verify.terminal import visible

Rows: TypeAlias = Iterable[tuple[str, object]]
_LABEL_WIDTH = 12


def verdict_text(verdict: str, tight: bool | None) -> str:
    return verdict + {True: ", tight", False: ", not tight", None: ""}[tight]


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """The lines of a table, with each column as wide as its longest cell."""
    rows = [[visible(cell).replace("\n", r"\n") for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def labelled(heading: str, rows: Rows, notes: Iterable[str] = ()) -> str:
    """A heading over labelled lines. Rows with nothing to say are left out."""
    margin = " " * (2 + _LABEL_WIDTH)
    lines = [
        f"  {label:<{_LABEL_WIDTH}}" + textwrap.indent(str(value), margin).lstrip()
        for label, value in (*rows, *(("note", note) for note in notes))
        if value is not None and str(value)
    ]
    return visible("\n".join([heading, *lines]))
