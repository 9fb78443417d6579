"""A short mathematical text, written once for every format."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from verify.language.syntax import Node

Line: TypeAlias = Sequence[str | Node]  # words and formulas
SUFFIXES = {".md": "markdown", ".tex": "latex", ".txt": "text"}
TIMES = "   times "  # between a constraint and its multiplier


class Block(NamedTuple):
    """A list has a line for each item, and the rest have one. A statement opens with a formula."""

    kind: Literal["heading", "paragraph", "statement", "list"]
    lines: Sequence[Line]


def heading(text: str) -> Block:
    return Block("heading", [[text]])


def paragraph(*parts: str | Node) -> Block:
    return Block("paragraph", [parts])


def stated(*parts: str | Node) -> Block:
    return Block("statement", [parts])


def listed(lines: Iterable[Line]) -> Block:
    return Block("list", list(lines))


def joined(items: Iterable[Line], separator: str) -> list[str | Node]:
    return [part for item in items for part in (separator, *item)][1:]


def set_lines(
    block: Block, words: Callable[[str], str], formula: Callable[[Node], str]
) -> list[str]:
    return [
        "".join(formula(part) if isinstance(part, Node) else words(part) for part in line)
        for line in block.lines
    ]


def format_of(path: str) -> str:
    return SUFFIXES[Path(path).suffix.lower()]
