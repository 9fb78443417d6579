"""A NumPy array some of whose entries depend on draws.

Each entry is a record of a plain value, or of a rule and its draws. Indexing and reshaping act on
the records, so views behave as NumPy's do. An operation is worked out once for each kind of entry.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import NDArray

from verify.auditing.samplers.tracing.symbolic.operations import apply, cast
from verify.auditing.samplers.tracing.symbolic.scalars import (
    Random,
    eagerly,
    example,
    settled,
    without_forks,
)
from verify.auditing.samplers.tracing.symbolic.tables import MAX_AXES, ValueTable
from verify.auditing.samplers.tracing.symbolic.walk import Walk, current

NUMERIC = "biuf"
_FEW = 12  # entries, which are not worth grouping


@cache
def _record(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return np.dtype([("value", dtype), ("rule", "i4"), ("draws", "i8", MAX_AXES)], align=True)


class RandomArray(NDArrayOperatorsMixin):
    """Its methods and NumPy's protocols are in protocols.py."""

    __slots__ = ("cells", "exposed")
    __array_ufunc__: Any = None

    def __init__(self, cells: NDArray[Any], exposed: list[bool] | None = None) -> None:
        self.cells = cells
        self.exposed = exposed or [False]  # whether a real array is a view of the same memory

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return np.ndarray

    def entries(self) -> list[Any]:
        return list(map(entry_of, self.cells.ravel()))


def from_plain(array: NDArray[Any]) -> RandomArray:
    cells = np.zeros(array.shape, _record(array.dtype))
    cells["value"] = array
    return RandomArray(cells)


def entry_of(cell: Any) -> Any:
    _, code, draws = cell.item()
    return Random(current().rules[code], tuple(filter(None, draws.tolist()))) if code else cell[0]


def code_of(rule: Any, walk: Walk) -> int:
    if not rule.code:
        rule.code = len(walk.rules)
        walk.rules.append(rule)
    return rule.code


def record_of(value: Any, dtype: np.dtype[Any]) -> tuple[Any, ...]:
    """A symbolic entry holds the plain value 1, on which NumPy works out types and shapes."""
    if type(value) is Random:
        value = cast(dtype.type, value)
    if type(value) is not Random:
        return value, 0, (0,) * MAX_AXES
    return 1, code_of(value.rule, current()), (*value.draws, 0, 0, 0, 0)[:MAX_AXES]


def is_symbolic(value: Any) -> bool:
    kind = type(value)
    if kind is list or kind is tuple:
        kinds = set(map(type, value))
        is_nested = list in kinds or tuple in kinds
        return (
            Random in kinds or RandomArray in kinds or (is_nested and any(map(is_symbolic, value)))
        )
    return kind is Random or kind is RandomArray


def examples(value: Any) -> Any:
    """Real values of the same types and shapes."""
    if type(value) is RandomArray:
        return value.cells["value"]
    if type(value) in (list, tuple) and is_symbolic(value):
        return type(value)(map(examples, value))
    return example(value)


def _flat(value: Any) -> list[Any]:
    if type(value) in (list, tuple):
        return [entry for part in value for entry in _flat(part)]
    if type(value) is RandomArray:
        return value.entries()
    return list(value.flat) if type(value) is np.ndarray else [value]


def as_array(value: Any, dtype: Any = None) -> RandomArray:
    if type(value) is RandomArray:
        return value if dtype is None or dtype == value.cells.dtype[0] else converted(value, dtype)
    like = np.asarray(examples(value), dtype)
    if like.dtype.kind not in NUMERIC:
        current().refuse("it keeps draws in an array that is not of numbers")
    if not is_symbolic(value):
        return from_plain(like)
    records = [record_of(entry, like.dtype) for entry in _flat(value)]
    return RandomArray(np.array(records, _record(like.dtype)).reshape(like.shape))


def converted(array: RandomArray, dtype: Any) -> RandomArray:
    plain = array.cells["value"].astype(dtype)
    if plain.dtype.kind not in NUMERIC:
        current().refuse("it keeps draws in an array that is not of numbers")
    return entrywise(plain.dtype.type, [array], plain)


def settle(value: Any) -> Any:
    """The same with real values in it, forking as that needs. An array's are in its own memory."""
    if type(value) is RandomArray:
        cells = value.cells
        for index in map(tuple, np.argwhere(cells["rule"])):
            cells[index] = record_of(settled(entry_of(cells[index])), cells.dtype[0])
        return cells["value"]
    if type(value) in (list, tuple):
        return type(value)(map(settle, value))
    return settled(value)


def handed_back(array: RandomArray) -> Any:
    """As the function gets it. Unless values are deferred, only continuous ones stay symbolic."""
    cells = array.cells
    if not cells.ndim:
        return eagerly(entry_of(cells[()]))
    if current().defers:
        return array
    rules = current().rules
    for index in map(tuple, np.argwhere(cells["rule"]).tolist()):
        if type(rules[cells["rule"][index]]) is ValueTable:
            cells[index] = record_of(settled(entry_of(cells[index])), cells.dtype[0])
    return array if cells["rule"].any() else cells["value"].copy()


def entrywise(function: Callable[..., Any], operands: Sequence[Any], plain: Any) -> RandomArray:
    """`plain` is NumPy's own result on the plain values, and is right where all are plain."""
    result = _in_row_order(function, operands, plain := np.asarray(plain))
    if plain.flags.c_contiguous:
        return result
    cells = np.empty_like(plain, result.cells.dtype)  # the layout decides if ravel gives a view
    cells[...] = result.cells
    return RandomArray(cells)


def _in_row_order(function: Callable[..., Any], operands: Sequence[Any], plain: Any) -> RandomArray:
    walk, result = current(), from_plain(plain)
    shape, out = result.cells.shape, result.cells.reshape(-1)
    columns = [
        np.broadcast_to(x.cells, shape).reshape(-1) if type(x) is RandomArray else x
        for x in operands
    ]
    if len(out) <= _FEW:
        for i in range(len(out)):
            if Random in map(type, entries := _operands_at(columns, i)):
                out[i] = record_of(apply(function, *entries), out.dtype[0])
        return result
    for members, draws in _alike(columns, len(out), walk):
        found = without_forks(function, _operands_at(columns, members[0]), walk)
        if type(found) is Random and type(example(found)) is not out.dtype[0].type:
            found = without_forks(out.dtype[0].type, [found], walk)
        if found is None:
            for i in members:
                out[i] = record_of(apply(function, *_operands_at(columns, i)), out.dtype[0])
            continue
        out[members] = np.array(record_of(found, out.dtype[0]), out.dtype)
        for axis, draw in enumerate(found.draws if type(found) is Random else ()):
            out["draws"][members, axis] = draws[draws[:, 0].tolist().index(draw)]
    return result


def _operands_at(columns: Sequence[Any], i: int) -> list[Any]:
    return [entry_of(x[i]) if type(x) is np.ndarray else x for x in columns]


def _alike(columns: Sequence[Any], count: int, walk: Walk) -> list[tuple[Any, Any]]:
    """Groups of symbolic entries that differ only in the names of their draws, with those draws."""
    arrays = [x for x in columns if type(x) is np.ndarray]
    scalars = [x for x in columns if type(x) is Random]
    draws = [row for x in arrays for row in x["draws"].T if row.any()]
    draws += [np.full(count, draw) for x in scalars for draw in x.draws]
    traits = [x["rule"] for x in arrays]
    active = np.arange(count) if scalars else np.flatnonzero(np.any(traits, axis=0))
    traits += [x["value"].copy().view(f"u{min(x.dtype[0].itemsize, 8)}") for x in arrays]
    traits += [row == other for i, row in enumerate(draws) for other in draws[:i]]
    if known := [*walk.intervals, *walk.continuous]:
        traits += [row * np.isin(row, known) for row in draws]
    groups = np.zeros(len(active), np.intp)
    for trait in (trait[active] for trait in traits):
        if len(trait) and (trait != trait[0]).any():
            values, numbers = np.unique(trait, return_inverse=True)
            groups = np.unique(groups * len(values) + numbers, return_inverse=True)[1]
    order = np.argsort(groups, kind="stable")
    parts = np.split(active[order], np.flatnonzero(np.diff(groups[order])) + 1)
    stacked = np.array(draws, np.int64).reshape(-1, count) if count else np.empty((0, 0))
    return [(members, stacked[:, members]) for members in parts if len(members)]
