"""What a function can reach: the data that calling it may change, and the places that hold it."""

import gc
import hashlib
import inspect
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, MappingView, Sequence
from contextlib import suppress
from contextvars import ContextVar
from functools import cache, cached_property, partial
from io import IOBase
from logging import Logger
from pickle import PickleError
from types import CodeType, FrameType, FunctionType, GeneratorType, MethodType, ModuleType
from typing import Any
from weakref import ref

import numpy as np

from verify.auditing.samplers.generators import GENERATORS, state_of
from verify.auditing.samplers.packages import is_trusted, is_users, package
from verify.auditing.samplers.tracing.bytecode import codes_in, imports_in, names_in
from verify.auditing.samplers.tracing.settings import settings
from verify.auditing.samplers.tracing.symbolic.arrays import RandomArray
from verify.auditing.samplers.tracing.symbolic.scalars import Random

CACHE = type(cache(abs))
_ATOMS = (int, float, complex, str, bytes, type(None), np.generic)
_FLAT = {int, bool, str, bytes, type(None)}
_OPAQUE = {"logging", "verify", "pandas", "typing"}  # their objects fill caches as they are read
_HASHES = {type(hashlib.new(name)) for name in ("sha256", "blake2b", "blake2s")}
_INERT = {"Pattern", "Struct", "lock", "RLock", "code", "_abc_data", "UnionType"}
_IMMUTABLE = 1 << 8  # the flag of a compiled class


class Reach:
    """`values` lists every plain value reachable from the roots, in a fixed order.

    `loaded` holds the modules that an import inside a function can lead to.
    """

    def __init__(
        self, roots: Iterable[Any], into_caches: bool = False, loaded: Any = sys.modules
    ) -> None:
        self.values: list[Any] = []
        self.objects: dict[int, Any] = {}  # it holds each object, so that no id is used twice
        self.namespaces: list[tuple[dict[str, Any], Sequence[str]]] = []  # with the names used
        self.sealed: list[type] = []  # of objects that might change, and cannot be looked into
        self._roots, self._into_caches, self._loaded = list(roots), into_caches, loaded
        self.has_draws = False
        self._names: dict[str, None] = {}
        self._modules: dict[ModuleType, int] = {}  # with how many of the names were looked up
        pending = list(self._roots)
        while pending or (pending := self._in_modules()):
            found = pending.pop()
            kind = type(found)
            if issubclass(kind, _ATOMS) and not kind.__dictoffset__:
                self.values.append((kind, found) if found == found else "nan")
            elif kind is Random:
                self.values.append((id(found.rule), found.draws))
                self.objects[id(found.rule)], self.has_draws = found.rule, True
            elif id(found) not in self.objects:
                self.objects[id(found)] = found
                pending += (parts := list(self._parts(found)))
                self.values.append((kind, len(parts)))
        self.values.append(settings(self._names, loaded))

    def has_changed(self) -> bool:
        return Reach(self._roots, self._into_caches, self._loaded).values != self.values

    def of_kind(self, *kinds: type) -> list[Any]:
        return [found for found in self.objects.values() if type(found) in kinds]

    def users_functions(self) -> list[FunctionType]:
        return [found for found in self.of_kind(FunctionType) if is_users(found.__globals__)]

    def users_codes(self) -> list[CodeType]:
        return [code for found in self.users_functions() for code in codes_in(found.__code__)]

    def users_classes(self) -> list[type]:
        classes = (found for found in self.objects.values() if issubclass(type(found), type))
        changeable = (kind for kind in classes if not kind.__flags__ & _IMMUTABLE)
        return [kind for kind in changeable if not is_trusted(kind.__module__)]

    def generators(self) -> list[Any]:
        """Each source of bits once, however many generators draw from it."""
        sources = (getattr(found, "_bit_generator", found) for found in self.of_kind(*GENERATORS))
        return list(dict.fromkeys(sources))

    def generator_states(self) -> list[Any]:
        return list(map(state_of, self.generators()))

    def _in_modules(self) -> list[Any]:
        """A module may be passed anywhere, so any name in any function may be one of its own."""
        found, names = [], list(self._names)
        for module, done in self._modules.items():
            if is_users(space := vars(module)) and not type(module).__module__.startswith(
                __package__
            ):
                found += self._named(space, names[done:]) if names[done:] else []
            else:
                found += [x for x in map(space.get, names[done:]) if type(x) in (int, float, bool)]
            self._modules[module] = len(names)
        return found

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
            return () if is_trusted(found.__module__) else _of_class(found)
        if issubclass(kind, ModuleType):
            self._modules[found] = 0
            return ()
        if kind in GENERATORS or package(kind.__module__) in _OPAQUE:
            return _of_opaque(found)
        if issubclass(kind, np.ndarray):
            values = found.ravel().tolist() if found.dtype.hasobject else [found.tobytes()]
            added = () if is_trusted(kind.__module__) else (kind, getattr(found, "__dict__", None))
            return [*values, *found.shape, *added]
        if kind in (list, tuple) and _FLAT.issuperset(map(type, found)):
            self.values.append(tuple(found))
            return ()
        if kind is GeneratorType:
            return _of_generator(found)
        own = getattr(found, "__dict__", None)
        if own and not self._into_caches and (cached := cached_names(kind)):
            own = {name: value for name, value in own.items() if name not in cached}
        try:
            return [kind, own or None, *_contents(found)]
        except (TypeError, ValueError, PickleError):
            is_inert = callable(found) or hasattr(kind, "__get__") or kind.__name__ in _INERT
            is_log = isinstance(found, IOBase) and (found.closed or not found.readable())
            self.sealed += [] if is_inert or is_log else [kind]
            return [kind, own or None]

    def _used_by(self, function: FunctionType) -> Iterator[Any]:
        if hasattr(function, "stands_for"):
            return
        yield from (function.__defaults__, function.__kwdefaults__, vars(function))
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # an empty cell
                yield cell.cell_contents
        if is_users(function.__globals__):
            names = names_in(function.__code__)
            self._names.update(dict.fromkeys(names))
            yield from self._named(function.__globals__, names)
            imported = imports_in(function.__code__, function.__globals__.get("__package__"))
            yield from filter(None, map(self._loaded.get, imported))

    def _named(self, space: dict[str, Any], names: Sequence[str]) -> list[Any]:
        self.namespaces.append((space, names))
        return [space[name] for name in names if name in space]


def cached_names(kind: type) -> set[str]:
    bases = (vars(base).items() for base in kind.__mro__[:-1])
    return {name for named in bases for name, value in named if type(value) is cached_property}


def _of_opaque(found: Any) -> list[Any]:
    if hasattr(type(found), "to_numpy"):
        labels = (getattr(found, name, None) for name in ("attrs", "axes", "name"))
        return [found.to_numpy().tolist(), *labels]
    return [x for x in vars(found).values() if type(x) in _FLAT] if type(found) is Logger else []


def _of_generator(generator: Any) -> list[Any]:
    """Where it stopped, and all that it holds, which includes the iterators of its loops."""
    frame, held = generator.gi_frame, gc.get_referents(generator)
    return [frame and frame.f_lasti, *(x for x in held if type(x) not in (CodeType, FrameType))]


def _cached_in(function: Any) -> list[Any]:
    parts = (part for part in gc.get_referents(function) if part is not vars(function))
    return sorted(parts, key=id)  # a cache reorders its entries as they are used


def _contents(found: Any) -> Iterator[Any]:
    if isinstance(found, Mapping):
        yield from (part for item in found.items() for part in item)
    elif isinstance(found, list | tuple | set | frozenset | deque | bytearray | MappingView):
        yield from found  # type: ignore[misc]
    elif isinstance(found, MethodType):
        yield from (found.__func__, found.__self__)
    elif inspect.isbuiltin(found):
        yield found.__self__
    elif isinstance(found, property | staticmethod | classmethod):
        yield getattr(found, "fget", None) or getattr(found, "__func__", None)
    elif type(found) is ContextVar:
        yield found.get(None)
    elif isinstance(found, ref):
        yield found()
    elif type(found) in _HASHES:
        yield found.digest()
    elif isinstance(found, partial):
        yield from (found.func, found.args, found.keywords)
    elif isinstance(found, Iterator) or not _is_just_its_dict(found):
        yield found.__reduce_ex__(3)[1:]


def _is_just_its_dict(found: Any) -> bool:
    is_compiled = any(base.__flags__ & _IMMUTABLE for base in type(found).__mro__[:-1])
    has_more = is_compiled and not is_trusted(type(found).__module__)
    return hasattr(found, "__dict__") and not hasattr(found, "__slots__") and not has_more


def _of_class(kind: type) -> list[Any]:
    own = (v for k, v in vars(kind).items() if callable(v) or type(v) is int or k[:2] != "__")
    return [*kind.__bases__, *own]
