"""The outputs of a composite mechanism, and its events, where they are too many to list."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from verify.arithmetic import float_above, is_infinite
from verify.channel.composite import Independent, Structure
from verify.channel.grid import MAX_COLUMNS
from verify.channel.labels import Labels, Numbering, as_label
from verify.channel.written_out import count_text, written_out
from verify.errors import InputError
from verify.model.matrices.pair import Gamma, exact_event
from verify.model.matrices.peak import RatioTest
from verify.results.numbers import brief

MOST_LISTED = 1 << 22  # entries; past that, nothing is written out unless it is asked for
_SHOWN = 8  # coordinates


def _listable(structure: Structure) -> Structure:
    if structure.size > MAX_COLUMNS:
        raise InputError(
            f"There are {count_text(structure.size)} outputs, and at most {MAX_COLUMNS} can be "
            "listed. Test one with `in`, or read their number from K.shape."
        )
    return structure


def listed(structure: Structure) -> Labels:
    return (tuple if structure.is_labelled else Numbering)(_listable(structure).labels())


@dataclass(frozen=True, eq=False, repr=False)
class Outputs(Sequence[Hashable]):
    """It can be indexed and searched at any size."""

    structure: Structure

    def __len__(self) -> int:
        return _listable(self.structure).size

    def __iter__(self) -> Iterator[Hashable]:
        return _listable(self.structure).labels()

    def __getitem__(self, column: Any) -> Any:
        found = range(self.structure.size)[column]
        if isinstance(found, range):
            return tuple(map(self.structure.label, found))
        return self.structure.label(found)

    def index(self, value: Any, start: int = 0, stop: int | None = None) -> int:
        try:
            return self.structure.column(as_label(value))
        except LookupError:
            raise InputError(f"There is no output {value!r:.40}. Draw one with K.sample.") from None

    def __contains__(self, value: object) -> bool:
        try:
            return self.index(value) >= 0
        except InputError:
            return False

    def __repr__(self) -> str:
        return f"<{count_text(self.structure.size)} outputs>"


@dataclass(frozen=True, eq=False, repr=False)
class RatioEvent:
    """The outputs that pass a likelihood-ratio test between two inputs. Test one with `in`."""

    structure: Structure
    rows: tuple[int, ...]
    test: RatioTest

    def __contains__(self, output: object) -> bool:
        column = Outputs(self.structure).index(output)
        p, q = (self.structure.entry(x, column) for x in self.rows)
        if p == 0 or q == 0:
            return bool(p != 0)
        return bool(p / q >= self.test.gamma if self.test.ties else p / q > self.test.gamma)

    def __iter__(self) -> Iterator[Hashable]:
        labels, table = listed(self.structure), written_out(self.structure, np.array(self.rows))
        p, q = table.floats
        if is_infinite(self.test.gamma):
            columns = np.flatnonzero((p > 0) & (q == 0))
        elif table.rounding:  # the entries were multiplied as floats, which blurs ties
            blur = 1 + (-4 if self.test.ties else 4) * table.rounding
            columns = np.flatnonzero(p / blur > q * min(float_above(self.test.gamma), 1e308))
        else:
            columns = exact_event(table, Gamma(self.test.gamma), 0, 1, self.test.ties)
        return (labels[y] for y in columns.tolist())

    def __repr__(self) -> str:
        if is_infinite(self.test.gamma):
            return "the outputs that only the first gives" + self._coordinates()
        relation = "at least" if self.test.ties else "above"
        ratio = f"{relation} {brief(self.test.gamma)}"
        return f"the outputs with a likelihood ratio {ratio}{self._coordinates()}"

    def _coordinates(self) -> str:
        if not isinstance(self.structure, Independent):
            return ""
        first, second = self.structure.codes[:, list(self.rows)].T
        places = np.flatnonzero(first != second).tolist()
        if len(places) > _SHOWN or len(places) == len(first):
            return ""
        return ", as told by " + ", ".join(f"y[{j}]" for j in places)
