"""Take out of a formula the coordinates that cancel in it, which no enclosure would notice."""

from collections.abc import Sequence
from contextlib import suppress

from verify.checker.symbolic.field import Field, Meaning
from verify.checker.symbolic.formulas import Formulas
from verify.checker.symbolic.logic import FALSE, TRUE, Logic
from verify.checker.symbolic.term import Term
from verify.errors import InputError, Undecidable, Undefined
from verify.language.evaluate import Scope
from verify.language.syntax import Node, apply, name


class _OneCase:
    """Symbols with no case to split. The formula is taken to be defined."""

    def __init__(self) -> None:
        self.field = Field()
        self.integers: set[int] = set()

    def decide(self, condition: Logic) -> bool:
        if condition not in (TRUE, FALSE):
            raise Undecidable("the formula has cases")
        return condition == TRUE

    def knows(self, condition: Logic) -> bool:
        return condition == TRUE

    def need(self, condition: Logic) -> None:
        pass


def cancelled(formula: Node, variables: Sequence[Node]) -> Node:
    """A formula with the same value wherever this one is defined, and no more variables."""
    if len(used := _used(formula, variables)) < 2 or formula in variables:
        return formula
    with suppress(Undecidable, Undefined, InputError):
        if len(_used(simpler := _normal_form(formula, used), variables)) < len(used):
            return simpler
    return apply(formula.op, *(cancelled(arg, variables) for arg in formula.args))


def _used(formula: Node, variables: Sequence[Node]) -> list[Node]:
    nodes = set(formula.walk())
    return [variable for variable in variables if variable in nodes]


def _normal_form(formula: Node, variables: Sequence[Node]) -> Node:
    if formula.substitute({variable.text: name("it") for variable in variables}).objects:
        raise Undecidable("the formula has a fixed object")
    context = _OneCase()
    field = context.field
    symbols = {
        v.text: Term.of(context, field.generator(field.index(Meaning("name", v))))
        for v in variables
    }
    value = Scope(symbols)(formula)
    if not isinstance(value, Term) or value.kind != "leaf":
        raise Undecidable("the formula has pieces")
    return Formulas(field, lambda variable: variable).of(value.content)
