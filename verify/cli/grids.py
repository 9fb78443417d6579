"""Ranges of a parameter, as they are typed on the command line."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from verify.arithmetic import Number, is_infinite, to_text
from verify.errors import InputError
from verify.language.reader import read_constant

MAX_POINTS = 100_000


class GridAxis(NamedTuple):
    name: str
    ends: tuple[Number, Number] | None
    points: int | None


def read_range(text: str, option: str) -> GridAxis:
    """NAME, NAME=START:STOP or NAME=START:STOP:COUNT."""
    name, equals, rest = (part.strip() for part in text.partition("="))
    if name and not equals:
        return GridAxis(name, None, None)
    parts = [part.strip() for part in rest.split(":")]
    counted = len(parts) == 3 and parts[2].isdecimal() and len(parts[2]) < 10 and int(parts[2]) >= 2
    if name and (len(parts) == 2 or counted):
        start, stop = (read_constant(part, f"range of {name}") for part in parts[:2])
        if not is_infinite(start) and not is_infinite(stop):
            return GridAxis(name, (start, stop), int(parts[2]) if counted else None)
    raise InputError(_advice(text, option))


def _advice(text: str, option: str) -> str:
    return (
        f"{option} '{text}' must be NAME=START:STOP:COUNT, with finite ends and at least 2 points. "
        f"Write, for example, {option} t=0:1:101."
    )


def grid(texts: Sequence[str]) -> Iterator[dict[str, str]]:
    """Every combination of the ranges' evenly spaced values, as exact text."""
    axes = {}
    for text in texts:
        name, ends, count = read_range(text, "--sweep")
        if ends is None or count is None or name in axes:
            raise InputError(_advice(text, "--sweep") + " Sweep each name once.")
        axes[name] = (*ends, count)
    if (size := prod(count for _, _, count in axes.values())) > MAX_POINTS:
        raise InputError(f"The grid has {size} points, and the limit is {MAX_POINTS}. Use fewer.")
    values = [
        [to_text(start + (stop - start) * i / (count - 1)) for i in range(count)]
        for start, stop, count in axes.values()
    ]
    return (dict(zip(axes, point, strict=True)) for point in product(*values))
