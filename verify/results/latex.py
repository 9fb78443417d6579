"""Formulas in a paper's notation, in LaTeX that MathJax, MathML converters and mathtext read."""

import re
from collections.abc import Sequence
from typing import Any

from flint import fmpq

from verify.arithmetic import Interval, Real, is_infinite, rational, to_text
from verify.language.parser import parse
from verify.language.syntax import INFINITY, ONE, STANDARD_OBJECTS, Node, apply, number
from verify.language.vocabulary import CLASSES, QUANTITIES
from verify.results.numbers import decimal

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
_NAME = re.compile(r"([A-Za-z]+)(?:_?([0-9]+)|_([A-Za-z0-9]+))?('*)")
_RELATIONS = {"<=": r"\leq", ">=": r"\geq", "==": "=", "<": "<", ">": ">"}
_SUM, _SIGN, _PRODUCT, _FRACTION, _POWER, _ATOM = range(6)
_STRENGTH = {"+": _SUM, "-": _SUM, "neg": _SIGN, "*": _PRODUCT, "/": _FRACTION}
_STRENGTH |= {"mixture": _SUM, "@": _PRODUCT, "product": _PRODUCT, "^": _POWER, "exp": _POWER}
# Keyed by a word and its number of arguments. Any other word is set upright before its arguments.
_TEMPLATES = {
    ("/", 2): r"\frac{#1}{#2}",
    ("exp", 1): r"e^{#1}",
    ("Phi", 1): r"\Phi\left(#1\right)",
    ("phi", 1): r"\varphi\left(#1\right)",
    ("probit", 1): r"\Phi^{-1}\left(#1\right)",
    ("sqrt", 1): r"\sqrt{#1}",
    ("abs", 1): r"\left|#1\right|",
    ("ceil", 1): r"\left\lceil #1\right\rceil ",
    ("floor", 1): r"\left\lfloor #1\right\rfloor ",
    ("product of copies", 2): r"{#1}^{\otimes #2}",
    ("joint of copies", 2): r"\mathrm{joint}_{#2}(#1)",
}
_BUILT_IN = ("log", "tanh", "cosh", "sinh", "min", "max")
_TEXT_ESCAPES = str.maketrans(
    {special: "\\" + special for special in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def escape_text(text: str) -> str:
    """Any text, for LaTeX's text mode."""
    return text.translate(_TEXT_ESCAPES)


def to_latex(x: Any) -> str:
    """Math-mode LaTeX for a formula, its text, a number, or nested sequences of those."""
    if isinstance(x, str):
        first, *links = parse(x)
        rest = (f" {_RELATIONS[link.op]} {_latex(link.args[1])}" for link in links)
        return _latex(first) + "".join(rest)
    if isinstance(x, Sequence):
        return _table(x)
    if isinstance(x, Interval) or (isinstance(x, float) and not is_infinite(x)):
        return _decimal(decimal(x) if isinstance(x, Interval) else f"{x:.10g}")
    return _latex(_node(x))


def _decimal(text: str) -> str:
    digits, _, exponent = text.replace("~", r"{\sim}").partition("e")
    return digits + (rf" \cdot 10^{{{int(exponent)}}}" if exponent else "")


def _node(x: Any) -> Node:
    if isinstance(x, Node):
        return x
    if isinstance(x, Real):
        return parse(to_text(x))[0]
    if is_infinite(x):
        return INFINITY if x > 0 else apply("neg", INFINITY)
    return number(x if isinstance(x, fmpq) else rational(x))


def _table(items: Sequence[Any]) -> str:
    rows = [item.args if getattr(item, "op", "") == "list" else item for item in items]
    if not all(isinstance(row, Sequence) and not isinstance(row, str) for row in rows):
        return _bracketed(", ".join(map(to_latex, items)))
    lines = (" & ".join(map(to_latex, row)) for row in rows)
    return r"\begin{pmatrix} " + r" \\ ".join(lines) + r" \end{pmatrix}"


def _latex(node: Node) -> str:
    op, args = node.op, node.args
    if not args:
        return _leaf(node)
    if op in _RELATIONS:
        return f"{_latex(args[0])} {_RELATIONS[op]} {_latex(args[1])}"
    if op in CLASSES:
        return _membership(node)
    if node.text in STANDARD_OBJECTS:
        return node.text
    if op in ("@", "product"):
        return (r"\, " if op == "@" else r" \otimes ").join(_operand(x, _POWER) for x in args)
    if op == "mixture":
        terms = (apply("*", *term) for term in zip(args[::2], args[1::2], strict=True))
        return " + ".join(map(_latex, terms))
    if op in ("+", "-"):
        return f"{_latex(args[0])} {op} {_operand(args[1], _PRODUCT)}"
    if op == "neg":
        return "-" + _operand(args[0], _PRODUCT)
    if op == "*":
        left, right = _operand(args[0], _SIGN), _operand(args[1], _PRODUCT)
        needs_dot = right[0].isdigit() or right.startswith(r"\frac")
        return left + (r" \cdot " if needs_dot else r"\, ") + right
    if op == "^":
        return f"{{{_operand(args[0], _ATOM)}}}^{{{_latex(args[1])}}}"
    return _table(args) if op == "list" else _call(op, args)


def _membership(call: Node) -> str:
    args = tuple(arg for arg in call.args if arg.op != "of")
    mechanism = _latex(call.args[-1].args[0]) if len(args) < len(call.args) else "K"
    return rf"{mechanism} \in {_call(call.op, args)}"


def _own_template(word: str, count: int) -> str | None:
    """That of a quantity or a class, whose last template is for all of its arguments."""
    definition = QUANTITIES.get(word) or CLASSES.get(word)
    if definition is None or (missing := len(definition.kinds) - count) >= len(definition.latex):
        return None
    return definition.latex[-1 - missing]


def _call(word: str, args: tuple[Node, ...]) -> str:
    if word == "exp" and args[0] == ONE:
        return "e"
    parts = [_latex(arg) for arg in args]
    if word.endswith("of copies"):
        parts[0] = _operand(args[0], _ATOM if word.startswith("product") else _SUM)
    if template := _TEMPLATES.get((word, len(args))) or _own_template(word, len(args)):
        return re.sub(r"#([1-9])", lambda match: parts[int(match[1]) - 1], template)
    head = "\\" + word if word in _BUILT_IN else _upright(word)
    if word in ("min", "max"):
        return head + r"\left\{" + r",\; ".join(parts) + r"\right\}"
    return head + _bracketed(", ".join(parts))


def _leaf(node: Node) -> str:
    if node.op in ("name", "object", "row"):
        return _name(node.text.removeprefix("row "))
    if node.op == "decimal":
        return _decimal(node.text)
    if node.op == "inf":
        return r"\infty"
    value = node.value
    return (
        node.text if value.q == 1 else "-" * (value < 0) + rf"\frac{{{abs(value.p)}}}{{{value.q}}}"
    )


def _name(text: str) -> str:
    """gamma1 is a Greek letter with a subscript. A name that is no letter stays upright text."""
    match = _NAME.fullmatch(text)
    letter = match and _letter(match[1])
    if not match or not letter:
        return _upright(text)
    index = match[2] or (match[3] and (_letter(match[3]) or _upright(match[3])))
    return letter + (f"_{{{index}}}" if index else "") + match[4]


def _letter(word: str) -> str | None:
    return word if len(word) == 1 else _LETTERS.get(word)


def _upright(text: str) -> str:
    return (
        (r"\mathrm{" if text.isascii() and text.isidentifier() else r"\text{")
        + escape_text(text)
        + "}"
    )


def _operand(node: Node, least_strength: int) -> str:
    strength = _STRENGTH.get(node.op, _ATOM)
    if node.op == "number" and node.value.q != 1:
        strength = _FRACTION
    text = _latex(node)
    if text.startswith("-"):
        strength = min(strength, _SIGN)
    return text if strength >= least_strength else _bracketed(text)


def _bracketed(text: str) -> str:
    return rf"\left({text}\right)" if r"\frac" in text else f"({text})"
