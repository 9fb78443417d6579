"""Formulas as trees. Two formulas are the same when their canonical texts are."""

import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

from flint import fmpq

from verify.arithmetic import power
from verify.arithmetic.notation import FIELD_OPERATIONS, RELATIONS, render
from verify.errors import InputError

MAX_DEPTH = 150
MAX_NODES = 20_000
MAX_BITS = 100_000
DISTRIBUTION, MECHANISM = "distribution", "mechanism"
SIZES = ("inputs", "outputs")
_AT_GAMMA_ONE = {"E": "TV", "eta": "eta_TV"}
_FOLDED = (*FIELD_OPERATIONS, "neg", "^")
_PLAIN = frozenset([*FIELD_OPERATIONS, *RELATIONS, "neg"])  # canonical as they stand
SYMMETRIC = ("TV", "H2", "JS")
_NO_OBJECTS: frozenset[str] = frozenset()
_BINDERS = ("Df", "eta_f")  # their first argument is a function of x
_COPIES = {"product of copies": "product", "joint of copies": "joint"}
OPERATIONS = ("@", "mixture", "product", "joint", *_COPIES)  # from objects to an object
_OF_OBJECTS = frozenset(["object", "row", "stage", "list", *OPERATIONS])
OVER_PAIRS = ("between_rows", "against_prior")  # the largest value of a formula in A and B
KEYWORDS = {"steps": "a number of steps", "of": MECHANISM}  # that every class takes, with the kinds


class Node:
    """`op` is "number", "name", "list", an operator, a relation or a word of the vocabulary.

    Distributions and mechanisms are the *objects*. A named one has the op "object", and a "row"
    is one of the two that a word in OVER_PAIRS ranges over. So is a "stage" for over_stages.
    """

    __slots__ = (
        "_parts", "args", "depth", "is_data", "kind", "names", "objects", "op", "size", "text",
        "value",
    )  # fmt: skip

    names: tuple[str, ...]  # the parameters and sizes in the formula, in order of appearance
    objects: frozenset[str]  # the named objects that it depends on
    kind: str | None  # DISTRIBUTION or MECHANISM for an object, and None for anything else
    is_data: bool  # a vector or a matrix of rationals: it may be large, so nothing looks inside
    depth: int
    size: int

    def __init__(self, op: str, args: tuple["Node", ...], text: str, value: Any = None) -> None:
        self.op, self.args, self.text, self.value = op, args, text, value
        self.is_data = op == "list" and all(a.op == "number" or a.is_data for a in args)
        self.depth, self.size, self.names, self.objects = 1, 1, (), _NO_OBJECTS
        self.kind = _kind(op, args, value) if op in _OF_OBJECTS else None
        self._parts: tuple[Node, ...] | None = None
        if op == "object":
            self.objects = frozenset([text])
        elif op == "name":
            self.names = (text,)
        elif args:
            self._inherit(args)

    def _inherit(self, args: tuple["Node", ...]) -> None:
        names: list[str] = []
        for arg in args:  # one pass, as reading a statement is mostly this
            self.size += arg.size
            if arg.depth >= self.depth:
                self.depth = arg.depth + 1
            if arg.objects:
                self.objects |= arg.objects
            is_bound = self.op in _BINDERS and arg is args[0]
            names += [name for name in arg.names if name != "x"] if is_bound else arg.names
        if self.op == "list":
            self.size = max(arg.size for arg in args)
        if names:
            self.names = tuple(dict.fromkeys(names))
        if self.depth > MAX_DEPTH or self.size > MAX_NODES:
            raise InputError(
                f"The formula {self.text[:40]}... is too large: the limits are {MAX_DEPTH} "
                f"operations deep and {MAX_NODES} in all, with its definitions written out. "
                "Simplify it."
            )

    def __repr__(self) -> str:
        return self.text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def walk(self) -> tuple["Node", ...]:
        """Every subformula, from left to right, each before its arguments.

        Data is one leaf, and what is measured on rows or stages is left out: it has no value alone.
        """
        if self._parts is None:
            parts: list[Node] = []
            for arg in () if self.is_data else self.args[self.op in OVER_PAIRS :]:
                parts += arg.walk() if arg.args else (arg,)
            if self.op == "over_stages":
                parts = [part for part in parts if STAGE.text not in part.text]
            self._parts = tuple(parts)  # without itself, which would make a cycle
        return self, *self._parts

    def rewrite(self, replace: Callable[["Node"], "Node | None"]) -> "Node":
        """The formula with each outermost subformula that `replace` answers for replaced."""
        if (replacement := replace(self)) is not None:
            return replacement
        if self.is_data or not self.args:
            return self
        return self._with([arg.rewrite(replace) for arg in self.args])

    def substitute(self, replacements: Mapping[str, "Node"]) -> "Node":
        """A subformula's text is part of the whole's, so most formulas need no visit."""
        if self.text in replacements:
            return replacements[self.text]
        if self.is_data or not self.args or not any(map(self.text.__contains__, replacements)):
            return self
        return self._with([arg.substitute(replacements) for arg in self.args])

    def _with(self, args: list["Node"]) -> "Node":
        return self if all(map(operator.is_, args, self.args)) else apply(self.op, *args)


def compares_objects(relation: Node) -> bool:
    return relation.op == "==" and any(side.kind for side in relation.args)


def in_order(relation: Node) -> list[tuple[Node, Node]]:
    """The pairs (smaller, larger) of numbers that a relation states. An equation states two."""
    if relation.op not in RELATIONS or compares_objects(relation):
        return []
    left, right = relation.args
    return [(left, right)] * (relation.op[0] != ">") + [(right, left)] * (relation.op[0] != "<")


def as_typed(node: Node) -> str:
    """Text that is read back as the same formula."""
    return re.sub(r"\brow ([AB])\b", r"\1", node.text)


def short(node: Node) -> str:
    """Its text, cut to fit a message."""
    return node.text if len(node.text) <= 80 else node.text[:77] + "..."


def number(value: fmpq | int) -> Node:
    value = fmpq(value)
    if value.height_bits() > MAX_BITS:
        raise InputError(
            f"A constant has {value.height_bits()} binary digits, and the limit is {MAX_BITS}. "
            "Use a smaller exponent."
        )
    return Node("number", (), str(value), value)


def name(text: str) -> Node:
    """A parameter, or one of the objects that every statement may use."""
    return STANDARD_OBJECTS.get(text) or Node("name", (), text)


def named_object(text: str, kind: str) -> Node:
    return Node("object", (), text, kind)


def _kind(op: str, args: tuple[Node, ...], value: Any) -> str | None:
    if op in ("object", "row", "stage"):
        return value
    if op == "list":
        return MECHANISM if args[0].op == "list" else DISTRIBUTION
    if op.startswith("joint"):
        return MECHANISM
    return args[op == "mixture"].kind


def apply(op: str, *args: Node) -> Node:
    """An operation in canonical form: rational constants are folded, and E(1, ..) is TV."""
    if op in _FOLDED and (folded := _fold(op, args)) is not None:
        return number(folded)
    if op in _PLAIN:
        return Node(op, args, render(op, args))
    if op == "^" and args[0].text == "exp(1)":
        op, args = "exp", args[1:]
    if op in _AT_GAMMA_ONE and args[0] == ONE:
        op, args = _AT_GAMMA_ONE[op], args[1:]
    if op == "Renyi" and args[0].op == "inf":
        op, args = "Dmax", args[1:]
    if op in SYMMETRIC:
        args = tuple(sorted(args, key=lambda arg: arg.text))
    if op == "@" and args[1].op == "@":
        return apply(op, apply(op, args[0], args[1].args[0]), args[1].args[1])
    if op in ("product", "joint") and args[2:]:
        return apply(op, args[0], apply(op, *args[1:]))
    if op == "between_rows" and args[0].op in ("E", "TV") and {*args[0].args[-2:]} == {*ROWS}:
        return apply("eta", *(args[0].args[:-2] or [ONE]), args[1])
    return Node(op, args, _text(op, args))


def _text(op: str, args: tuple[Node, ...]) -> str:
    def operand(part: Node, *loose: str) -> str:
        return f"({part})" if part.op in loose and part.text not in STANDARD_OBJECTS else part.text

    if op == "@":
        is_standard = args[1].text == "K" and args[0].text in ("P", "Q")
        left, right = operand(args[0], "mixture", "+"), operand(args[1], "mixture", "+", "@")
        return right + left if is_standard else f"{left} @ {right}"
    if op == "mixture":
        terms = zip(args[::2], args[1::2], strict=True)
        return " + ".join(f"{operand(w, '+', '-')}*{operand(x, 'mixture')}" for w, x in terms)
    if op in _COPIES:
        return f"{_COPIES[op]}({args[0]}, times={args[1]})"
    return f"{op}={args[0]}" if op in KEYWORDS else render(op, args)


def _fold(op: str, args: tuple[Node, ...]) -> fmpq | None:
    if args[0].op != "number" or args[-1].op != "number":
        return None
    values = [arg.value for arg in args]
    if op == "neg":
        return fmpq(-values[0])
    if op in FIELD_OPERATIONS and not (op == "/" and values[1] == 0):
        return fmpq(FIELD_OPERATIONS[op](*values))
    if op == "^" and values[0] != 0 and values[1].q == 1:
        small = abs(values[1]) * values[0].height_bits() <= MAX_BITS
        return fmpq(power(*values)) if small else None
    return None


ZERO, ONE = number(0), number(1)
INFINITY = Node("inf", (), "inf")
ROWS = Node("row", (), "row A", DISTRIBUTION), Node("row", (), "row B", DISTRIBUTION)
STAGE = Node("stage", (), "stage K", MECHANISM)
STANDARD_OBJECTS: dict[str, Node] = {}
K, P, Q = named_object("K", MECHANISM), *(named_object(text, DISTRIBUTION) for text in "PQ")
KP, KQ = apply("@", P, K), apply("@", Q, K)
ROLES = {node.text: node.value for node in (K, P, Q)}  # the kinds that these names always have
STANDARD_OBJECTS |= {node.text: node for node in (K, P, Q, KP, KQ)}
