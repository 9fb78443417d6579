"""Read an objective once for all the numbers that its names may be set to.

The outline that is kept has a *blank* for each such number: a constant with no value. Each call
fills in the blanks and checks the constants, which gives the statement that `read_objective` does.
Whole numbers are part of the outline, as they may count letters or stages.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from verify.errors import InputError
from verify.language.definitions import formula_of
from verify.language.domains import Condition
from verify.language.reader import Outline, outline_of, read_objective, settled
from verify.language.statement import Setting, Statement
from verify.language.syntax import SIZES, Node
from verify.language.tokens import spell
from verify.language.vocabulary import CLASSES, FUNCTIONS, OPERATORS

_ARITHMETIC = frozenset(["number", *OPERATORS, *FUNCTIONS])


def read_through_outline(
    text: str, given: Sequence[str], settings: Mapping[str, Setting]
) -> Statement:
    """Bad input is read again in full, so that the complaint has the user's numbers."""
    with suppress(InputError):
        values = {key: formula_of(key, x) for key, x in settings.items() if isinstance(x, str)}
        if len(values) == len(settings) and all(map(_is_arithmetic, values.values())):
            shown = {key: _or_blank(key, value) for key, value in values.items()}
            numbers = {x.text: values[key] for key, x in shown.items() if x.op == "blank"}
            classes = tuple(CLASSES.values())
            if numbers and (outline := _outline(text, (*given,), (*shown.items(),), classes)):
                return settled(_filled(outline, numbers), settings)
    return read_objective(text, given, settings)


def forget_outlines() -> None:
    _outline.cache_clear()


def _is_arithmetic(value: Node) -> bool:
    return all(part.op in _ARITHMETIC for part in value.walk())


def _or_blank(key: str, value: Node) -> Node:
    is_count = spell(key) in SIZES or (value.op == "number" and value.value.q == 1)
    return value if is_count else Node("blank", (), f"#{key}")


@lru_cache(maxsize=256)
def _outline(
    text: str, given: tuple[str, ...], settings: tuple[tuple[str, Node], ...], classes: object
) -> Outline | None:
    """None if it may depend on the numbers. `classes` is in the key, as they can be redefined."""
    with suppress(LookupError):  # the value of a blank was needed, as to test an f for convexity
        outline = outline_of(text, given, dict(settings), is_claim=False)
        formulas = [*outline.goals, *(condition.relation for condition in outline.stated)]
        if not outline.restrictions and not any(map(_may_give_a_size, formulas)):
            return outline
    return None


def _may_give_a_size(formula: Node) -> bool:
    if formula.op == "==" and any(size in formula.names for size in SIZES):
        return True
    return any(part.op.endswith("of copies") for part in formula.walk())


def _filled(outline: Outline, numbers: Mapping[str, Node]) -> Outline:
    def filled(conditions: Sequence[Condition]) -> list[Condition]:
        return [
            Condition(relation.substitute(numbers), complaint, role, argument.substitute(numbers))
            for relation, complaint, role, argument in conditions
        ]

    return outline._replace(
        goals=[goal.substitute(numbers) for goal in outline.goals],
        stated=filled(outline.stated),
        natural=filled(outline.natural),
        definitions={n: value.substitute(numbers) for n, value in outline.definitions.items()},
    )
