"""A short mathematical text, written once and set as plain text, Markdown or LaTeX."""

import textwrap
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from verify.errors import InputError
from verify.language.syntax import Node, as_typed
from verify.lazy import late

Line: TypeAlias = Sequence[str | Node]  # words and formulas
_WIDTH = 100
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


def _text(block: Block) -> str:
    lines = set_lines(block, str, lambda node: as_typed(node).replace(" ", "\0"))  # never broken
    if block.kind in ("paragraph", "statement"):
        lines = textwrap.wrap(lines[0], _WIDTH, break_long_words=False, break_on_hyphens=False)
    elif block.kind == "heading":
        lines.append("-" * len(lines[0]))
    return "\n".join("  " * (block.kind == "list") + line for line in lines).replace("\0", " ")


_WRITERS: dict[str, Callable[[list[Block]], str]] = {
    "text": lambda blocks: "\n\n".join(map(_text, blocks)),
    "markdown": late("verify.results.notation.page", "markdown_page"),
    "latex": late("verify.results.notation.page", "latex_page"),
}


def typeset(blocks: Iterable[Block], format: str) -> str:
    """`format` is "text", "markdown" or "latex". The last is a whole document."""
    if not isinstance(format, str) or format not in _WRITERS:
        raise InputError(f"format = {format!r:.40} must be one of: {', '.join(_WRITERS)}.")
    return _WRITERS[format]([block for block in blocks if block.lines])


def format_of(path: str) -> str:
    return SUFFIXES[Path(path).suffix.lower()]
