"""A snapshot of the data that a function can reach, to see whether calling it changes any."""

import inspect
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType, GeneratorType, MethodType, ModuleType
from typing import Any

import numpy as np

from verify.auditing.samplers.tracing.outside import (
    TRUSTED,
    complaint,
    is_foreign,
    is_outside,
    package,
)
from verify.auditing.samplers.tracing.paths import Walk

_ATOMS = (int, float, complex, str, bytes, type(None), np.generic)
_OPAQUE = {"logging", "verify", "pandas", "typing"}  # their objects fill caches as they are read


def snapshot(roots: Iterable[Any], walk: Walk) -> list[Any]:
    """Every plain value reachable from the roots, in a fixed order."""
    values: list[Any] = []
    seen: dict[int, Any] = {}  # it holds each object, so that no id is used twice
    pending = list(roots)
    while pending:
        found = pending.pop()
        if isinstance(found, _ATOMS):
            values.append(found if found == found else "nan")
        elif id(found) not in seen:
            seen[id(found)] = found
            _require_visible(found, walk)
            pending += (parts := list(_parts(found)))
            values.append((type(found), len(parts)))
    return values


def _require_visible(found: Any, walk: Walk) -> None:
    """Refuse what could be called with no trace in the profiler."""
    if is_foreign(found):
        walk.refuse("it can call compiled code, which may have a generator of its own")
    if isinstance(found, partial) and inspect.isbuiltin(found.func) and is_outside(found.func):
        walk.refuse(complaint(found.func))


def _parts(found: Any) -> Iterable[Any]:
    if isinstance(found, FunctionType):
        return _used_by(found)
    if isinstance(found, type):
        return () if package(found.__module__) in TRUSTED else _of_class(found)
    if isinstance(found, ModuleType) or package(type(found).__module__) in _OPAQUE:
        return ()
    if isinstance(found, np.ndarray):
        return found.ravel().tolist() if found.dtype.hasobject else [found.tobytes()]
    if isinstance(found, GeneratorType):
        return [inspect.getgeneratorstate(found), inspect.getgeneratorlocals(found)]
    return [type(found), getattr(found, "__dict__", None), *_contents(found)]


def _contents(found: Any) -> Iterator[Any]:
    if isinstance(found, Mapping):
        yield from (part for item in found.items() for part in item)
    elif isinstance(found, list | tuple | set | frozenset | deque | bytearray):
        yield from found
    elif isinstance(found, MethodType):
        yield from (found.__func__, found.__self__)
    elif inspect.isbuiltin(found):
        yield found.__self__
    elif isinstance(found, property | staticmethod | classmethod):
        yield getattr(found, "fget", None) or getattr(found, "__func__", None)
    elif isinstance(found, partial | Iterator) or hasattr(found, "__slots__"):
        with suppress(TypeError):
            yield found.__reduce_ex__(2)[1:]


def _of_class(kind: type) -> list[Any]:
    named = vars(kind).items()
    return [*kind.__bases__, *(v for k, v in named if callable(v) or not k.startswith("__"))]


def _used_by(function: FunctionType) -> Iterator[Any]:
    yield from (function.__defaults__, function.__kwdefaults__, vars(function))
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # an empty cell
            yield cell.cell_contents
    if package(function.__module__) not in TRUSTED:
        names = _names(function.__code__)
        yield from _named(function.__globals__, names, set())
        imported = [name for name in names if package(name) not in TRUSTED]  # inside its body
        for module in filter(None, map(sys.modules.get, imported)):
            yield from _named(vars(module), names, set())


def _names(code: CodeType) -> list[str]:
    inner = (_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return [*code.co_names, *(name for names in inner for name in names)]


def _named(space: Mapping[str, Any], names: list[str], visited: set[str]) -> Iterator[Any]:
    """What the names mean in a module, and in the modules that they lead to."""
    for found in (space[name] for name in names if name in space):
        yield found
        if isinstance(found, ModuleType) and found.__name__ not in visited:
            visited.add(found.__name__)
            if package(found.__name__) not in TRUSTED:
                yield from _named(vars(found), names, visited)
