"""The formula behind a function of x, found by calling the function on a symbol."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NoReturn

from flint import fmpq

from verify.arithmetic import Number, Real, Varying
from verify.arithmetic.notation import render
from verify.errors import Undecidable

MAX_FORMULA = 5_000  # characters


def _operator(op: str, reflected: bool = False) -> Callable[["Formula", Number], "Formula"]:
    return lambda self, other: _applied(op, *((other, self) if reflected else (self, other)))


@dataclass(frozen=True)
class Formula(Varying):
    """Operations on x and exact numbers, with the same `op` and `args` as a Real has."""

    text: str
    op: str = field(compare=False)
    args: tuple[Any, ...] = field(compare=False, default=())

    __add__, __radd__ = _operator("+"), _operator("+", reflected=True)
    __sub__, __rsub__ = _operator("-"), _operator("-", reflected=True)
    __mul__, __rmul__ = _operator("*"), _operator("*", reflected=True)
    __truediv__, __rtruediv__ = _operator("/"), _operator("/", reflected=True)
    power, max = _operator("^"), _operator("max")

    def __neg__(self) -> "Formula":
        return _applied("*", -1, self)

    def exp(self) -> "Formula":
        return _applied("exp", self)

    def log(self) -> "Formula":
        return _applied("log", self)

    def ceil(self) -> NoReturn:
        raise Undecidable("an f with jumps")

    def __gt__(self, other: Number) -> bool:
        if self.op != "x" or other != 0:
            raise Undecidable("an f with x in both a base and its exponent")
        return True


def _applied(op: str, *args: Number) -> Formula:
    if not all(isinstance(arg, Formula | Real | fmpq | int) for arg in args):
        raise Undecidable("an f whose parameters are not finite numbers")
    if len(text := render(op, args)) > MAX_FORMULA:
        raise Undecidable(f"an f of more than {MAX_FORMULA} characters")
    return Formula(text, op, args)


def traced(f: Callable[[Number], Number]) -> Formula:
    """f as a formula in x > 0."""
    result = f(Formula("x", "x"))
    return result if isinstance(result, Formula) else _applied("+", result, 0)
