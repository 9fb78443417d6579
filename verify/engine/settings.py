"""Python values as the exact text that a statement and its certificate hold."""

import math
import numbers
import os
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from flint import fmpq

from verify.arithmetic import Real, rational, to_text
from verify.errors import InputError
from verify.language.statement import Setting

MAX_ENTRIES = 1 << 18  # of a given K
_FILE_NAME = re.compile(r".*\.(csv|tsv|txt|dat|json|npy|xlsx?)", re.IGNORECASE | re.DOTALL)


def as_settings(values: Mapping[str, Any]) -> dict[str, Setting]:
    loaded = {name: _loaded(name, value) for name, value in values.items()}
    if (entries := math.prod(getattr(loaded.get("K"), "shape", ()))) > MAX_ENTRIES:
        raise InputError(
            f"K has {entries:,} entries, and the limit inside a statement is {MAX_ENTRIES:,}. "
            "Measure it with `verify audit` or verify.Mechanism, which take larger matrices."
        )
    return {name: as_setting(name, value) for name, value in _aligned(loaded).items()}


def is_file(value: Any) -> bool:
    """A Path, or text with a table's suffix, which no formula has."""
    return isinstance(value, os.PathLike) or (
        isinstance(value, str) and bool(_FILE_NAME.fullmatch(value))
    )


def _loaded(name: str, value: Any) -> Any:
    """Files read, and K, P and Q rescaled where they miss 1 by rounding. Formulas are kept."""
    if not is_file(value) and not (name in ("K", "P", "Q") and _is_measured(value)):
        return value
    from verify.channel.files import as_distribution, as_matrix
    from verify.channel.mechanism import Mechanism

    if name == "K":
        return Mechanism(value)
    return as_distribution(value, name) if name in ("P", "Q") else as_matrix(value, name)


def _is_measured(value: Any) -> bool:
    """Whether it is data, with labels or with floats, and not a list of exact formulas."""
    if isinstance(value, Mapping) or hasattr(value, "axes"):
        return True
    if not isinstance(value, list | tuple):
        return getattr(getattr(value, "dtype", None), "kind", "") == "f"
    nested = (list(x) if isinstance(x, Iterable) and not isinstance(x, str) else [x] for x in value)
    entries = [entry for row in nested for entry in row]
    return all(isinstance(x, numbers.Real | Decimal | fmpq) for x in entries) and not all(
        isinstance(x, numbers.Rational | fmpq) for x in entries
    )


def _aligned(values: Mapping[str, Any]) -> dict[str, Any]:
    """P and Q in the order of K's inputs, or of P's, where all have the same labels."""
    labels = getattr(values.get("K"), "inputs", None)
    ordered = dict(values)
    for name in ("P", "Q"):
        if hasattr(ordered.get(name), "ordered_as"):
            order = getattr(ordered.get("P"), "labels", None) if name == "Q" else None
            ordered[name] = ordered[name].ordered_as(order).ordered_as(labels)
    return ordered


def as_setting(name: str, value: Any) -> Setting:
    if isinstance(value, str):
        return value
    if getattr(value, "shape", None) == () and isinstance(value, Iterable):  # as np.array(0.5)
        return as_setting(name, value[()])  # type: ignore[index]
    if isinstance(value, Real):
        return value.text
    if isinstance(value, numbers.Rational | fmpq) and not isinstance(value, bool):
        return to_text(rational(value))
    if isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool):
        if not math.isfinite(value):
            raise InputError(f"{name} = {value} is not a finite number. Give it a finite value.")
        return str(value)
    if hasattr(value, "columns") and hasattr(value, "to_numpy"):  # a DataFrame iterates its labels
        return as_setting(name, value.to_numpy())
    if isinstance(value, Iterable) and not isinstance(value, Mapping | bytes | set):
        return [as_setting(name, item) for item in value]
    raise InputError(
        f"{name} = {value!r:.60} must be a number, a formula, an array or a file. Change its value."
    )


def as_hypotheses(given: Iterable[str] | str | None) -> list[str]:
    if given is None:
        return []
    hypotheses = [given] if isinstance(given, str) or not isinstance(given, Iterable) else [*given]
    for hypothesis in hypotheses:
        as_text(hypothesis, "hypothesis")
    return hypotheses


def as_text(formula: Any, role: str) -> str:
    if not isinstance(formula, str):
        raise InputError(f"The {role} {formula!r:.60} must be a string, such as 'ldp(1, 0)'.")
    return formula
