"""Multipliers as a proof from named constraints: numbers at one point, or formulas on a region."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple

from verify.arithmetic import Number, Real
from verify.checker.points import Dual
from verify.language.building import negative, total
from verify.language.parser import parse
from verify.language.syntax import ONE, ZERO, Node, apply, name
from verify.reductions.program import Linear
from verify.results.document import TIMES, Block, Line, listed, paragraph
from verify.results.numbers import brief, decimal

_MOST_TERMS = 8


def short(value: Number) -> Node:
    """A number as a formula if that is brief, and otherwise as a decimal marked with ~."""
    is_compound = isinstance(value, Real) and len(value.steps()) > 1
    text = f"~{decimal(value)}" if is_compound else brief(value)
    return Node("decimal", (), text) if text.startswith("~") else parse(text)[0]


def signed_sum(terms: Sequence[tuple[bool, Node]]) -> Node:
    """A sum of terms, each marked as subtracted or not. The added ones come first."""
    return total(negative(term) if is_subtracted else term for is_subtracted, term in terms)


def _signed(value: Number) -> tuple[bool, Node]:
    return bool(value < 0), short(-value if value < 0 else value)


class Notation(NamedTuple):
    """How to write a program. A variable gets a prime if the statement has its name in use."""

    taken: Collection[str]
    write: Callable[[Number], Node] = short
    signed: Callable[[Any], tuple[bool, Node]] = _signed

    def linear(self, form: Linear) -> Node:
        sizes = ((variable, *self.signed(c)) for variable, c in form.coefficients.items())
        terms = [(minus, self._term(size, v)) for v, minus, size in sizes if size != ZERO]
        rest = [(False, name("..."))] * (len(terms) > _MOST_TERMS)
        return reduce(lambda x, y: apply("+", x, y[1]), rest, signed_sum(terms[:_MOST_TERMS]))

    def _term(self, size: Node, variable: str) -> Node:
        symbol = name(variable + "'" * (variable in self.taken))
        return symbol if size == ONE else apply("*", size, symbol)

    def sum_of_constraints(self, dual: Dual) -> Iterator[Block]:
        weights = {label: self.write(weight) for label, weight in dual.multipliers.items()}
        rows: list[Line] = [
            [f"[{label}]  ", self._relation(excess, equality), TIMES, weights[label]]
            for label, excess, equality in dual.program.constraints
            if weights.get(label, ZERO) != ZERO
        ]
        objective = dual.program.objective
        summed = self._relation(objective - dual.bound, equality=False)
        if rows:
            yield from (paragraph("Add up"), listed(rows))
        yield paragraph(
            "As every variable is at least 0, ", *["the sum gives "] * bool(rows), summed, "."
        )

    def _relation(self, excess: Linear, equality: bool) -> Node:
        return apply("==" if equality else "<=", self.linear(excess), self.write(-excess.constant))


def lemma_blocks(lemmas: Mapping[str, str]) -> list[Block]:
    return [paragraph(f"Lemma ({label}). {text}") for label, text in lemmas.items()]
