"""Run both sides of a random condition, and merge what they did. Rewritten code calls these.

Each side runs from the same state, and its writes are recorded and undone. Every place that either
wrote then gets the table "this if the condition holds, and else that". Draws are independent, so
those made on the side not taken are simply unused. A side that does anything else is unmergeable:
the trace starts again, and forks there.
"""

import math
import operator
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import FunctionType
from typing import Any, NoReturn

import numpy as np

from verify.auditing.samplers.tracing.draws.generators import StandInClass
from verify.auditing.samplers.tracing.merging import loops
from verify.auditing.samplers.tracing.merging.rewriting import SIMPLE
from verify.auditing.samplers.tracing.symbolic.arrays import RandomArray
from verify.auditing.samplers.tracing.symbolic.operations import apply
from verify.auditing.samplers.tracing.symbolic.protocols import Random
from verify.auditing.samplers.tracing.symbolic.rules import chosen
from verify.auditing.samplers.tracing.symbolic.scalars import (
    is_continuous,
    settled,
    without_forks,
)
from verify.auditing.samplers.tracing.symbolic.tables import Table, is_plain
from verify.auditing.samplers.tracing.symbolic.walk import ACTIVE, Refusal, Walk

_UNSET: Any = object()
_PURE = {abs, bool, float, int, isinstance, len, round, str}
_IN_PLACE = {
    "Add": operator.iadd, "Sub": operator.isub, "Mult": operator.imul, "Div": operator.itruediv,
    "FloorDiv": operator.ifloordiv, "Mod": operator.imod, "Pow": operator.ipow,
    "LShift": operator.ilshift, "RShift": operator.irshift, "MatMult": operator.imatmul,
    "BitAnd": operator.iand, "BitOr": operator.ior, "BitXor": operator.ixor,
}  # fmt: skip


def _give_up(walk: Walk, site: int = 0) -> NoReturn:
    walk.unmergeable.add(site or walk.merging)
    raise Refusal


def can_merge(condition: Any, site: int) -> bool:
    is_table = type(condition) is Random and type(condition.rule) is Table
    return is_table and site not in ACTIVE.walk.unmergeable


def either(condition: Any, then: Any, otherwise: Any, site: int) -> Any:
    if not can_merge(condition, site):
        return then() if condition else otherwise()
    return merged(condition, then, otherwise, site, False)


def junction(first: Any, second: Any, is_and: bool, site: int) -> Any:
    then, otherwise = (second, lambda: first) if is_and else (lambda: first, second)
    return either(first, then, otherwise, site)


def negation(value: Any) -> Any:
    return apply(operator.not_, value) if can_merge(value, 0) else not value


def identity(value: Any) -> Any:
    if type(value) is StandInClass:
        return value.real_class
    if type(value) is _Unknown:
        _Unknown._used(value)
    return value if is_continuous(value) else settled(value)


def merged(condition: Any, then: Any, otherwise: Any, site: int, assigns: bool = True) -> Any:
    walk = ACTIVE.walk
    cells = [*(then.__closure__ or ())] if assigns else []
    outer = walk.merging, walk.journal
    try:
        walk.merging = site
        first, first_names, first_writes = _side(then, cells, walk)
        second, second_names, second_writes = _side(otherwise, cells, walk)
        result = _merged(condition, first, second, walk) if first is not second else first
        writes = (
            _paired(condition, first_writes, second_writes, walk)
            if first_writes or second_writes
            else ()
        )
    except Exception:
        _give_up(walk, site)
    finally:
        walk.merging, walk.journal = outer
    for cell, one, other in zip(cells, first_names, second_names, strict=True):
        _set(cell, one if one is other else _merged_name(condition, one, other, site, walk))
    for container, index, value in writes:
        store(value, container, index)
    return result


def _side(run: Callable[[], Any], cells: list[Any], walk: Walk) -> tuple[Any, list[Any], Any]:
    """Its result, the values that it gave to names, and its writes, which are all undone."""
    before, walk.journal = list(map(_get, cells)), []
    result, after = run(), list(map(_get, cells))
    writes: dict[tuple[int, int], tuple[Any, Any]] = {}
    for cell, old, new in zip(cells, before, after, strict=True):
        if old is not new:
            _set(cell, old)
    for container, index, old in reversed(walk.journal):
        writes.setdefault((id(container), index), (container, container[index]))
        if old is _UNSET:
            container.pop()
        else:
            container[index] = old
    return result, after, writes


def _paired(condition: Any, first: Any, second: Any, walk: Walk) -> list[tuple[Any, int, Any]]:
    writes = []
    for place in sorted(first.keys() | second.keys()):
        container, index = (first.get(place) or second[place])[0], place[1]
        one, other = (
            side[place][1] if place in side else container[index] for side in (first, second)
        )
        writes.append(
            (
                container,
                index if index < len(container) else _UNSET,
                _merged(condition, one, other, walk),
            )
        )
    return writes


def _selected(condition: Any, one: Any, other: Any, walk: Walk) -> Any:
    return without_forks(chosen, (condition, one, other), walk)


def _merged(condition: Any, one: Any, other: Any, walk: Walk) -> Any:
    value = _selected(condition, one, other, walk)
    return _give_up(walk) if value is None else value


def _merged_name(condition: Any, one: Any, other: Any, site: int, walk: Walk) -> Any:
    """A temporary, such as a uniform draw made on one side, need not be mergeable."""
    if (value := _selected(condition, one, other, walk)) is not None:
        return value
    are_scalars = all(
        x is _UNSET or type(x) in (Random, _Unknown) or is_plain(x) for x in (one, other)
    )
    return _Unknown(site) if are_scalars else _give_up(walk, site)


def _get(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return _UNSET


def _set(cell: Any, value: Any) -> None:
    if value is _UNSET:
        with suppress(ValueError):
            del cell.cell_contents
    else:
        cell.cell_contents = value


def store(value: Any, container: Any, index: Any) -> None:
    """container[index] = value, where an unset index appends."""
    walk = ACTIVE.walk
    if walk is not None and walk.merging:
        kind = type(container)
        if kind is not list and not (kind is RandomArray and _is_whole_vector(container)):
            _give_up(walk)
        position = (
            len(container) if index is _UNSET else range(len(container))[operator.index(index)]
        )
        walk.journal.append(
            (container, position, _UNSET if index is _UNSET else container[position])
        )
    if index is _UNSET:
        container.append(value)
    else:
        container[index] = value


def _is_whole_vector(array: RandomArray) -> bool:
    """Two views of one memory would hide that their writes meet."""
    return array.cells.ndim == 1 and array.cells.base is None


def updated(name: str, old: Any, value: Any) -> Any:
    walk = ACTIVE.walk
    if walk is not None and walk.merging and name == "Add" and type(old) is type(value) is list:
        for entry in tuple(value):
            store(entry, old, _UNSET)
        return old
    if walk is not None and walk.merging and type(old) is not Random and not is_plain(old):
        _give_up(walk)
    return _IN_PLACE[name](old, value)


def update(name: str, container: Any, index: Any, value: Callable[[], Any]) -> None:
    store(updated(name, container[index], value()), container, index)


def unspent(value: Any) -> Any:
    """Looking into an iterator or a defaultdict changes it."""
    walk = ACTIVE.walk
    is_spent = walk and walk.merging and issubclass(type(value), Iterator | defaultdict)
    return _give_up(walk) if is_spent else value


def unrecorded() -> None:
    """At the top of a function that may change things. A property or an operator may call it."""
    if (walk := ACTIVE.walk) and walk.merging:
        _give_up(walk)


def callee(function: Any) -> Any:
    """While sides are merged, only what changes nothing, or records its changes, may be called."""
    walk = ACTIVE.walk
    if walk is None or not walk.merging:
        return function
    owner = getattr(function, "__self__", None)
    if type(owner) is list and function.__name__ == "append":
        return lambda value: store(value, owner, _UNSET)
    inner = getattr(function, "__func__", function)
    if type(inner) is FunctionType and SIMPLE in inner.__code__.co_names:
        return function
    real = getattr(function, "stands_for", function)
    if real is not function and real.__name__ != "shuffle":
        return lambda *arguments, **options: _without_effects(function, arguments, options, walk)
    if type(function) is np.ufunc or owner is math or function in _PURE:
        return lambda *arguments, **options: _without_effects(function, arguments, options, walk)
    _give_up(walk)


def _without_effects(function: Any, arguments: Any, options: dict[str, Any], walk: Walk) -> Any:
    inputs = getattr(function, "nin", 3 if getattr(function, "stands_for", 0) is np.where else 2)
    writes = any(isinstance(x, np.ndarray) for x in arguments[inputs:])  # `out`, by position
    is_lazy = any(hasattr(type(x), "__next__") for x in arguments)
    if writes or is_lazy or not options.keys().isdisjoint(("out", "key", "file")):
        _give_up(walk)
    return function(*arguments, **options)


def enter(visits: list[Any]) -> None:
    """At the top of each round of a `while` loop."""
    if ACTIVE.walk is not None:
        loops.visit(visits, sys._getframe(1), ACTIVE.walk)


class _Unknown:
    """A name that the two sides left with values that cannot be merged. It must not be used."""

    def __init__(self, site: int) -> None:
        object.__setattr__(self, "site", site)

    def _used(self, *_: Any, **__: Any) -> NoReturn:
        _give_up(ACTIVE.walk, object.__getattribute__(self, "site"))

    __getattribute__ = _used


for _name in vars(Random).keys() - {"__class__", "__init__", "__getattr__"}:
    if callable(getattr(Random, _name)):
        setattr(_Unknown, _name, _Unknown._used)
