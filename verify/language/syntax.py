"""Formulas as trees. Two formulas are the same when their canonical texts are."""

import operator
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from flint import fmpq

from verify.arithmetic import power
from verify.arithmetic.identity import FIELD_OPERATIONS
from verify.arithmetic.notation import render
from verify.errors import InputError

MAX_DEPTH = 150
MAX_NODES = 20_000
MAX_BITS = 100_000
OBJECTS = ("K", "P", "Q", "KP", "KQ")
SIZES = ("inputs", "outputs")
_AT_GAMMA_ONE = {"E": "TV", "eta": "eta_TV"}
_FOLDED = (*FIELD_OPERATIONS, "neg", "^")
_SYMMETRIC = ("TV", "H2", "JS")
_NO_OBJECTS: frozenset[str] = frozenset()
_BINDERS = ("Df", "eta_f")  # their first argument is a function of x


class Node:
    """`op` is "number", "name", "list", an operator, a relation or a word of the vocabulary."""

    __slots__ = ("args", "depth", "is_data", "names", "objects", "op", "size", "text", "value")

    names: tuple[str, ...]  # the parameters and sizes in the formula, in order of appearance
    objects: frozenset[str]  # which of K, P and Q it depends on
    is_data: bool  # a vector or a matrix of rationals: it may be large, so nothing looks inside
    depth: int
    size: int

    def __init__(self, op: str, args: tuple["Node", ...], text: str, value: Any = None) -> None:
        self.op, self.args, self.text, self.value = op, args, text, value
        self.is_data = op == "list" and all(a.op == "number" or a.is_data for a in args)
        self.depth, self.size, self.names, self.objects = 1, 1, (), _NO_OBJECTS
        if op == "name" and text in OBJECTS:
            self.objects = frozenset(text)
        elif op == "name":
            self.names = (text,)
        elif args:
            self._inherit(args)

    def _inherit(self, args: tuple["Node", ...]) -> None:
        sizes = [arg.size for arg in args]
        self.depth = 1 + max([arg.depth for arg in args])
        self.size = max(sizes) if self.op == "list" else 1 + sum(sizes)
        if names := [name for arg in args for name in arg.names]:
            free = [name for name in names if name != "x"] if self.op in _BINDERS else names
            self.names = tuple(dict.fromkeys(free))
        self.objects = _NO_OBJECTS.union(*[arg.objects for arg in args])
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

    def walk(self) -> Iterator["Node"]:
        """Every subformula, from left to right, each before its arguments. Data is one leaf."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack += () if node.is_data else reversed(node.args)

    def rewrite(self, replace: Callable[["Node"], "Node | None"]) -> "Node":
        """The formula with each outermost subformula that `replace` answers for replaced."""
        if (replacement := replace(self)) is not None:
            return replacement
        if self.is_data or not self.args:
            return self
        args = [arg.rewrite(replace) for arg in self.args]
        unchanged = all(map(operator.is_, args, self.args))
        return self if unchanged else apply(self.op, *args)

    def substitute(self, replacements: Mapping[str, "Node"]) -> "Node":
        """A subformula's text is part of the whole's, so most formulas need no visit."""
        if not any(map(self.text.__contains__, replacements)):
            return self
        return self.rewrite(lambda node: replacements.get(node.text))


def number(value: fmpq | int) -> Node:
    value = fmpq(value)
    if value.height_bits() > MAX_BITS:
        raise InputError(
            f"A constant has {value.height_bits()} binary digits, and the limit is {MAX_BITS}. "
            "Use a smaller exponent."
        )
    return Node("number", (), str(value), value)


def name(text: str) -> Node:
    return Node("name", (), text)


def apply(op: str, *args: Node) -> Node:
    """An operation in canonical form: rational constants are folded, and E(1, ..) is TV."""
    if (folded := _fold(op, args)) is not None:
        return number(folded)
    if op == "^" and args[0].text == "exp(1)":
        op, args = "exp", args[1:]
    if op in _AT_GAMMA_ONE and args[0] == ONE:
        op, args = _AT_GAMMA_ONE[op], args[1:]
    if op == "Renyi" and args[0].op == "inf":
        op, args = "Dmax", args[1:]
    if op in _SYMMETRIC:
        args = tuple(sorted(args, key=lambda arg: arg.text))
    return Node(op, args, render(op, args))


def _fold(op: str, args: tuple[Node, ...]) -> fmpq | None:
    if op not in _FOLDED or any(arg.op != "number" for arg in args):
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
K, P, Q, KP, KQ = map(name, OBJECTS)
