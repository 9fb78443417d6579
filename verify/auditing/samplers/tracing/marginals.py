"""An output as a layout and its scalars, which on one path are independent of each other."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, is_dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from verify.auditing.samplers.outputs import Key, key_of
from verify.auditing.samplers.tracing.symbolic.arrays import NUMERIC, RandomArray, entry_of
from verify.auditing.samplers.tracing.symbolic.curves import Curve
from verify.auditing.samplers.tracing.symbolic.noise import Noise
from verify.auditing.samplers.tracing.symbolic.scalars import Random, as_table, is_discrete
from verify.auditing.samplers.tracing.symbolic.tables import cells_within
from verify.auditing.samplers.tracing.symbolic.walk import GRID, TOO_MANY, Interval, Walk

Layout: TypeAlias = Any  # None for a scalar, else (a class, its parts) or (dtype, shape)
_SCALARS = {Random, bool, int, float, str, np.bool_, np.int64, np.float64}
_EDGE_ERROR = 5 / GRID  # of a threshold that a short formula computed, and of the grid


class Discrete(NamedTuple):
    masses: dict[Key, fmpq]
    rounding: float = 0.0  # a bound on the relative error of each


@dataclass(frozen=True, eq=False)
class Continuous:
    kind: type
    floats: Curve  # on `interval`, it gives every float that a real run can
    interval: Interval
    noise: Noise | None = None  # as a real number, with the bounds that the path has put on it
    low: fmpq | None = None
    high: fmpq | None = None


def rounding_of(low: Any, high: Any, size: int) -> float:
    """How far a cell's width may be from the one that was meant. A simple fraction is exact."""
    ends = sum((fmpq(end) / size).q > 2**32 for end in (low, high)) if size > 2**50 else 0
    return ends and ends * _EDGE_ERROR / max(float(fmpq(high - low) / size), _EDGE_ERROR)


def flattened(output: Any, scalars: list[Any]) -> Layout:
    """Its layout. The scalars are appended, or for an array of numbers the whole array."""
    kind = type(output)
    if kind is list or kind is tuple:
        if _SCALARS.issuperset(map(type, output)):
            scalars += output
            return kind, len(output)
        parts = tuple(flattened(part, scalars) for part in output)
        return kind, parts if any(parts) else len(parts)
    if kind is dict:
        return dict, flattened(list(output.items()), scalars)
    if _is_record(kind):
        return kind, flattened(tuple(output) if issubclass(kind, tuple) else vars(output), scalars)
    scalars.append(output)
    return (output.dtype, output.shape) if _is_of_numbers(output) else None


def _is_of_numbers(value: Any) -> bool:
    return type(value) in (RandomArray, np.ndarray) and value.dtype.kind in NUMERIC


def _is_record(kind: Any) -> bool:
    """A named tuple or a dataclass, which is no more than its fields."""
    if issubclass(kind, tuple):
        return hasattr(kind, "_fields") and not kind.__dictoffset__
    has_slots = any(vars(base).get("__slots__") for base in kind.__mro__)
    return is_dataclass(kind) and kind.__new__ is object.__new__ and not has_slots


def rebuilt(layout: Layout, values: Iterator[Any]) -> Any:
    if layout is None:
        return next(values)
    kind, parts = layout
    if isinstance(kind, np.dtype):
        return np.fromiter(values, kind, int(np.prod(parts))).reshape(parts)
    if kind is dict:
        return dict(rebuilt(parts, values))
    if _is_record(kind):
        fields = rebuilt(parts, values)
        if issubclass(kind, tuple):
            return tuple.__new__(kind, fields)
        vars(record := object.__new__(kind)).update(fields)
        return record
    return kind(
        [rebuilt(part, values) for part in ([None] * parts if type(parts) is int else parts)]
    )


class Marginals:
    """Numbers the laws of single scalars, so that an output's law is a row of numbers."""

    def __init__(self) -> None:
        self.laws: list[Any] = []
        self.values: dict[Key, Any] = {}
        self._numbers: dict[Any, int] = {}

    def number(self, law: Discrete | Continuous) -> int:
        name = frozenset(law.masses.items()) if isinstance(law, Discrete) else law
        if (number := self._numbers.setdefault(name, len(self.laws))) == len(self.laws):
            self.laws.append(law)
        return number

    def of_value(self, value: Any) -> int:
        if (number := self._numbers.get(("value", key := key_of(value)))) is None:
            self.values[key] = value
            number = self._numbers["value", key] = self.number(Discrete({key: fmpq(1)}))
        return number

    def described(self, output: Any) -> tuple[Layout, NDArray[np.intp]]:
        """The layout and the laws of an output that has no symbolic part."""
        scalars: list[Any] = []
        return flattened(output, scalars), self.of_all(scalars, None)

    def of_all(self, scalars: Sequence[Any], of_random: Any) -> NDArray[np.intp]:
        numbers: list[int] = []
        for value in scalars:
            if type(value) is Random:
                numbers.append(of_random(value))
            elif _is_of_numbers(value):
                numbers += self._of_array(value, of_random).tolist()
            else:
                numbers.append(self.of_value(value))
        return np.array(numbers, np.intp)

    def _of_array(self, array: Any, of_random: Any) -> NDArray[np.intp]:
        cells = array.cells.ravel() if type(array) is RandomArray else None
        values = np.ascontiguousarray(array if cells is None else cells["value"]).ravel()
        bits = values.view(f"u{values.itemsize}" if values.itemsize <= 8 else "V16")
        _, first, inverse = np.unique(bits, return_index=True, return_inverse=True)
        numbers = np.array([self.of_value(values[i]) for i in first], np.intp)[inverse]
        if cells is not None:
            names = np.where(
                of_random.are_special(cells), -1 - np.arange(len(cells)), cells["rule"]
            )
            distinct, first, inverse = np.unique(names, return_index=True, return_inverse=True)
            found = [
                of_random(entry_of(cells[i])) if n else 0
                for n, i in zip(distinct, first, strict=True)
            ]
            numbers = np.where(names, np.array(found, np.intp)[inverse], numbers)
        return numbers

    def of_discrete(self, value: Random, walk: Walk) -> int:
        name = (value.rule, *map(walk.intervals.get, value.draws))
        if (number := self._numbers.get(name)) is None:
            number = self._numbers[name] = self.number(self._law(value, walk))
        return number

    def _law(self, value: Random, walk: Walk) -> Discrete:
        table = as_table(value, walk) or walk.refuse(TOO_MANY)
        cells: list[tuple[tuple[int, ...], fmpq, float]] = [((), fmpq(1), 0.0)]
        for draw, edges in zip(value.draws, table.axes, strict=True):
            low, high = interval = walk.interval(draw, edges[-1])
            parts = [
                (i, fmpq(stop - start) / (high - low), rounding_of(start, stop, edges[-1]))
                for i, start, stop in cells_within(edges, interval)
            ]
            cells = [
                ((*at, i), mass * m, error + e) for at, mass, error in cells for i, m, e in parts
            ]
        masses: dict[Key, Any] = Counter()
        for at, mass, _ in cells:
            self.values.setdefault(key := key_of(table.values[at]), table.values[at])
            masses[key] += mass
        return Discrete(dict(masses), max(error for _, _, error in cells))


def make_independent(scalars: Sequence[Any], walk: Walk) -> None:
    """Fork on each draw that two scalars share, or that a comparison of noise involves."""
    draws = [draw for x in scalars if type(x) is Random for draw in x.draws]
    arrays = [x.cells["draws"].ravel() for x in scalars if type(x) is RandomArray]
    every = np.concatenate([np.array(draws, np.int64), *arrays])
    used, counts = np.unique(every[every > 0], return_counts=True)
    walk.interval(int(used[0]), 0) if len(used) else None
    if shared := {*used[counts > 1].tolist(), *walk.continuous}:
        entries = (e for x in scalars for e in (x.entries() if type(x) is RandomArray else [x]))
        for value in (x for x in entries if type(x) is Random and is_discrete(x)):
            if not shared.isdisjoint(value.draws):
                table = as_table(value, walk) or walk.refuse(TOO_MANY)
                for draw, edges in zip(value.draws, table.axes, strict=True):
                    walk.narrow(draw, edges) if draw in shared else None
