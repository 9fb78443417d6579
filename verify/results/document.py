"""A short mathematical text, written once and set as plain text, Markdown or LaTeX."""

import re
import textwrap
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from verify.errors import InputError
from verify.language.syntax import Node, as_typed
from verify.results.latex import escape_text, to_latex

Line: TypeAlias = Sequence[str | Node]  # words and formulas
_WIDTH = 100
SUFFIXES = {".md": "markdown", ".tex": "latex", ".txt": "text"}
_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\sloppy
\begin{document}"""


class Block(NamedTuple):
    """A heading or a paragraph has one line, and a list has one for each item."""

    kind: Literal["heading", "paragraph", "list"]
    lines: Sequence[Line]


def heading(text: str) -> Block:
    return Block("heading", [[text]])


def paragraph(*parts: str | Node) -> Block:
    return Block("paragraph", [parts])


def listed(lines: Iterable[Line]) -> Block:
    return Block("list", list(lines))


def joined(items: Iterable[Line], separator: str) -> list[str | Node]:
    return [part for item in items for part in (separator, *item)][1:]


def _set(block: Block, words: Callable[[str], str], formula: Callable[[Node], str]) -> list[str]:
    return [
        "".join(formula(part) if isinstance(part, Node) else words(part) for part in line)
        for line in block.lines
    ]


def _text(block: Block) -> str:
    lines = _set(block, str, lambda node: as_typed(node).replace(" ", "\0"))  # never broken
    if block.kind == "paragraph":
        lines = textwrap.wrap(lines[0], _WIDTH, break_long_words=False, break_on_hyphens=False)
    elif block.kind == "heading":
        lines.append("-" * len(lines[0]))
    return "\n".join("  " * (block.kind == "list") + line for line in lines).replace("\0", " ")


def _markdown(block: Block) -> str:
    def words(text: str) -> str:
        return re.sub(r"[\\`*_\[$#&~|]|<(?![= ])", r"\\\g<0>", text)

    def formula(node: Node) -> str:  # Markdown would read a backslash before punctuation itself
        spelled = {r"\,": "", r"\;": "", r"\{": r"\lbrace ", r"\}": r"\rbrace ", r"\|": r"\Vert "}
        spelled[r"\\"] = r"\cr"
        return (
            "$" + re.sub(r"\\\W", lambda m: spelled.get(m[0], m[0]), to_latex(node)).strip() + "$"
        )

    mark = {"heading": "## ", "paragraph": "", "list": "- "}[block.kind]
    return "\n".join(mark + line for line in _set(block, words, formula))


def _latex(block: Block) -> str:
    lines = _set(block, escape_text, lambda node: f"${to_latex(node)}$")
    if block.kind == "list":
        items = [rf"\item {{}}{line}" for line in lines]
        return "\n".join([r"\begin{itemize}", *items, r"\end{itemize}"])
    return rf"\subsection*{{{lines[0]}}}" if block.kind == "heading" else lines[0]


def typeset(blocks: Iterable[Block], format: str) -> str:
    """`format` is "text", "markdown" or "latex". The last is a whole document."""
    writers = {"text": _text, "markdown": _markdown, "latex": _latex}
    if not isinstance(format, str) or format not in writers:
        raise InputError(f"format = {format!r:.40} must be one of: {', '.join(writers)}.")
    parts = [writers[format](block) for block in blocks if block.lines]
    return "\n\n".join([_PREAMBLE, *parts, r"\end{document}"] if format == "latex" else parts)


def format_of(path: str) -> str:
    return SUFFIXES[Path(path).suffix.lower()]
