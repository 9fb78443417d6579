"""Find the formulas in a sentence, so that they can be set as mathematics.

A stretch is a formula if the language reads it and it has a symbol, a function or a relation.
"""

import re
from collections.abc import Iterator
from contextlib import suppress

from verify.errors import InputError
from verify.language.parser import parse
from verify.language.syntax import SIZES, STANDARD_OBJECTS, Node, name
from verify.results.latex import chained
from verify.results.notation.symbols import PROBABILITY, symbol

_START = re.compile(r"(?<![\w.'#])(?:\w|(?<!\S)-(?=\w))|(?<!\w)\(", re.ASCII)
_WORD = re.compile(r"-?(?:\d+(?:\.\d+)?(?:e[-+]?\d+)?(?!\w)|\w+(?:'+(?!\w))?)?", re.ASCII)
_FACTOR = r"(?:[b-zB-HJ-Z]|eps|delta|gamma|alpha)\b(?!-)|(?:log|min|max)\("
_JUXTAPOSED = re.compile(rf"(?:(?<=\))|(?<=\b[b-z])) (?={_FACTOR})")  # as in (1 - t) R
_OPERATOR = re.compile(rf" (?:[-+*/@=<>]|[<>=]=) |[*/^]|{_JUXTAPOSED.pattern}")
_WORDS = ("a", "I", "z3", *SIZES)  # alone, these are no symbols
_ARTICLE = re.compile(r"(?:^|[.:;] )A ")
# What prose writes and the language does not: a probability, and a measure with no arguments.
_ATOM = re.compile(rf"\b(?:{PROBABILITY}|(?:chi2|H2|TV|KL|Dmax|eta_[A-Z]+)\b(?!\())")


def with_formulas(text: str) -> Iterator[str | Node]:
    done = position = 0
    articles = {found.end() - 2 for found in _ARTICLE.finditer(text)}
    while start := _START.search(text, position):
        position = start.end()
        if start.start() in articles:
            continue
        for end in reversed(list(_ends(text, start.start()))):
            if formula := _formula(text[start.start() : end]):
                yield from (text[done : start.start()], formula)
                done = position = end
                break
    yield text[done:]


def _ends(text: str, position: int) -> Iterator[int]:
    """Where each operand ends, in a run of operands and operators."""
    while word := _WORD.match(text, position):
        yield (position := word.end())
        if text.startswith("(", position):
            yield (position := _closed(text, position))
        if not (operator := _OPERATOR.match(text, position)):
            return
        position = operator.end()


def _closed(text: str, start: int) -> int:
    depth = 0
    for end in range(start, len(text)):
        if not (depth := depth + (text[end] == "(") - (text[end] == ")")):
            return end + 1
    return start


def _formula(text: str) -> Node | None:
    if text.isidentifier():
        is_symbol = text in STANDARD_OBJECTS or (symbol(text) and text not in _WORDS)
        return name(text) if is_symbol else None
    if text.startswith("(") and _closed(text, 0) == len(text):
        inside = _read(f"[{text[1:-1]}]")  # a tuple, or one formula in brackets
        return inside if inside and inside.args[1:] and _is_symbolic(inside) else None
    return found if (found := _read(text)) and _is_symbolic(found) else None


def _read(text: str) -> Node | None:
    atoms = {atom: f"atom{n}_" for n, atom in enumerate(_ATOM.findall(text))}
    with suppress(InputError):
        found = chained(parse(_ATOM.sub(lambda atom: atoms[atom[0]], _JUXTAPOSED.sub("*", text))))
        return found.substitute({key: name(atom) for atom, key in atoms.items()})
    return None


def _is_symbolic(node: Node) -> bool:
    """Unlike 1/2 and and/or."""
    if node.op in ("name", "object"):
        return bool(symbol(node.text)) or node.text in STANDARD_OBJECTS
    if node.op in ("list", "/", "neg"):
        return any(map(_is_symbolic, node.args))
    return bool(node.args)
