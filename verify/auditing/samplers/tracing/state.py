"""What a function can reach: the data that calling it may change, and the places that hold it."""

import gc
import inspect
import random
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from types import CodeType, FunctionType, GeneratorType, MethodType, ModuleType
from typing import Any

import numpy as np

from verify.auditing.samplers.generators import state_of
from verify.auditing.samplers.tracing.outside import TRUSTED, package
from verify.auditing.samplers.tracing.symbolic.arrays import RandomArray
from verify.auditing.samplers.tracing.symbolic.scalars import Random

CACHE = type(cache(abs))
_ATOMS = (int, float, complex, str, bytes, type(None), np.generic)
_FLAT = {int, bool, str, bytes, type(None)}
_OPAQUE = {"logging", "verify", "pandas", "typing"}  # their objects fill caches as they are read
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)


class Reach:
    """`values` lists every plain value reachable from the roots, in a fixed order."""

    def __init__(self, roots: Iterable[Any], into_caches: bool = False) -> None:
        self.values: list[Any] = []
        self.objects: dict[int, Any] = {}  # it holds each object, so that no id is used twice
        self.namespaces: list[tuple[dict[str, Any], list[str]]] = []  # with the names that are used
        self._into_caches, self.has_draws = into_caches, False
        pending = list(roots)
        while pending:
            found = pending.pop()
            kind = type(found)
            if issubclass(kind, _ATOMS):
                self.values.append((kind, found) if found == found else "nan")
            elif kind is Random:
                self.values.append((id(found.rule), found.draws))
                self.objects[id(found.rule)], self.has_draws = found.rule, True
            elif id(found) not in self.objects:
                self.objects[id(found)] = found
                pending += (parts := list(self._parts(found)))
                self.values.append((kind, len(parts)))

    def of_kind(self, *kinds: type) -> list[Any]:
        return [found for found in self.objects.values() if type(found) in kinds]

    def users_functions(self) -> list[FunctionType]:
        return [found for found in self.of_kind(FunctionType) if is_users(found.__globals__)]

    def generator_states(self) -> list[Any]:
        found = self.of_kind(*_GENERATORS)
        return [state_of(getattr(g, "_bit_generator", g)) for g in found]

    def _parts(self, found: Any) -> Iterable[Any]:
        kind = type(found)
        if kind is FunctionType:
            return self._used_by(found)
        if kind is RandomArray:
            self.has_draws |= bool(found.cells["rule"].any())
            return [found.cells[name].tobytes() for name in found.cells.dtype.names]
        if kind is CACHE:
            return [found.__wrapped__, *(_cached_in(found) if self._into_caches else ())]
        if issubclass(kind, type):
            return () if package(found.__module__) in TRUSTED else _of_class(found)
        if (
            issubclass(kind, ModuleType)
            or kind in _GENERATORS
            or package(kind.__module__) in _OPAQUE
        ):
            return ()
        if issubclass(kind, np.ndarray):
            return found.ravel().tolist() if found.dtype.hasobject else [found.tobytes()]
        if kind in (list, tuple) and _FLAT.issuperset(map(type, found)):
            self.values.append(tuple(found))
            return ()
        if kind is GeneratorType:
            return [inspect.getgeneratorstate(found), dict(inspect.getgeneratorlocals(found))]
        return [kind, getattr(found, "__dict__", None), *_contents(found)]

    def _used_by(self, function: FunctionType) -> Iterator[Any]:
        if hasattr(function, "stands_for"):
            return
        yield from (function.__defaults__, function.__kwdefaults__, vars(function))
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # an empty cell
                yield cell.cell_contents
        if is_users(function.__globals__):
            names = names_in(function.__code__)
            yield from self._named(function.__globals__, names, set())
            imported = [name for name in names if package(name) not in TRUSTED]  # inside its body
            for module in filter(None, map(sys.modules.get, imported)):
                yield from self._named(vars(module), names, set())

    def _named(self, space: dict[str, Any], names: list[str], visited: set[str]) -> Iterator[Any]:
        """What the names mean in a module, and in the modules that they lead to."""
        self.namespaces.append((space, names))
        for found in (space[name] for name in names if name in space):
            yield found
            if isinstance(found, ModuleType) and found.__name__ not in visited:
                visited.add(found.__name__)
                if package(found.__name__) not in TRUSTED:
                    yield from self._named(vars(found), names, visited)


def is_users(space: dict[str, Any]) -> bool:
    """Whether these globals are no trusted module's. A user's file may share the name of one."""
    name = space.get("__name__", "")
    return (
        package(name) not in TRUSTED
        or getattr(sys.modules.get(name), "__dict__", None) is not space
    )


def _cached_in(function: Any) -> list[Any]:
    parts = (part for part in gc.get_referents(function) if part is not vars(function))
    return sorted(parts, key=id)  # a cache reorders its entries as they are used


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
    elif isinstance(found, partial):
        yield from (found.func, found.args, found.keywords)
    elif (
        isinstance(found, Iterator) or hasattr(found, "__slots__") or not hasattr(found, "__dict__")
    ):
        with suppress(TypeError, ValueError):
            yield found.__reduce_ex__(3)[1:]


def _of_class(kind: type) -> list[Any]:
    named = vars(kind).items()
    return [*kind.__bases__, *(v for k, v in named if callable(v) or not k.startswith("__"))]


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def names_in(code: CodeType) -> list[str]:
    return list(dict.fromkeys(name for inner in codes_in(code) for name in inner.co_names))
