"""Private mechanisms: an extreme point, or a mixture of two, with its outputs perhaps merged.

Merging outputs is post-processing, and each class is convex, so every step keeps the guarantee.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

from hypothesis import strategies as st

from verify.channel.entries import exp_below
from verify.channel.mechanism import Mechanism
from verify.strategies import arguments
from verify.strategies.extremes import Column, ldp_extreme, pml_extreme
from verify.strategies.parameters import probabilities, sizes


def ldp_mechanisms(
    eps: Any, delta: Any = 0, *, inputs: Any = None, outputs: Any = None
) -> st.SearchStrategy[Mechanism]:
    """(eps, delta)-LDP mechanisms. Without `outputs`, each has as many as it needs."""
    level = arguments.each(eps, exp_below), arguments.number("delta", delta)
    return _mechanisms(ldp_extreme, *level, *_alphabets(inputs, outputs))


def pml_mechanisms(
    eps: Any, c: Any, *, inputs: Any, outputs: Any = None
) -> st.SearchStrategy[Mechanism]:
    """(eps, c)-PML mechanisms. The class depends on the number of inputs, so that must be given."""
    level = arguments.each(eps, exp_below), arguments.number("c", c)
    return _mechanisms(_checked_pml_extreme, *level, *_alphabets(inputs, outputs))


def _checked_pml_extreme(draw: st.DrawFn, inputs: int, a: Fraction, c: Fraction) -> list[Column]:
    arguments.require_floor("c", c, inputs)
    return pml_extreme(draw, inputs, a, c)


def _alphabets(inputs: Any, outputs: Any) -> tuple[st.SearchStrategy[Any], ...]:
    rows = arguments.size("inputs", sizes() if inputs is None else inputs, 2)
    return rows, st.none() if outputs is None else arguments.size("outputs", outputs)


@st.composite
def _mechanisms(
    draw: st.DrawFn, extreme: Callable[..., list[Column]], *settings: st.SearchStrategy[Any]
) -> Mechanism:
    a, second, inputs, outputs = map(draw, settings)
    one = partial(extreme, draw, inputs, a, second)
    columns = one()
    if draw(st.sampled_from([False, False, False, True])):
        weight = draw(probabilities())
        parts = (1 - weight, columns), (weight, one())
        columns = [[w * x for x in column] for w, part in parts for column in part if w]
        outputs = outputs or draw(st.integers(2, max(len(columns), 2)))
    return DrawnMechanism(
        list(zip(*(_merged(draw, columns, outputs) if outputs else columns), strict=True))
    )


def _merged(draw: st.DrawFn, columns: list[Column], outputs: int) -> list[Column]:
    """Neighbouring columns share an output, or else each goes to a drawn one."""
    merged = [[Fraction(0)] * len(columns[0]) for _ in range(outputs)]
    is_scattered = draw(st.booleans())
    for j, column in enumerate(columns):
        y = draw(st.integers(0, outputs - 1)) if is_scattered else j * outputs // len(columns)
        merged[y] = [total + entry for total, entry in zip(merged[y], column, strict=True)]
    return list(merged)


class DrawnMechanism(Mechanism):
    """Hypothesis prints an example by its repr, so this one shows every entry."""

    def __repr__(self) -> str:
        rows = (", ".join(f"'{entry}'" for entry in row) for row in self.rows)
        return "Mechanism([" + ", ".join(f"[{row}]" for row in rows) + "])"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))
