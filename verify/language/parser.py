"""Text to a formula. Nothing in the text is ever executed."""

from collections import ChainMap
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, NoReturn, TypeAlias

from verify.arithmetic.notation import RELATIONS
from verify.errors import InputError
from verify.language.syntax import INFINITY, KEYWORDS, MAX_DEPTH, ONE, Node, apply, name, number
from verify.language.tokens import MAX_DECIMAL_EXPONENT, Token, decimal_value, tokenize
from verify.language.vocabulary import CLASSES, FUNCTIONS, QUANTITIES, VARIADIC
from verify.lazy import late

MAX_LENGTH = 20_000
_STRENGTH = {"+": 1, "-": 1, "*": 2, "/": 2, "@": 3, "^": 4}
_SIGN_STRENGTH = 3
_CONSTANTS = {"e": apply("exp", ONE), "inf": INFINITY}
_COMBINATIONS = dict.fromkeys(("product", "joint"))
_WORDS = ChainMap[str, Any](CLASSES, QUANTITIES, FUNCTIONS, _COMBINATIONS)
# Any other word is a name when no bracket follows, so a new word breaks no statement.
_NEVER_NAMES = FUNCTIONS.keys() - {"Phi", "phi", "probit"}
_NEVER_NAMES |= {"TV", "KL", "chi2", "H2", "JS", "Df", "Renyi", "Dmax", "minp", "MI"}
_NEVER_NAMES |= {"eta_TV", "eta_KL", "eta_chi2", "eta_H2", "eta_f", "eta_neighbours", "doeblin"}
_NEVER_NAMES |= {
    "PML",
    "prior_PML",
    "leakage",
    "loss",
    "worst_loss",
    "dp",
    "ldp",
    "pml",
    "prior_pml",
}
_OPERATORS = "The operators are + - * / ^ @ and <= >= == < >. Write a product with *."
_COMMA = "Write a decimal with a point, a list in square brackets, and each hypothesis on its own."
_IN_ORDER = "Give the arguments in order, as in ldp(eps, delta, steps=n) or ldp(eps, of=L)."
_CONTEXT = 60
_suggestion = late("verify.language.suggestions", "for_function")
_Keywords: TypeAlias = dict[str, Node]


@lru_cache(maxsize=1024)
def parse(source: str, role: str = "formula") -> tuple[Node, ...]:
    """An expression or a class alone, or one relation for each link of a chain like a <= b < c."""
    if len(source) > MAX_LENGTH:
        raise InputError(
            f"The {role} has {len(source)} characters, and the limit is {MAX_LENGTH}. "
            "Shorten it, or give a large matrix as a file or an array."
        )
    return _Parser(source, role).chain()


def parse_expression(source: str, role: str = "formula") -> Node:
    first = parse(source, role)[0]
    if first.op in RELATIONS or first.op in CLASSES:
        raise InputError(
            f"The {role} '{source}' is a statement, and an expression is needed here. "
            "Give one side of it, such as 'TV(KP, KQ)' or 'log(3)'."
        )
    return first


def parse_relations(source: str, role: str) -> tuple[Node, ...]:
    parts = parse(source, role)
    if parts[0].op not in RELATIONS and parts[0].op not in CLASSES:
        raise InputError(
            f"The {role} '{source}' states nothing: it must be a relation or a privacy class. "
            "Write, for example, 'TV(P, Q) <= 1/4' or 'ldp(eps, delta)'."
        )
    return parts


def marked(source: str, token: Token) -> str:
    """The text around a token, and a line of carets under it."""
    start = max(token.start - _CONTEXT, 0)
    shown = "".join(c if c.isprintable() else " " for c in source[start:])
    marks = " " * (token.start - start) + "^" * min(token.end - token.start, _CONTEXT)
    return f"    {shown[: len(marks) + _CONTEXT]}\n    {marks}"


class _Parser:
    def __init__(self, source: str, role: str) -> None:
        self.source, self.role = source, role
        self.tokens = list(tokenize(source))
        self.position = self.depth = 0

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def take(self) -> Token:
        token = self.next
        self.position = min(self.position + 1, len(self.tokens) - 1)
        return token

    def fail(self, token: Token, problem: str, fix: str) -> NoReturn:
        raise InputError(f"{problem} in the {self.role}:\n{marked(self.source, token)}\n{fix}")

    def unexpected(self, fix: str) -> NoReturn:
        token = self.next
        if token.kind == "end":
            self.fail(token, "Something is missing at the end", fix)
        if token.text in ("and", "or", "if"):
            fix = "Give each hypothesis on its own, and check one claim at a time."
        self.fail(token, f"Unexpected '{self.source[token.start : token.end][:_CONTEXT]}'", fix)

    def chain(self) -> tuple[Node, ...]:
        sides, relations = [self.expression(0)], []
        while self.next.text in (*RELATIONS, "="):
            relations.append(self.take().text)
            sides.append(self.expression(0))
        if self.next.kind != "end":
            self.unexpected(_COMMA if self.next.text == "," else _OPERATORS)
        links = zip(relations, pairwise(sides), strict=True)
        return tuple(apply("==" if op == "=" else op, *pair) for op, pair in links) or (sides[0],)

    def expression(self, weaker: int) -> Node:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            self.fail(self.next, f"Nesting deeper than {MAX_DEPTH}", "Simplify the formula.")
        left = self.operand()
        while _STRENGTH.get(self.next.text, 0) > weaker:
            op = self.take().text
            left = apply(op, left, self.expression(_SIGN_STRENGTH if op == "^" else _STRENGTH[op]))
        self.depth -= 1
        return left

    def operand(self) -> Node:
        if self.next.kind not in ("number", "name") and self.next.text not in ("-", "+", "(", "["):
            latex = " LaTeX is not read: write, for example, TV(P, Q) <= 1/2." * (
                "\\" in self.source
            )
            self.unexpected("A number, a name or a bracket should stand here." + latex)
        token = self.take()
        if token.kind == "number":
            if (value := decimal_value(token.text)) is None:
                limit = f"A decimal exponent may be at most {MAX_DECIMAL_EXPONENT} in size."
                self.fail(token, "An exponent is too large", limit)
            return number(value)
        if token.kind == "name":
            return self.call(token) if self.next.text == "(" else self.name(token)
        if token.text == "(":
            inside = self.expression(0)
            self.close(")")
            return inside
        if token.text == "[":
            return apply("list", *self.items("]")[0])
        signed = self.expression(_SIGN_STRENGTH)
        return apply("neg", signed) if token.text == "-" else signed

    def name(self, token: Token) -> Node:
        if token.text in _NEVER_NAMES:
            fix = f"Write {token.text}(...), or give the parameter another name."
            self.fail(token, f"'{token.text}' has no arguments", fix)
        return _CONSTANTS.get(token.text) or name(token.text)

    def close(self, bracket: str) -> None:
        if self.next.text != bracket:
            self.unexpected(f"Close the bracket with '{bracket}', or add the missing operator.")
        self.take()

    def items(self, bracket: str, keywords: Sequence[str] = ()) -> tuple[list[Node], _Keywords]:
        """Formulas separated by commas, and then those that have one of the keywords."""
        items: list[Node] = []
        named: _Keywords = {}
        while not (items or named) or (self.next.text == "," and self.take()):
            if self.next.kind == "name" and self.tokens[self.position + 1].text == "=":
                keyword, _ = self.take(), self.take()
                if keyword.text not in keywords[len(items) :] or keyword.text in named:
                    self.fail(keyword, f"The keyword '{keyword.text}' is out of place", _IN_ORDER)
                named[keyword.text] = self.expression(0)
            elif named:
                self.unexpected(_IN_ORDER)
            else:
                items.append(self.expression(0))
        self.close(bracket)
        return items, named

    def call(self, token: Token) -> Node:
        word = token.text
        if word not in _WORDS or word == "over_stages":  # which only `steps=` writes
            self.fail(token, f"Unknown function '{word[:_CONTEXT]}'", _suggestion(word, _WORDS))
        self.take()
        if word in CLASSES:
            return self.privacy_class(token)
        if word in _COMBINATIONS:
            return self.combination(token)
        args = self.items(")")[0]
        if word not in VARIADIC:
            self.require_count(token, len(args))
        return apply(word, *args)

    def require_count(self, token: Token, count: int) -> None:
        signature = QUANTITIES.get(token.text) or CLASSES.get(token.text)
        kinds = signature.kinds if signature else ("a number",)
        if not len(kinds) - (signature.optional if signature else 0) <= count <= len(kinds):
            fix = f"It takes ({', '.join(getattr(signature, 'parameters', kinds))})."
            self.fail(token, f"'{token.text}' is given {count} argument(s)", fix)

    def privacy_class(self, token: Token) -> Node:
        """The arguments in order, with defaults in the gaps, and then the keywords of any class."""
        definition = CLASSES[token.text]
        common = [key for key in KEYWORDS if key not in definition.parameters]
        args, named = self.items(")", (*definition.parameters, *common))
        keywords = [apply(key, named.pop(key)) for key in common if key in named]
        for parameter in definition.parameters[len(args) :]:
            if named and parameter not in named and not definition.defaults.get(parameter):
                self.fail(token, f"'{token.text}' is given no {parameter}", _IN_ORDER)
            if named:
                default = definition.defaults.get(parameter)
                args.append(named.pop(parameter) if parameter in named else parse(str(default))[0])
        self.require_count(token, len(args))
        return apply(token.text, *args, *keywords)

    def combination(self, token: Token) -> Node:
        word, (args, named) = token.text, self.items(")", ("", "times"))
        if "times" in named and len(args) == 1:
            return apply(f"{word} of copies", *args, named["times"])
        if named or len(args) < 2:
            fix = f"Write {word}(K, L), or {word}(K, times=n) for n copies."
            self.fail(token, f"'{word}' is given {len(args)} argument(s)", fix)
        return apply(word, *args)
