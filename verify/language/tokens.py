"""Split a formula into tokens, reading Greek letters and typeset symbols as their names."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from flint import fmpq, fmpz

MAX_DECIMAL_EXPONENT = 1000

_TOKEN = re.compile(
    r"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
      | (?P<power>⁻?[⁰¹²³⁴-⁹]+)
      | (?P<name>(?:χ²|[^\W\d⁰¹²³⁴-⁹])(?:χ²|[^\W⁰¹²³⁴-⁹])*['′]*)
      | (?P<symbol>\*\*|<=|>=|==|!=|\|\||\S)""",
    re.VERBOSE,
)
_SYMBOLS = {
    "**": "^",
    "≤": "<=",
    "⩽": "<=",
    "≥": ">=",
    "⩾": ">=",
    "||": ",",
    "‖": ",",
    "−": "-",
    "–": "-",
    "·": "*",
    "⋅": "*",
    "×": "*",
}
# Python counts these forms as letters, but ½ and the raised letter of aⁿ are no part of a name.
_NOT_LETTERS = ("<super>", "<fraction>", "<circle>")
_ALIASES = {"epsilon": "eps", "ln": "log"}
_LETTER_NAMES = {"epsilon": "eps", "lamda": "lambda"}


class Token(NamedTuple):
    kind: str  # "number", "name", "symbol" or "end"
    text: str
    start: int
    end: int


def tokenize(source: str) -> Iterator[Token]:
    for match in _TOKEN.finditer(source):
        kind, text = str(match.lastgroup), match.group()
        if kind == "power":
            for symbol in "^-" if text.startswith("⁻") else "^":
                yield Token("symbol", symbol, *match.span())
            kind, text = "number", unicodedata.normalize("NFKC", text.lstrip("⁻"))
        elif kind == "name" and not (text.isascii() or _is_name(text)):
            kind = "symbol"
        text = spell(text) if kind == "name" else _SYMBOLS.get(text, text)
        yield Token(kind, text, *match.span())
    yield Token("end", "", len(source), len(source) + 1)


def _is_name(text: str) -> bool:
    forms = map(unicodedata.decomposition, text.replace("χ²", "χ"))
    return spell(text)[0].isidentifier() and not any(f.startswith(_NOT_LETTERS) for f in forms)


def spell(name: str) -> str:
    """A name in Latin letters: ε is eps, and γ₁ is gamma1."""
    if not name.isascii():
        name = "".join(map(_latin, unicodedata.normalize("NFKC", name).replace("′", "'")))
    return _ALIASES.get(name, name)


def _latin(letter: str) -> str:
    words = unicodedata.name(letter, "").lower().split()
    if words[:1] != ["greek"]:
        return letter
    spelled = _LETTER_NAMES.get(words[-1], words[-1])
    return spelled.capitalize() if "capital" in words else spelled


def decimal_value(text: str) -> fmpq | None:
    """The rational that a decimal spells, or None if its exponent is past the limit."""
    digits, _, exponent = text.lower().partition("e")
    if len(exponent) > 8 or abs(int(exponent or 0)) > MAX_DECIMAL_EXPONENT:
        return None
    whole, _, fraction = digits.partition(".")
    return fmpq(fmpz(whole + fraction)) * fmpq(10) ** (int(exponent or 0) - len(fraction))
