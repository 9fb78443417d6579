"""Names, numbers and users' text in LaTeX."""

import re
from decimal import Decimal

from flint import fmpq

_GREEK = (
    "alpha beta gamma delta zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon "
    "phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
_LETTERS = {
    **{letter: "\\" + letter for letter in _GREEK.split()},
    "eps": r"\varepsilon",
    "lam": r"\lambda",
    "inputs": r"|\mathcal{X}|",
    "outputs": r"|\mathcal{Y}|",
}
# Measures that prose names with no arguments, and the marks of what is left out.
_SIGNS = {"...": r"\cdots", "⋮": r"\vdots", "chi2": r"\chi^{2}", "H2": "H^{2}", "Dmax": r"D_{\max}"}
_NAME = re.compile(r"([A-Za-z]+)(?:_?([0-9]+)|_([A-Za-z0-9]+))?('*)")
_SHAPE = re.compile(r"([a-z])(\([a0-9/, ]+\))")  # the weight of a column, as in w(1, 1/a)
PROBABILITY = r"[KPQR]{1,2}\([A-Za-z](?:\|[A-Za-z])?\)"  # as in KP(B) and K(y|x)
_TEXT_ESCAPES = str.maketrans(
    {special: "\\" + special for special in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)
_MATH_ESCAPES = {special: "\\" + special for special in "#$%&_{}"} | {
    "\\": r"{\backslash}",
    "^": r"{\wedge}",
    "~": r"{\sim}",
    **{sign: f"{{{sign}}}" for sign in "<>|"},
}


def escape_text(text: str) -> str:
    """Any text, for LaTeX's text mode."""
    return text.translate(_TEXT_ESCAPES)


def math_text(text: str) -> str:
    r"""Any text, for math mode. MathJax reads no command inside \text, so none is put there."""
    pieces = filter(None, re.split(f"([{re.escape(''.join(_MATH_ESCAPES))}])", text))
    return "".join(_MATH_ESCAPES.get(piece) or rf"\text{{{piece}}}" for piece in pieces)


def upright(text: str) -> str:
    is_word = text.isascii() and text.isidentifier()
    return rf"\mathrm{{{escape_text(text)}}}" if is_word else math_text(text)


def symbol(text: str) -> str | None:
    """gamma1 is a Greek letter with a subscript. None for a name that is no letter."""
    if text in _SIGNS:
        return _SIGNS[text]
    if re.fullmatch(rf"{PROBABILITY}|K[PQ]'+", text):
        return text.replace("|", r" \mid ")
    if shape := _SHAPE.fullmatch(text):
        return f"{shape[1]}_{{{shape[2]}}}"
    if not (match := _NAME.fullmatch(text)) or not (letter := _letter(match[1])):
        return None
    index = match[2] or (match[3] and (symbol(match[3]) or upright(match[3])))
    return letter + (f"_{{{index}}}" if index else "") + match[4]


def _letter(word: str) -> str | None:
    return word if len(word) == 1 else _LETTERS.get(word)


def decimal_latex(text: str) -> str:
    """A leading ~ says that more digits follow."""
    digits, _, exponent = text.removeprefix("~").partition("e")
    digits += r"\ldots" * text.startswith("~")
    if not exponent:
        return digits
    return ("" if digits == "1" else rf"{digits} \cdot ") + f"10^{{{int(exponent)}}}"


def as_decimal(value: fmpq) -> str | None:
    """0.707971 for 707971/1000000, but nothing for 1/20 or 1/128, which are shorter as they are."""
    p, q = abs(int(value.p)), int(value.q)
    if q < 100 or max(p, q).bit_length() > 80 or 10**80 % q:
        return None
    shown = Decimal(f"{p * 10**80 // q}e-80").normalize()
    text = f"{shown:e}" if shown.adjusted() < -4 else f"{shown:f}"
    is_short = len(text) <= len(f"{p}/{q}") and Decimal(text).as_integer_ratio() == (p, q)
    return text if is_short else None
