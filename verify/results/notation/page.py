"""A text as Markdown, or as a LaTeX document in which long formulas are displayed."""

import re
from collections.abc import Iterable, Sequence

from verify.language.syntax import Node
from verify.results.document import TIMES, Block, set_lines
from verify.results.latex import to_latex
from verify.results.notation.prose import with_formulas
from verify.results.notation.symbols import escape_text
from verify.results.notation.widths import LINE, abbreviated, width

_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\setlength{\lineskiplimit}{2pt}
\setlength{\lineskip}{3pt}
\renewcommand{\arraystretch}{1.3}
\raggedright
\begin{document}"""
_INLINE = 60  # characters; a wider formula is displayed
# Markdown would read a backslash before punctuation itself.
_SPELLED = {
    r"\,": " ",
    r"\;": "",
    r"\{": r"\lbrace ",
    r"\}": r"\rbrace ",
    r"\|": r"\Vert ",
    r"\\": r"\cr",
}


def markdown_page(blocks: Iterable[Block]) -> str:
    return "\n\n".join(_markdown(_in_type(block)) for block in blocks)


def latex_page(blocks: Iterable[Block]) -> str:
    return "\n\n".join([_PREAMBLE, *(_latex(_in_type(b)) for b in blocks), r"\end{document}"])


def _in_type(block: Block) -> Block:
    """With the formulas that its words hold picked out. Type has no columns to space by."""

    def parts(part: str | Node) -> Iterable[str | Node]:
        if isinstance(part, Node):
            return [part]
        return with_formulas(", with multiplier " if part == TIMES else part)

    return block._replace(lines=[[x for part in line for x in parts(part)] for line in block.lines])


def _markdown(block: Block) -> str:
    def words(text: str) -> str:
        return re.sub(r"[\\`*_\[$#&~|]|<(?![= ])", r"\\\g<0>", text)

    def formula(node: Node) -> str:
        latex = to_latex(node)
        return "$" + re.sub(r"\\\W", lambda m: _SPELLED.get(m[0], m[0]), latex).strip() + "$"

    mark = {"heading": "## ", "list": "- "}.get(block.kind, "")
    return "\n".join(mark + line for line in set_lines(block, words, formula))


def _latex(block: Block) -> str:
    lines = [_line(line, block.kind == "statement") for line in block.lines]
    if block.kind == "list":
        items = [r"\item " + "{}" * line.startswith("[") + line for line in lines]
        return "\n".join([r"\begin{itemize}", *items, r"\end{itemize}"])
    return rf"\subsection*{{{lines[0]}}}" if block.kind == "heading" else lines[0]


def _line(parts: Sequence[str | Node], displays_first: bool) -> str:
    """A displayed formula takes the punctuation after it along."""
    rest, pieces = [part for part in parts if part != ""], list[str]()
    taken = {name for part in rest if isinstance(part, Node) for name in part.names}
    while rest:
        if isinstance(part := rest.pop(0), str):
            pieces.append(escape_text(part))
        elif width(part) <= _INLINE and (pieces or not displays_first):
            pieces.append(_inline(part))
        else:
            mark = ""
            if rest and isinstance(rest[0], str) and (found := re.match(r"[,.;:] ?", rest[0])):
                mark, rest[0] = found[0].strip(), rest[0][found.end() :]
            lines = abbreviated(part, taken)
            taken.update(line.args[0].text for line in lines[1:])
            pieces.append(_displayed(lines, mark))
    return "".join(pieces).strip()


def _inline(formula: Node) -> str:
    r"""\frac is set at full size, unless it is of two symbols."""
    latex = to_latex(formula, breakable=True)
    has_fraction = any(part.op == "/" and part.size > 3 for part in formula.walk())
    return "$" + r"\displaystyle " * has_fraction + latex + "$"


def _displayed(lines: Sequence[Node], mark: str) -> str:
    openings = ["", r"\text{where } ", *[""] * len(lines)]
    marks = [*"," * (len(lines) - 1), mark]
    texts = [
        opening + to_latex(line, breakable=True) + end
        for opening, line, end in zip(openings, lines, marks, strict=False)
    ]
    if max(map(width, lines)) > LINE:  # TeX breaks only what is set as part of a paragraph
        body = " \\\\\n".join(rf"$\displaystyle {text}$" for text in texts)
        return f"\n\\begin{{center}}\n{body}\n\\end{{center}}\n"
    if len(texts) == 1:
        return f"\n\\[ {texts[0]} \\]\n"
    return "\n\\begin{gather*}\n" + " \\\\\n".join(texts) + "\n\\end{gather*}\n"
