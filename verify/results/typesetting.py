"""Set a document as plain text, Markdown or LaTeX."""

import textwrap
from collections.abc import Callable, Iterable

from verify.errors import InputError
from verify.language.syntax import as_typed
from verify.lazy import late
from verify.results.document import Block, set_lines

_WIDTH = 100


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
