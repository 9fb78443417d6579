"""While the sides of an `if` are merged, record each write, and give up at any other change."""

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any, NoReturn

import numpy as np

from verify.auditing.samplers.tracing.merging.rewriting import SIMPLE
from verify.auditing.samplers.tracing.symbolic.arrays import RandomArray
from verify.auditing.samplers.tracing.symbolic.protocols import Random
from verify.auditing.samplers.tracing.symbolic.tables import is_plain
from verify.auditing.samplers.tracing.symbolic.walk import ACTIVE, Refusal, Walk

UNSET: Any = object()
_PURE = {abs, bool, float, int, isinstance, len, round, str}
_IN_PLACE = {
    "Add": operator.iadd, "Sub": operator.isub, "Mult": operator.imul, "Div": operator.itruediv,
    "FloorDiv": operator.ifloordiv, "Mod": operator.imod, "Pow": operator.ipow,
    "LShift": operator.ilshift, "RShift": operator.irshift, "MatMult": operator.imatmul,
    "BitAnd": operator.iand, "BitOr": operator.ior, "BitXor": operator.ixor,
}  # fmt: skip


def give_up(walk: Walk, site: int = 0) -> NoReturn:
    walk.unmergeable.add(site or walk.merging)
    raise Refusal


def store(value: Any, container: Any, index: Any) -> None:
    """container[index] = value, where an unset index appends."""
    walk = ACTIVE.walk
    if walk is not None and walk.merging:
        kind = type(container)
        if kind is not list and not (kind is RandomArray and _is_whole_vector(container)):
            give_up(walk)
        position = len(container) if index is UNSET else range(len(container))[index]
        walk.journal.append((container, position, UNSET if index is UNSET else container[position]))
    if index is UNSET:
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
            store(entry, old, UNSET)
        return old
    if walk is not None and walk.merging and type(old) is not Random and not is_plain(old):
        give_up(walk)
    return _IN_PLACE[name](old, value)


def update(name: str, container: Any, index: Any, value: Callable[[], Any]) -> None:
    store(updated(name, container[index], value()), container, index)


def unspent(value: Any) -> Any:
    """Looking into an iterator or a defaultdict changes it."""
    walk = ACTIVE.walk
    is_spent = walk and walk.merging and issubclass(type(value), Iterator | defaultdict)
    return give_up(walk) if is_spent else value


def unrecorded() -> None:
    """At the top of a function that may change things. A property or an operator may call it."""
    if (walk := ACTIVE.walk) and walk.merging:
        give_up(walk)


def callee(function: Any) -> Any:
    """While sides are merged, only what changes nothing, or records its changes, may be called."""
    walk = ACTIVE.walk
    if walk is None or not walk.merging:
        return function
    owner = getattr(function, "__self__", None)
    if type(owner) is list and function.__name__ == "append":
        return lambda value: store(value, owner, UNSET)
    inner = getattr(function, "__func__", function)
    if type(inner) is FunctionType and SIMPLE in inner.__code__.co_names:
        return function
    real = getattr(function, "stands_for", function)
    is_stand_in = real is not function and real.__name__ != "shuffle"
    if is_stand_in or type(function) is np.ufunc or owner is math or function in _PURE:
        return lambda *arguments, **options: _without_effects(function, arguments, options, walk)
    give_up(walk)


def _without_effects(function: Any, arguments: Any, options: dict[str, Any], walk: Walk) -> Any:
    inputs = getattr(function, "nin", 3 if getattr(function, "stands_for", 0) is np.where else 2)
    writes = any(isinstance(x, np.ndarray) for x in arguments[inputs:])  # `out`, by position
    is_lazy = any(hasattr(type(x), "__next__") for x in arguments)
    if writes or is_lazy or not options.keys().isdisjoint(("out", "key", "file")):
        give_up(walk)
    return function(*arguments, **options)
