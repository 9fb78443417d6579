"""Numbers, vectors and matrices, cut to what the eye takes in."""

from collections.abc import Sequence
from typing import Any

from verify.arithmetic import Number
from verify.language.parser import parse
from verify.language.syntax import Node, name
from verify.results.latex import to_latex
from verify.results.numbers import brief, decimal

SHOWN = 10  # rows and columns
_LONGEST = 12  # characters of an exact value


def at_a_glance(value: Any, digits: int = 6) -> str:
    """LaTeX that is exact where that is short, and otherwise a decimal with more to follow."""
    return to_latex(_cut(value, digits))


def _cut(value: Any, digits: int) -> Any:
    if not isinstance(value, Sequence):
        return _number(value, digits)
    kept = [_cut(item, digits) for item in value[:SHOWN]]
    if len(value) <= SHOWN:
        return kept
    return [*kept, [name("⋮")] if isinstance(value[0], Sequence) else name("...")]


def _number(value: Number, digits: int) -> Node:
    exact = brief(value)
    if len(exact) <= _LONGEST and not exact.startswith("~"):
        return parse(exact)[0]
    return Node("decimal", (), f"~{decimal(value, digits)}")
