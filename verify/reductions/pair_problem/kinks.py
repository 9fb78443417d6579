"""An f that is made of lines, as one line and a sum of hinges. Its parameters may be symbols."""

from typing import NamedTuple

from flint import fmpq

from verify.arithmetic import Number, is_infinite
from verify.language.syntax import Node
from verify.reductions.reduction import Value

_ZERO, _ONE = fmpq(0), fmpq(1)


class Kinked(NamedTuple):
    """slope x + offset + the sum of w max(a x + b, 0), over the hinges (w, a, b)."""

    slope: Number
    offset: Number
    hinges: tuple[tuple[Number, Number, Number], ...] = ()

    def plus(self, other: "Kinked") -> "Kinked":
        hinges = self.hinges + other.hinges
        return Kinked(self.slope + other.slope, self.offset + other.offset, hinges)

    def times(self, scale: Number) -> "Kinked":
        hinges = tuple((scale * w, a, b) for w, a, b in self.hinges)
        return Kinked(scale * self.slope, scale * self.offset, hinges)


def kinked(f: Node, value: Value) -> Kinked | None:
    """None unless f is a linear combination of lines and of the max, min or abs of lines."""
    if "x" not in f.names:
        return None if is_infinite(constant := value(f)) else Kinked(_ZERO, constant)
    if f.op == "name":
        return Kinked(_ONE, _ZERO)
    if f.op not in ("+", "-", "neg", "*", "/", "max", "min", "abs") or f.args[2:]:
        return None
    parts = [part for arg in f.args if (part := kinked(arg, value))]
    if len(parts) < len(f.args):
        return None
    first, last = parts[0], parts[-1]
    if f.op in ("+", "-"):
        return first.plus(last if f.op == "+" else last.times(-_ONE))
    if f.op == "neg":
        return first.times(-_ONE)
    if f.op in ("*", "/") and "x" not in f.args[1].names:
        return first.times(last.offset if f.op == "*" else 1 / last.offset)
    if f.op == "*" and "x" not in f.args[0].names:
        return last.times(first.offset)
    if f.op in ("*", "/") or first.hinges or last.hinges:
        return None
    last = first.times(-_ONE) if f.op == "abs" else last
    slope, offset, _ = first.plus(last.times(-_ONE))
    line, weight = (first, -_ONE) if f.op == "min" else (last, _ONE)
    return line._replace(hinges=((weight, slope, offset),))
