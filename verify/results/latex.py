"""Formulas in a paper's notation, in LaTeX that MathJax, MathML converters and mathtext read."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from flint import fmpq

from verify.arithmetic import Interval, Real, is_infinite, rational, to_text
from verify.language.parser import parse
from verify.language.syntax import INFINITY, Node, apply, number
from verify.results.notation.printer import Printer
from verify.results.notation.tidy import tidy
from verify.results.numbers import decimal


def to_latex(x: Any, breakable: bool = False) -> str:
    """Math-mode LaTeX for a formula, its text, a number, or nested sequences of those.

    With `breakable`, what is wider than a line is written so that LaTeX can break it.
    """
    return Printer(breakable)(tidy(_node(x)))


def chained(links: Sequence[Node]) -> Node:
    """a <= b < c as one formula, which is only for showing."""
    return reduce(lambda chain, link: apply(link.op, chain, link.args[1]), links)


def _node(x: Any) -> Node:
    if isinstance(x, Node):
        return x
    if isinstance(x, str | Real):
        return chained(parse(x if isinstance(x, str) else to_text(x)))
    if isinstance(x, Sequence):
        return apply("list", *map(_node, x))
    if isinstance(x, Interval) or (isinstance(x, float) and not is_infinite(x)):
        return Node("decimal", (), decimal(x) if isinstance(x, Interval) else f"{x:.10g}")
    if is_infinite(x):
        return INFINITY if x > 0 else apply("neg", INFINITY)
    return number(x if isinstance(x, fmpq) else rational(x))
