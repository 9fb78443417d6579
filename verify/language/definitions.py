"""The names that a setting or an equation among the hypotheses defines."""

import difflib
import re
from collections.abc import Iterable, Mapping

from flint import fmpq

from verify.errors import InputError
from verify.language.domains import Condition
from verify.language.parser import parse_expression
from verify.language.statement import Setting
from verify.language.syntax import ROLES, SIZES, STANDARD_OBJECTS, K, Node, apply, name, number
from verify.language.tokens import decimal_value, spell
from verify.language.vocabulary import quantities

_FRACTION = re.compile(r"-?[0-9]{1,2000}(/[1-9][0-9]{0,2000})?")
_DECIMAL = re.compile(r"[0-9]{1,2000}\.[0-9]{1,2000}")


def setting_equations(
    settings: Mapping[str, Setting | Node], formulas: list[Node]
) -> list[Condition]:
    """Each setting as the hypothesis name == value."""
    values = {spell(key): formula_of(key, value) for key, value in settings.items()}
    known = [n for f in (*formulas, *values.values()) for n in f.names] + [*ROLES, *SIZES]
    for key in values.keys() - known:
        close = difflib.get_close_matches(key, known, n=1)
        raise InputError(
            f"'{key}' is set, but no such name appears in the statement. "
            + (f"Did you mean '{close[0]}'?" if close else "Remove the setting.")
        )
    return [
        Condition(apply("==", name(key), value), contradiction(f"{key} == {value.text[:80]}"))
        for key, value in values.items()
    ]


def formula_of(key: str, value: Setting | Node, depth: int = 0) -> Node:
    if isinstance(value, Node):
        return value
    if isinstance(value, str):
        if _FRACTION.fullmatch(value):  # a large matrix holds little else
            return number(fmpq(value))
        if _DECIMAL.fullmatch(value):
            return number(decimal_value(value))
        return parse_expression(value, f"value of {key}")
    if not isinstance(value, list | tuple) or not value or depth == 2:
        raise InputError(f"The value of {key} must be a number, a formula, a vector or a matrix.")
    return apply("list", *(formula_of(key, item, depth + 1) for item in value))


def defined_names(
    relations: Iterable[Node], measured: set[str], known: Mapping[str, Node], kept: Node = K
) -> dict[str, Node]:
    """The names that an equation defines.

    A size is only defined by a constant, and only the `measured` names by a quantity. The
    standard objects and the one that is `kept` stay objects.
    """
    found = dict(known)
    for relation in relations:
        if relation.op != "==":
            continue
        sides = relation.substitute(found).args
        for target, value in (sides, sides[::-1]):
            if target.op not in ("name", "object") or target.text in STANDARD_OBJECTS:
                continue
            if target.text in (*value.names, *value.objects, kept.text):
                continue
            if quantities(value) and target.text not in measured:
                continue
            if target.text in SIZES and value.op != "number":
                continue
            found = {n: old.substitute({target.text: value}) for n, old in found.items()}
            found[target.text] = value
            break
    return found


def contradiction(source: str) -> str:
    return (
        f"The hypothesis '{source}' is false for the values given, so nothing satisfies the "
        "hypotheses. Change the values, or drop one of the contradictory hypotheses."
    )
