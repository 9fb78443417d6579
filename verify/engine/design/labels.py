"""Users' distributions and tables, put in one order of the inputs."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from verify.channel.files import Distribution, PlainMatrix, as_distribution, as_matrix
from verify.channel.grid import is_sequence
from verify.channel.labels import Labels
from verify.engine.settings import is_file
from verify.errors import InputError
from verify.language.parser import parse_expression
from verify.language.syntax import Node


class Data(NamedTuple):
    values: dict[str, Any]
    inputs: Labels | None
    columns: dict[str, Labels | None]  # of each table
    notes: list[str]


def read_data(
    values: Mapping[str, Any], distributions: Iterable[str], graphs: Iterable[str]
) -> Data:
    """The names in `distributions` are probabilities or counts; `graphs` have inputs both ways."""
    loaded = {name: _loaded(name, value, name in distributions) for name, value in values.items()}
    ordered = sorted(loaded.items(), key=lambda item: item[0] != "P")
    first, inputs = next(((n, found) for n, v in ordered if (found := _labels(v))), ("", None))
    for name, value in ordered:
        if inputs and (labels := _labels(value)):
            loaded[name] = _reordered(value, _order(labels, inputs, name, first), name in graphs)
    tables = {name: v.column_labels for name, v in loaded.items() if isinstance(v, PlainMatrix)}
    notes = [f"{name}: {note}" for name, v in loaded.items() for note in getattr(v, "notes", ())]
    return Data(loaded, inputs, tables, notes)


def _loaded(name: str, value: Any, is_distribution: bool) -> Any:
    if isinstance(value, str) and not is_file(value):
        formula = parse_expression(value, f"value of {name}")
        if not formula.is_data:
            return value
        value = _plain(formula)
    if is_distribution:
        return as_distribution(value, name)
    is_table = is_file(value) or is_sequence(value) or isinstance(value, Mapping)
    return as_matrix(value, name) if is_table else value


def _plain(data: Node) -> Any:
    return data.value if data.op == "number" else list(map(_plain, data.args))


def _labels(value: Any) -> Labels | None:
    if isinstance(value, Distribution):
        return value.labels
    return value.row_labels if isinstance(value, PlainMatrix) else None


def _order(labels: Labels, inputs: Labels, name: str, first: str) -> list[int]:
    """Where each input stands among the labels. Labels 0, 1, 2, ... may be mere positions."""
    position = {str(label): i for i, label in enumerate(labels)}
    odd = sorted(position.keys() ^ set(map(str, inputs)))
    if not odd:
        return [position[str(label)] for label in inputs]
    if len(labels) == len(inputs) and tuple(range(len(labels))) in (labels, inputs):
        return list(range(len(labels)))
    raise InputError(
        f"The label {odd[0]!r:.40} is in only one of {first} and {name}, which must have the same "
        "inputs. Correct it, or add it to the other; a count may be 0."
    )


def _reordered(value: Distribution | PlainMatrix, order: list[int], is_graph: bool) -> Any:
    if isinstance(value, Distribution):
        return Distribution(tuple(value.masses[i] for i in order), None, value.notes)
    rows = [value.rows[i] for i in order]
    if is_graph and value.row_labels and len(rows[0]) == len(rows):
        inputs = tuple(value.row_labels[i] for i in order)
        across = _order(value.column_labels or value.row_labels, inputs, "its columns", "its rows")
        rows = [tuple(row[j] for j in across) for row in rows]
    return replace(value, rows=tuple(rows), row_labels=None)
