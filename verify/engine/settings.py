"""Python values as the exact text that a statement and its certificate hold."""

import math
import numbers
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from flint import fmpq

from verify.arithmetic import Real, rational, to_text
from verify.errors import InputError
from verify.language.statement import Setting


def as_settings(values: Mapping[str, Any]) -> dict[str, Setting]:
    return {name: as_setting(name, value) for name, value in values.items()}


def as_setting(name: str, value: Any) -> Setting:
    if isinstance(value, str):
        return value
    if isinstance(value, Real):
        return value.text
    if isinstance(value, numbers.Rational | fmpq) and not isinstance(value, bool):
        return to_text(rational(value))
    if isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool):
        if not math.isfinite(value):
            raise InputError(f"{name} = {value} is not a finite number. Give it a finite value.")
        return str(value)
    if isinstance(value, Iterable) and not isinstance(value, Mapping | bytes | set):
        return [as_setting(name, item) for item in value]
    raise InputError(
        f"{name} = {value!r:.60} must be a number, a formula, an array or a file. Change its value."
    )


def as_hypotheses(given: Iterable[str] | str) -> list[str]:
    hypotheses = [given] if isinstance(given, str) else list(given)
    for hypothesis in hypotheses:
        as_text(hypothesis, "hypothesis")
    return hypotheses


def as_text(formula: Any, role: str) -> str:
    if not isinstance(formula, str):
        raise InputError(f"The {role} {formula!r:.60} must be a string, such as 'ldp(1, 0)'.")
    return formula
