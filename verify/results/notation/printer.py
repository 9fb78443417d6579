"""The one printer of formulas in LaTeX."""

import re
from dataclasses import dataclass

from verify.language.syntax import KEYWORDS, ONE, STANDARD_OBJECTS, K, Node, apply, as_typed
from verify.language.vocabulary import CLASSES, QUANTITIES
from verify.results.notation.symbols import as_decimal, decimal_latex, symbol, upright
from verify.results.notation.widths import LINE, width

_RELATIONS = {"<=": r"\leq", ">=": r"\geq", "==": "=", "<": "<", ">": ">"}
_SUM, _SIGN, _PRODUCT, _FRACTION, _POWER, _ATOM = range(6)
_STRENGTH = {"+": _SUM, "-": _SUM, "neg": _SIGN, "*": _PRODUCT, "/": _FRACTION}
_STRENGTH |= {"mixture": _SUM, "@": _PRODUCT, "product": _PRODUCT, "^": _POWER, "exp": _POWER}
# Keyed by a word and its number of arguments. Any other word is set upright before its arguments.
_TEMPLATES = {
    ("exp", 1): r"e^{#1}",
    ("sqrt", 1): r"\sqrt{#1}",
    ("abs", 1): r"\left|#1\right|",
    ("ceil", 1): r"\left\lceil #1\right\rceil ",
    ("floor", 1): r"\left\lfloor #1\right\rfloor ",
    ("product of copies", 2): r"#1^{\otimes #2}",
    ("joint of copies", 2): r"\mathrm{joint}_{#2}(#1)",
    ("Phi", 1): r"\Phi(#1)",
    ("phi", 1): r"\varphi(#1)",
    ("probit", 1): r"\Phi^{-1}(#1)",
}
_FUNCTIONS = ("log", "tanh", "cosh", "sinh")


@dataclass(frozen=True)
class Printer:
    breakable: bool = False
    in_script: bool = False  # where a fraction is written with a slash

    def __call__(self, node: Node) -> str:
        op, args = node.op, node.args
        if not args:
            return self.leaf(node)
        if op in _RELATIONS:
            return self.relation(node)
        if op in CLASSES:
            named = {arg.op: arg.args[0] for arg in args if arg.op in KEYWORDS}
            word = self.call(op, args[: len(args) - len(named)])
            word += f"^{{{self(named['steps'])}}}" if "steps" in named else ""
            return rf"{self(named.get('of', K))} \in {word}"
        if node.text in STANDARD_OBJECTS:
            return node.text
        if op in ("@", "product"):
            sign = " " if op == "@" else r" \otimes "
            return sign.join(self.operand(x, _POWER) for x in args)
        if op == "mixture":
            terms = (apply("*", *term) for term in zip(args[::2], args[1::2], strict=True))
            return " + ".join(map(self, terms))
        if op in ("+", "-"):
            return f"{self(args[0])} {op} {self.term(args[1], op)}"
        if op == "neg":
            return "-" + self.operand(args[0], _PRODUCT)
        if op in ("*", "/"):
            return self.product(*args) if op == "*" else self.quotient(node)
        if op == "^":
            return self.power(*args)
        return self.table(args) if op == "list" else self.call(op, args, self.must_break(node))

    def term(self, node: Node, sign: str) -> str:
        is_bracketed = (text := self(node)).startswith("-") or (
            sign == "-" and _STRENGTH.get(node.op) == _SUM
        )
        return _bracketed(text, self.must_break(node)) if is_bracketed else text

    def must_break(self, node: Node) -> bool:
        return self.breakable and width(node) > 0.9 * LINE

    def relation(self, node: Node) -> str:
        left, right = map(self, node.args)
        if node.op == "==" and node.args[1].text.startswith("~"):
            return rf"{left} \approx {decimal_latex(node.args[1].text[1:])}"
        return f"{left} {_RELATIONS[node.op]} {right}"

    def product(self, first: Node, second: Node) -> str:
        left, right = self.operand(first, _SIGN), self.operand(second, _PRODUCT)
        if right[0].isdigit() or right.startswith(r"\frac") or left.endswith(r"\ldots"):
            return rf"{left} \cdot {right}"
        has_word = left.endswith("}") and re.search(r"\\(mathrm|text)\{[^{]*$", left)
        return left + (r"\, " if has_word or right.startswith(r"\mathrm") else " ") + right

    def power(self, base: Node, exponent: Node) -> str:
        text, raised = self.operand(base, _ATOM), f"^{{{Printer(in_script=True)(exponent)}}}"
        if base.op in _FUNCTIONS and exponent.text.isdigit():
            return text.replace(base.op, base.op + raised, 1)
        has_script = base.op in _FUNCTIONS or re.search(r"(\^\{[^{]*\}|')$", text)
        return (_bracketed(text) if has_script else text) + raised

    def quotient(self, node: Node) -> str:
        above, below = node.args
        if self.in_script or self.must_break(node):
            return f"{self.operand(above, _SIGN)}/{self.operand(below, _POWER)}"
        if above.op == "neg":
            return "-" + self(apply("/", above.args[0], below))
        return rf"\frac{{{self(above)}}}{{{self(below)}}}"

    def call(self, word: str, args: tuple[Node, ...], breaks: bool = False) -> str:
        if word == "exp" and args[0] == ONE:
            return "e"
        if word == "sqrt" and breaks:
            return self.operand(args[0], _ATOM) + "^{1/2}"
        is_tall = word == "exp" and (breaks or width(args[0]) > LINE / 4)
        if not is_tall and (template := _template(word, len(args))):
            return self.filled(template, word, args, breaks)
        head = "\\" + word if word in (*_FUNCTIONS, "exp", "min", "max") else upright(word)
        if word in ("min", "max"):
            comma = r",\allowbreak\; " if breaks else r",\; "
            return head + _bracketed(comma.join(map(self, args)), breaks, (r"\{", r"\}"))
        return head + _bracketed(", ".join(map(self, args)), breaks)

    def filled(self, template: str, word: str, args: tuple[Node, ...], breaks: bool) -> str:
        scripts = "".join(re.findall(r"[_^]\{[^{}]*", template))
        parts = [
            (Printer(in_script=True) if f"#{n}" in scripts else self)(arg)
            for n, arg in enumerate(args, 1)
        ]
        if word == "product of copies":
            parts[0] = self.operand(args[0], _ATOM)

        def fill(text: str) -> str:
            return re.sub(r"#([1-9])", lambda match: parts[int(match[1]) - 1], text)

        if ending := re.fullmatch(r"(.*)\(([^()]*)\)", template):
            return fill(ending[1]) + _bracketed(fill(ending[2]), breaks)
        return fill(
            template.replace(r"\left", r"\Bigl").replace(r"\right", r"\Bigr")
            if breaks
            else template
        )

    def table(self, items: tuple[Node, ...]) -> str:
        if any(item.op != "list" for item in items):
            return _bracketed(", ".join(map(self, items)))
        body = r" \\ ".join(" & ".join(map(self, row.args)) for row in items)
        if (columns := len(items[0].args)) > 10:  # more than pmatrix takes
            return rf"\left(\begin{{array}}{{{'c' * columns}}} {body} \end{{array}}\right)"
        return rf"\begin{{pmatrix}} {body} \end{{pmatrix}}"

    def leaf(self, node: Node) -> str:
        if node.op in ("name", "object", "row"):
            text = as_typed(node) if node.op == "row" else node.text
            return symbol(text) or (f"[{upright(text)}]" if " " in text else upright(text))
        if node.op == "stage":
            return "K_{i}"
        if node.op == "decimal":
            return decimal_latex(node.text)
        if node.op == "inf":
            return r"\infty"
        value, sign = node.value, "-" * (node.value < 0)
        if digits := as_decimal(value):
            return sign + decimal_latex(digits)
        if value.q == 1 or self.in_script:
            return node.text
        return sign + rf"\frac{{{abs(value.p)}}}{{{value.q}}}"

    def operand(self, node: Node, least_strength: int) -> str:
        strength, text = _STRENGTH.get(node.op, _ATOM), self(node)
        if node.op in ("number", "decimal") and not re.fullmatch(r"[0-9.]+", text):
            strength = _FRACTION if text.startswith(r"\frac") else _PRODUCT
        if "/" in text and node.op in ("/", "number") and not text.startswith(r"\frac"):
            strength = _SUM  # a/b c would read as a/(b c)
        if text.startswith("-"):
            strength = min(strength, _SIGN)
        return text if strength >= least_strength else _bracketed(text, self.must_break(node))


def _template(word: str, count: int) -> str | None:
    """The last template of a quantity or a class is for all of its arguments."""
    definition = QUANTITIES.get(word) or CLASSES.get(word)
    if definition is None or (missing := len(definition.kinds) - count) >= len(definition.latex):
        return _TEMPLATES.get((word, count))
    return definition.latex[-1 - missing]


def _bracketed(text: str, breaks: bool = False, marks: tuple[str, str] = ("(", ")")) -> str:
    r"""A line cannot break between \left and \right."""
    is_tall = r"\frac" in text or r"\begin" in text
    left, right = (r"\Bigl", r"\Bigr") if breaks else (r"\left", r"\right") if is_tall else ("", "")
    return f"{left}{marks[0]}{text}{right}{marks[1]}"
