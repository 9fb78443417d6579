"""The tables of one question, read and put in one order of each alphabet that they share."""

import os
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from typing import Any, NamedTuple

from verify.channel.files import Distribution, PlainMatrix, as_distribution, as_matrix
from verify.channel.formats import read_grid
from verify.channel.grid import MAX_COLUMNS
from verify.channel.labels import Labels, are_chosen, matching
from verify.channel.mechanism import Mechanism
from verify.channel.readings import Ambiguous, Kind, Layout
from verify.language.alphabets import Axes, Product
from verify.language.syntax import SIZES

# The first table sets the order.
_ORDER = ("mechanism", "distribution", "matrix", "graph", "queries")


@dataclass
class Alphabet:
    """It takes the order of the first labels that it meets, and the first that somebody chose."""

    labels: Labels | None = None
    name: str = ""

    def order(self, labels: Labels, name: str) -> list[int]:
        """Where each letter stands among these labels."""
        if self.labels is None:
            self.labels, self.name = labels, name
        order = matching(labels, self.labels, name, self.name)
        if are_chosen(labels) and not are_chosen(self.labels):
            self.labels, self.name = tuple(labels[i] for i in order), name
        return order


class Tables(NamedTuple):
    values: dict[str, Any]  # exact entries, in the alphabets' order
    alphabets: dict[Hashable, Alphabet]
    notes: list[str]
    axes: Axes = SIZES  # of the table that is being read

    @property
    def inputs(self) -> Alphabet:
        return self._alphabet(self.axes[0])

    @property
    def outputs(self) -> Alphabet:
        return self._alphabet(self.axes[-1])

    def _alphabet(self, key: Hashable) -> Alphabet:
        """A product has the pairs of its factors' labels, where those are all known."""
        found = self.alphabets.setdefault(key, Alphabet())
        if found.labels is None and isinstance(key, Product) and key.times is None:
            factors = [self._alphabet(factor).labels or () for factor in key.factors]
            if any(map(are_chosen, factors)) and 0 < prod(map(len, factors)) <= MAX_COLUMNS:
                found.labels, found.name = tuple(product(*factors)), "letters of the product"
        return found


def read_tables(
    values: Mapping[str, Any],
    kinds: Mapping[str, Kind],
    beside: Tables | None = None,
    axes: Mapping[str, Axes] | None = None,
) -> Tables:
    """Each value as its kind, on its `axes` or else on the inputs and outputs.

    `beside` is what was read earlier for the same question.
    """
    earlier = beside.alphabets if beside else {}
    tables = Tables({}, {key: replace(alphabet) for key, alphabet in earlier.items()}, [])
    on = {name: tables._replace(axes=(axes or {}).get(name, SIZES)) for name in values}

    def turn(name: str) -> tuple[bool, int, str]:
        return any(isinstance(x, Product) for x in on[name].axes), _ORDER.index(kinds[name]), name

    postponed = []
    for name in sorted(values, key=turn):
        try:
            _add(on[name], name, values[name], kinds[name])
        except Ambiguous:
            postponed.append(name)
    for name in postponed:  # the other tables' inputs may decide between two readings
        _add(on[name], name, values[name], kinds[name])
    return tables


def _add(tables: Tables, name: str, value: Any, kind: Kind) -> None:
    known = tables.inputs.labels
    if kind == "distribution":
        found: Any = as_distribution(value, name, known)
        order = tables.inputs.order(found.labels, f"entries of {name}")
        tables.values[name] = [found.masses[i] for i in order]
    elif kind == "mechanism":
        is_path = isinstance(value, str | os.PathLike)
        layout = Layout(inputs=known, name=name)
        found = Mechanism(read_grid(value, kind, layout) if is_path else value)
        rows = tables.inputs.order(found.inputs, f"inputs of {name}")
        columns = tables.outputs.order(found.outputs, f"outputs of {name}")
        is_in_order = rows == sorted(rows) and columns == sorted(columns)
        moved = ([row[j] for j in columns] for row in map(found.table.row, rows))
        tables.values[name] = found if is_in_order else list(moved)
    elif kind == "queries":
        found = as_matrix(value, name, are_queries=True)
        columns = tables.inputs.order(found.column_labels, f"columns of {name}")
        tables.values[name] = found.rearranged(list(range(len(found))), columns)
    else:
        found = as_matrix(value, name, known, kind)
        found = _both_ways(found) if kind == "graph" else found
        across = tables.inputs if kind == "graph" else tables.outputs
        rows = tables.inputs.order(found.row_labels, f"rows of {name}")
        columns = across.order(found.column_labels, f"columns of {name}")
        tables.values[name] = found.rearranged(rows, columns)
    tables.notes.extend(f"{name}: {note}" for note in getattr(found, "notes", ()))


def _both_ways(graph: PlainMatrix) -> PlainMatrix:
    """A graph that is labelled on one side has the same labels on the other."""
    sides = [x for x in (graph.row_labels, graph.column_labels) if are_chosen(x)]
    if len(sides) != 1 or len(graph.row_labels) != len(graph.column_labels):
        return graph
    return replace(graph, row_labels=sides[0], column_labels=sides[0])


def on_inputs(inputs: Labels | None) -> Tables:
    """A question with nothing read yet but a mechanism's inputs."""
    return Tables({}, {SIZES[0]: Alphabet(inputs, "inputs of the mechanism")}, [])


def distributions_on(inputs: Labels | None, values: Mapping[str, Any]) -> list[Distribution]:
    """Distributions on one alphabet, which is a mechanism's inputs if those are given."""
    tables = read_tables(values, dict.fromkeys(values, "distribution"), on_inputs(inputs))
    return [Distribution(tuple(tables.values[x]), tables.inputs.labels or ()) for x in values]
