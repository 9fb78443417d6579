"""Outputs as columns of numbers: every type, length, entry and bit in them.

A column is a function of one output alone, and is 0 where the output has no such part.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from verify.auditing.samplers.blackbox.learning.parts import Parts, RowGroup
from verify.auditing.samplers.blackbox.tally import Floats
from verify.auditing.samplers.outputs import Key

_MANTISSA = 52  # bits
_MOST_MEMBERS = 4096  # distinct whole numbers whose presence in a collection is a column


class Feature(NamedTuple):
    path: str  # such as "len(y)", "y[3]" or "y[{}]", where `place` fills the braces
    place: int = 0
    view: Literal["value", "lowest bit", "bit", "count", "nonzero"] = "value"
    number: int = 0  # of the bit, or the member that is counted

    def __str__(self) -> str:
        part = self.path.replace("{}", str(self.place)).replace("{-}", str(-1 - self.place))
        return {
            "value": part,
            "lowest bit": f"the lowest set bit of {part}",
            "bit": f"bit {self.number} of {part}",
            "count": f"{part}.count({self.number})",
            "nonzero": f"count_nonzero({part})",
        }[self.view]


class Features:
    def __init__(self, keys: Sequence[Key]) -> None:
        self.size, self._parts = len(keys), Parts()
        self._parts.add("y", np.arange(len(keys)), keys)
        self._members: dict[str, RowGroup] = {}

    def __getitem__(self, column: Feature) -> Floats:
        if column.view == "count":
            rows, members = self._sorted_members(column.path)
            member = float(column.number)
            start, stop = members.searchsorted([member, np.nextafter(member, np.inf)])
            return np.bincount(rows[start:stop], minlength=self.size).astype(float)
        result = np.zeros(self.size)
        if column.view == "nonzero":
            for rows, values in self._parts.members[column.path]:
                result[rows] += np.count_nonzero(values, axis=1)
            return result
        for rows, values in self._parts.blocks.get(column.path, ()):
            if column.place < values.shape[1]:
                result[rows] = _viewed(values[:, column.place], column)
        return result

    def value_columns(self) -> Iterator[Feature]:
        members = self._parts.members
        of_bits = [p for p in members if all(_bit_length(b.values) <= 1 for b in members[p])]
        yield from (Feature(path, view="nonzero") for path in of_bits)
        for path, blocks in self._parts.blocks.items():
            yield from (Feature(path, i) for i in range(_width(blocks)))
        for path in [p for p in members if p not in of_bits]:
            if len(found := np.unique(self._sorted_members(path).values)) <= _MOST_MEMBERS:
                yield from (Feature(path, 0, "count", int(member)) for member in found)

    def bit_columns(self, of_floats: bool) -> Iterator[Feature]:
        """The most telling first, as there may be too many to use."""
        blocks = self._parts.blocks
        if of_floats:
            for path in (p for p in blocks if any(b.values.dtype.kind == "f" for b in blocks[p])):
                yield from (Feature(path, i, "lowest bit") for i in range(_width(blocks[path])))
        for path, found in blocks.items():
            length = max(_bit_length(block.values) for block in found)
            if length > 1 and (of_floats or all(b.values.dtype != float for b in found)):
                for i in range(_width(found)):
                    yield from (Feature(path, i, "bit", bit) for bit in range(length))

    def _sorted_members(self, path: str) -> RowGroup:
        if path not in self._members:
            blocks = [RowGroup(np.zeros(0, int), np.zeros((0, 1), int)), *self._parts.members[path]]
            rows = np.concatenate([b.rows.repeat(b.values.shape[1]) for b in blocks])
            values = np.concatenate([_finite(b.values.ravel()).astype(float) for b in blocks])
            order = np.argsort(values, kind="stable")
            self._members[path] = RowGroup(rows[order], values[order])
        return self._members[path]


def _width(blocks: Iterable[RowGroup]) -> int:
    return int(max(block.values.shape[1] for block in blocks))


def _bit_length(values: NDArray[Any]) -> int:
    return _MANTISSA if values.dtype == float else int(abs(values).max(initial=0)).bit_length()


def _viewed(values: NDArray[Any], column: Feature) -> NDArray[Any]:
    if column.view == "bit":
        return _as_whole(values) >> column.number & 1
    if values.dtype != float:
        return _finite(values) if column.view == "value" else np.zeros(len(values))
    values = np.nan_to_num(values, nan=-1e308)
    if column.view == "value":
        return values
    fractions, exponents = np.frexp(values)
    mantissas = np.ldexp(fractions, 53).astype(np.int64)
    return np.ldexp(mantissas & -mantissas, exponents - 53)


def _finite(values: NDArray[Any]) -> NDArray[Any]:
    return values.clip(-1e300, 1e300) if values.dtype == object else values


def _as_whole(values: NDArray[Any]) -> Any:
    """The numbers whose bits are looked at: magnitudes of integers, and the encodings of floats."""
    if values.dtype == float:
        return np.ascontiguousarray(values).view(np.uint64)
    return abs(values) if values.dtype == object else abs(values.astype(np.int64)).view(np.uint64)
