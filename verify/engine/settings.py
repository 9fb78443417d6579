"""Python values as the exact text that a statement and its certificate hold."""

import math
import numbers
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from decimal import Decimal
from typing import TYPE_CHECKING, Any, cast

from flint import fmpq

from verify.arithmetic import Real, rational, to_text
from verify.engine.table_axes import table_axes
from verify.errors import InputError
from verify.language.alphabets import Axes
from verify.language.objects import with_objects
from verify.language.parser import parse_expression, parse_relations
from verify.language.statement import Setting
from verify.language.syntax import ROLES, Node
from verify.language.tokens import spell
from verify.language.vocabulary import argument_kinds

if TYPE_CHECKING:
    from verify.channel.alphabets import Tables
    from verify.channel.readings import Kind

MAX_ENTRIES = 1 << 18  # of a given K
_READ = "csv|tsv|txt|dat|json|np[yz]|mat|mtx|xls[xm]?|ods"
_REFUSED = "rds|rda|rdata|parquet|feather|pkl|pickle|h5"  # as files, and not as bad formulas
_FILE_NAME = re.compile(rf".*\.({_READ}|{_REFUSED})", re.IGNORECASE | re.DOTALL)


class Settings(dict[str, Setting]):
    """`tables` has the labels of the inputs and outputs, if any setting was read as a table."""

    tables: "Tables | None" = None


def as_settings(
    values: Mapping[str, Any], formulas: Iterable[str] = (), beside: Settings | None = None
) -> Settings:
    """Tables are read, matched by label, and rescaled where they miss 1 by rounding.

    The formulas show what kind of table each name is. `beside` is the question's other settings.
    """
    data = {name: value for name, value in values.items() if _is_data(value)}
    if not data:
        return _exact(values)
    parsed = [node for text in formulas for node in _parsed(text)]
    axes = table_axes(parsed, kinds := table_kinds(parsed))
    return with_tables(values, data, kinds, beside.tables if beside else None, axes)


def with_tables(
    values: Mapping[str, Any],
    data: Mapping[str, Any],
    kinds: Mapping[str, "Kind"],
    beside: "Tables | None" = None,
    axes: Mapping[str, Axes] | None = None,
) -> Settings:
    """The settings, with those in `data` read as tables."""
    from verify.channel.alphabets import read_tables

    found = {name: {**ROLES, **kinds}.get(spell(name), "matrix") for name in data}
    placed = {name: axes[spell(name)] for name in data if axes and spell(name) in axes}
    tables = read_tables(data, found, beside, placed)
    settings = _exact({**values, **tables.values})
    settings.tables = tables._replace(values={})
    return settings


def _exact(values: Mapping[str, Any]) -> Settings:
    for name, value in values.items():
        if (entries := math.prod(getattr(value, "shape", ()))) > MAX_ENTRIES:
            raise InputError(
                f"{name} has {entries:,} entries, and the limit inside a statement is "
                f"{MAX_ENTRIES:,}. Measure it with `verify audit` or verify.Mechanism, which take "
                "larger matrices."
            )
    return Settings({name: as_setting(name, value) for name, value in values.items()})


def _parsed(text: str) -> Iterable[Node]:
    """A claim, a hypothesis or an objective. One that is none is refused when it is read."""
    with suppress(InputError):
        return parse_relations(text, "claim")
    with suppress(InputError):
        return [parse_expression(text, "objective")]
    return []


def table_kinds(formulas: Iterable[Node]) -> dict[str, "Kind"]:
    """The names that stand where a table does."""
    nodes = [node for formula in with_objects(list(formulas)) for node in formula.walk()]
    arguments = (pair for call in nodes for pair in argument_kinds(call))
    found = {
        arg.text: kind
        for kind, arg in arguments
        if kind in ("matrix", "graph", "queries") and arg.op == "name"
    }
    found |= {node.text: str(node.kind) for node in nodes if node.op == "object"}
    return cast("dict[str, Kind]", found)


def is_file(value: Any) -> bool:
    """A Path, or text with a table's suffix, which no formula has."""
    return isinstance(value, os.PathLike) or (
        isinstance(value, str) and bool(_FILE_NAME.fullmatch(value))
    )


def _is_data(value: Any) -> bool:
    """Whether it is a file, or has labels or floats, and is not a list of exact formulas."""
    if isinstance(value, str | numbers.Number):
        return is_file(value)
    has_labels = any(hasattr(value, name) for name in ("axes", "inputs", "labels"))
    if has_labels or isinstance(value, Mapping | os.PathLike):
        return True
    if not isinstance(value, list | tuple):
        is_array = bool(getattr(value, "shape", ()))
        return is_array and getattr(getattr(value, "dtype", None), "kind", "") == "f"
    nested = (list(x) if isinstance(x, Iterable) and not isinstance(x, str) else [x] for x in value)
    entries = [entry for row in nested for entry in row]
    return all(isinstance(x, numbers.Real | Decimal | fmpq) for x in entries) and not all(
        isinstance(x, numbers.Rational | fmpq) for x in entries
    )


def as_setting(name: str, value: Any) -> Setting:
    if isinstance(value, str):
        return value
    if isinstance(value, fmpq):
        return str(value)
    if getattr(value, "shape", None) == () and isinstance(value, Iterable):  # as np.array(0.5)
        return as_setting(name, value[()])  # type: ignore[index]
    if isinstance(value, Real):
        return value.text
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return to_text(rational(value))
    if isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool):
        if not math.isfinite(value):
            raise InputError(f"{name} = {value} is not a finite number. Give it a finite value.")
        return str(value)
    if isinstance(value, Iterable) and not isinstance(value, Mapping | bytes | set):
        items = cast("Any", value).rows if hasattr(value, "structure") else value  # a Mechanism
        return [as_setting(name, item) for item in items]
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
