"""Put the stand-ins wherever the function can find the real things, and put those back after."""

import builtins
import math
import os
import random
import secrets
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np

from verify.auditing.samplers.packages import TRUSTED, is_users, package
from verify.auditing.samplers.tracing.draws import stand_ins
from verify.auditing.samplers.tracing.draws.stand_ins import stand_in
from verify.auditing.samplers.tracing.merging import branches, journal
from verify.auditing.samplers.tracing.merging.rewriting import RUNTIME
from verify.auditing.samplers.tracing.merging.sources import rewritten
from verify.auditing.samplers.tracing.outside import unless_new
from verify.auditing.samplers.tracing.state import Reach
from verify.channel import drawing

ONE_AT_A_TIME = threading.RLock()
_RUNTIME = SimpleNamespace(**vars(journal) | vars(branches))  # what rewritten code calls


class _Patches(ExitStack):
    def put(self, store: Callable[[Any], Any], old: Any, new: Any = None) -> None:
        if (new := new or _replaced(old)) is not None:
            store(new)
            self.callback(store, old)

    def in_mapping(self, space: Any, names: Any) -> None:
        for name in names:
            self.put(partial(space.__setitem__, name), space[name])

    def add(self, space: dict[str, Any], name: str, value: Any) -> None:
        if name not in space:
            space[name] = value
            self.callback(space.pop, name, None)

    def in_function(self, function: FunctionType) -> None:
        self.put(partial(setattr, function, "__defaults__"), function.__defaults__)
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # an empty cell
                self.put(partial(setattr, cell, "cell_contents"), cell.cell_contents)

    def in_attributes(self, owner: Any, names: Any) -> None:
        for name in names:
            old = vars(owner).get(name) if isinstance(owner, type) else getattr(owner, name, None)
            if (new := _replaced(old)) is not None:
                is_class = isinstance(owner, type)
                store = (type if is_class else object).__setattr__
                self.put(partial(store, owner, name), old, staticmethod(new) if is_class else new)


def _replaced(value: Any) -> Any:
    if type(value) is tuple and len(value) < 100:
        new = list(map(_replaced, value))
        kept = (old if made is None else made for old, made in zip(value, new, strict=True))
        return tuple(kept) if any(made is not None for made in new) else None
    if type(value) is partial and (parts := _replaced((value.func, *value.args))):
        return partial(*parts, **value.keywords)
    return stand_in(value)


@contextmanager
def patched(reach: Reach, defers: bool = False, rewrites: bool = False) -> Iterator[None]:
    with ONE_AT_A_TIME, _Patches() as patches:
        for module in (random, secrets, math, np.random, drawing):
            patches.in_mapping(vars(module), [name for name in vars(module) if name != "_inst"])
        patches.in_mapping(vars(np.random.mtrand), ["_rand"])
        used = {name for _, names in reach.namespaces for name in names}
        for module in (os, time):
            patches.in_mapping(vars(module), {*used, "urandom"} & vars(module).keys())
        shadows = stand_ins.BUILTINS | (stand_ins.CONVERSIONS if defers else {})
        shadows["print"] = stand_ins.print_unless_to((sys.stdout, sys.stderr))
        for space, names in reach.namespaces:
            patches.in_mapping(space, [name for name in names if name in space])
            for name in shadows if not shadows.keys().isdisjoint(names) else ():
                patches.add(space, name, shadows[name])
        for found in reach.objects.values():
            _patch_inside(found, patches)
        for kind in reach.users_classes():
            patches.in_attributes(kind, list(vars(kind)))
            for name in ("__hash__", "__repr__"):
                if getattr(kind, name) is (real := getattr(object, name)):
                    setattr(kind, name, unless_new(real, reach.objects))
                    patches.callback(delattr, kind, name)
        if rewrites:
            patches.add(vars(builtins), RUNTIME, _RUNTIME)
            for function in reach.users_functions():
                if code := rewritten(function):
                    patches.put(partial(setattr, function, "__code__"), function.__code__, code)
        yield


def _patch_inside(found: Any, patches: _Patches) -> None:
    kind = type(found)
    if kind is dict:
        patches.in_mapping(found, list(found))
    elif kind is list and len(found) < 2000:
        patches.in_mapping(found, range(len(found)))
    elif kind is FunctionType:
        if is_users(found.__globals__):
            patches.in_function(found)
    elif not issubclass(kind, type) and package(kind.__module__) not in TRUSTED:
        slots = (name for base in kind.__mro__ for name in vars(base).get("__slots__", ()))
        patches.in_attributes(found, [name for name in slots if not name.startswith("__")])
