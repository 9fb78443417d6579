"""NumPy's functions on symbolic values. One that is not listed gets real values, by forking."""

import bisect
import operator
from collections.abc import Callable
from functools import cmp_to_key, partial, reduce
from typing import Any

import numpy as np

from verify.auditing.samplers.tracing.symbolic.arrays import (
    NUMERIC,
    RandomArray,
    as_array,
    entrywise,
    examples,
    from_plain,
    handed_back,
    is_symbolic,
    settle,
)
from verify.auditing.samplers.tracing.symbolic.curves import at_least, at_most
from verify.auditing.samplers.tracing.symbolic.operations import apply, cast
from verify.auditing.samplers.tracing.symbolic.real_numbers import position_of_extreme
from verify.auditing.samplers.tracing.symbolic.rules import chosen
from verify.auditing.samplers.tracing.symbolic.scalars import Random, is_continuous, settled
from verify.auditing.samplers.tracing.symbolic.tables import table_of
from verify.auditing.samplers.tracing.symbolic.walk import UNSET_DRAW, UNSET_MEMORY, Stray, current

_MOST_WRAPPED = 1 << 17  # entries


def wrapped(result: Any) -> Any:
    """While values are deferred, a new array must be able to take symbolic entries later."""
    if type(result) is np.ndarray and result.dtype.kind in NUMERIC and result.ndim:
        is_new = result.flags.owndata and result.flags.c_contiguous
        if is_new and current().defers and result.size <= _MOST_WRAPPED:
            return from_plain(result)
    return result


def unset(function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """As np.empty. Its entries can be moved, merged and overwritten, and no more."""
    like = function(*(settle if function is np.empty else examples)(arguments), **options)
    if like.dtype.kind in "OU" or type(current()) is Stray:  # NumPy sets those two kinds itself
        return np.zeros_like(like) if like.dtype.kind != "O" else like
    if like.dtype.kind not in NUMERIC or not current().defers:
        current().refuse(UNSET_MEMORY)
    either = Random(table_of((0, 1, 2), list(np.arange(2).astype(like.dtype))), (UNSET_DRAW,))
    cells = np.empty_like(like, from_plain(like).cells.dtype)
    cells[...] = as_array(either).cells
    return RandomArray(cells)


def on_real_values(function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    result = function(*settle(arguments), **{name: settle(x) for name, x in options.items()})
    is_new = type(result) is np.ndarray and result.flags.owndata
    if not is_new and not np.isscalar(result) and result is not None:
        _expose([*arguments, *options.values()])
    is_given = "out" in options or any(result is argument for argument in arguments)
    return wrapped(result) if is_symbolic(arguments) and not is_given else result


def _expose(value: Any) -> None:
    if type(value) is RandomArray:
        value.exposed[0] = True
    elif type(value) in (list, tuple):
        for part in value:
            _expose(part)


def each(function: Callable[..., Any], *operands: Any, plain: Any = None) -> Any:
    """A function of scalars, with NumPy's broadcasting."""
    if any(
        isinstance(x, np.ndarray) and type(x) not in (np.ndarray, RandomArray) for x in operands
    ):
        current().refuse("it combines draws with a subclass of NumPy's array")
    operands = tuple(x[()] if type(x) is np.ndarray and not x.ndim else x for x in operands)
    kinds = (RandomArray, np.ndarray, list, tuple)
    if not any(type(x) in kinds for x in operands):
        return apply(function, *operands)
    operands = tuple(as_array(x) if type(x) in kinds else x for x in operands)
    if plain is None:
        with np.errstate(all="ignore"):
            plain = function(*examples(operands))
    return handed_back(entrywise(function, operands, plain))


def where(condition: Any, *options: Any) -> Any:
    if not options:
        return on_real_values(np.where, condition)
    plain = np.where(*examples((condition, *options)))
    if plain.dtype.kind not in NUMERIC or not plain.ndim:
        return on_real_values(np.where, condition, *options)
    return each(chosen, condition, *(as_array(x, plain.dtype) for x in options), plain=plain)


def _rearranged(function: Callable[..., Any], array: Any, *arguments: Any, **options: Any) -> Any:
    if type(array) is np.ndarray:  # the result may be a view of it
        return on_real_values(function, array, *arguments, **options)
    array = as_array(array)
    cells = function(array.cells, *settle(arguments), **options)
    is_view = np.may_share_memory(cells, array.cells)
    result = RandomArray(np.asarray(cells), array.exposed if is_view else None)
    return result if result.cells.ndim else handed_back(result)


def _joined(function: Callable[..., Any], parts: Any, *arguments: Any, **options: Any) -> Any:
    dtype = function(examples(list(parts)), *arguments, **options).dtype
    return RandomArray(function([as_array(x, dtype).cells for x in parts], *arguments, **options))


def _filled_like(function: Callable[..., Any], array: Any, *arguments: Any, **options: Any) -> Any:
    return wrapped(function(np.array(examples(array)), *settle(arguments), **options))


def _array(function: Any, value: Any, dtype: Any = None, **options: Any) -> Any:
    if options.keys() - {"copy"} or np.asarray(examples(value), dtype).dtype.kind not in NUMERIC:
        return on_real_values(function, value, dtype, **options)
    array = as_array(value, None if dtype is None else np.dtype(dtype))
    if array is value and not options.get("copy", function is np.array):
        return value
    return handed_back(RandomArray(array.cells.copy("K")))


def _contiguous(value: Any, dtype: Any = None) -> Any:
    array = as_array(_rearranged(np.atleast_1d, as_array(value)), dtype)
    return array if array.cells.flags.c_contiguous else RandomArray(array.cells.copy())


def _clip(value: Any, a_min: Any = None, a_max: Any = None) -> Any:
    """Whether -0.0 survives a bound of 0.0 depends on the shapes, so NumPy is asked."""
    shapes = (x if x is None else np.shape(examples(x)) for x in (value, a_min, a_max))
    zero, *bounds = (shape if shape is None else np.zeros(shape) for shape in shapes)
    survives = np.signbit(np.clip(np.negative(zero), *bounds))  # type: ignore[arg-type]
    if survives.any() != survives.all():
        return on_real_values(np.clip, value, a_min, a_max)
    is_kept = survives.any() and np.asarray(examples(value)).dtype.kind == "f"
    larger, smaller = (at_least, at_most) if is_kept else (np.maximum, np.minimum)
    value = value if a_min is None else each(larger, value, a_min)
    return value if a_max is None else each(smaller, value, a_max)


def _round(value: Any, decimals: int = 0) -> Any:
    is_float = np.asarray(examples(value)).dtype.kind == "f"
    return each(np.rint, value) if is_float and not decimals else each(np.round, value, decimals)


def _searchsorted(edges: Any, value: Any, side: str = "left") -> Any:
    edges = np.asarray(settle(edges))
    if type(value) is not Random or not (edges[:-1] <= edges[1:]).all() or (edges != edges).any():
        return on_real_values(np.searchsorted, edges, value, side)
    search: Any = bisect.bisect_left if side == "left" else bisect.bisect_right
    return np.intp(search(edges.tolist(), value))


def _of_continuous(function: Any, array: Any, *arguments: Any, **options: Any) -> Any:
    """A reduction of a vector. Discrete entries are settled, and NumPy does it."""
    array = as_array(array)
    entries = array.entries() if array.cells["rule"].any() else []
    is_unusual = arguments or options or array.cells.ndim > 1
    if is_unusual or not any(map(is_continuous, entries)) or np.isnan(examples(array)).any():
        return on_real_values(function, array, *arguments, **options)
    if function in (np.sum, np.mean):
        total = reduce(partial(apply, np.add), entries)
        return total if function is np.sum else total / len(entries)
    if function in (np.argsort, np.sort):
        order = np.argsort(_ranks(entries).astype(array.cells.dtype[0]))
        return order if function is np.argsort else RandomArray(array.cells[order])
    position = extreme_of(entries, function in (np.argmax, np.max, np.amax))
    return np.intp(position) if function in (np.argmax, np.argmin) else entries[position]


def _ranks(entries: list[Any]) -> Any:
    """Numbers in the same order and with the same ties, since NumPy's sort is not stable."""
    entries = [x if is_continuous(x) else settled(x) for x in entries]
    ranks, first = np.empty(len(entries)), {}  # type: ignore[var-annotated]
    for rank, (i, x) in enumerate(sorted(enumerate(entries), key=cmp_to_key(_by_value))):
        ranks[i] = first.setdefault((x.rule, x.draws) if type(x) is Random else x, rank)
    return ranks


def _by_value(first: tuple[int, Any], second: tuple[int, Any]) -> int:
    return -1 if first[1] < second[1] else 1


def extreme_of(values: list[Any], largest: bool) -> int:
    """The position of the first largest or smallest."""
    if len(values) > 2 and all(map(is_continuous, values)):
        return position_of_extreme(values, largest)
    beats, best = operator.gt if largest else operator.lt, 0
    for i in range(1, len(values)):
        best = i if beats(values[i], values[best]) else best
    return best


def _for_each(handler: Callable[..., Any], names: str) -> dict[Any, Callable[..., Any]]:
    return {getattr(np, name): partial(handler, getattr(np, name)) for name in names.split()}


FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.where: where,
    np.clip: _clip,
    np.round: _round,
    np.around: _round,
    np.searchsorted: _searchsorted,
    np.append: lambda a, b: _joined(np.concatenate, [np.ravel(a), np.ravel(b)]),
    np.float64: partial(cast, np.float64),
    np.ascontiguousarray: _contiguous,
    **_for_each(_array, "array asarray asanyarray"),
    **_for_each(_rearranged, "copy reshape ravel transpose squeeze roll flip tile repeat take"),
    **_for_each(_rearranged, "atleast_1d expand_dims delete"),
    **_for_each(_joined, "concatenate stack hstack vstack"),
    **_for_each(_filled_like, "zeros_like ones_like full_like shape size ndim"),
    **_for_each(unset, "empty empty_like"),
    **_for_each(_of_continuous, "argmax argmin max min amax amin sum mean argsort sort"),
}


def called(function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    handler = FUNCTIONS.get(function) or partial(on_real_values, function)
    return handler(*arguments, **options)
