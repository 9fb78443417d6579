"""Put the stand-ins wherever the function can find the real things, and put those back after."""

import builtins
import math
import os
import random
import secrets
import sys
import threading
import time
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain, product
from types import CodeType, FunctionType, SimpleNamespace
from typing import Any

import numpy as np

from verify.auditing.samplers.tracing import hashing
from verify.auditing.samplers.tracing.bytecode import catches
from verify.auditing.samplers.tracing.draws import stand_ins
from verify.auditing.samplers.tracing.draws.stand_ins import stand_in
from verify.auditing.samplers.tracing.merging import branches, journal
from verify.auditing.samplers.tracing.merging.rewriting import RUNTIME, Rewriter
from verify.auditing.samplers.tracing.merging.sources import rewritten
from verify.auditing.samplers.tracing.outside import unless_new
from verify.auditing.samplers.tracing.places import Place, entries, places_of
from verify.auditing.samplers.tracing.refusal import Untraceable
from verify.auditing.samplers.tracing.state import Reach
from verify.channel import drawing

ONE_AT_A_TIME = threading.RLock()
# What rewritten code calls.
_RUNTIME = SimpleNamespace(**vars(journal) | vars(branches), ordered=hashing.ordered)


class _Patches(ExitStack):
    def replace(self, places: Iterable[Place]) -> None:
        for _, old, store in places:
            if (new := _replaced(old)) is not None:
                store(new)
                self.callback(store, old)

    def add(self, space: dict[str, Any], name: str, value: Any) -> None:
        if name not in space:
            space[name] = value
            self.callback(space.pop, name, None)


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
    can_see_warnings = any(map(catches, reach.users_codes()))
    silence = warnings.catch_warnings(record=True, action=None if can_see_warnings else "ignore")
    with ONE_AT_A_TIME, silence, _Patches() as patches:
        used = {"urandom"}.union(*(names for _, names in reach.namespaces))
        for module in (random, secrets, math, np.random, drawing):
            patches.replace(entries(vars(module), vars(module).keys() - {"_inst"}))
        for module in (os, time):
            patches.replace(entries(vars(module), used & vars(module).keys()))
        patches.replace(chain(entries(vars(np.random.mtrand), ["_rand"]), places_of(reach)))
        shadows = stand_ins.BUILTINS | (stand_ins.CONVERSIONS if defers else {})
        shadows["print"] = stand_ins.print_unless_to((sys.stdout, sys.stderr))
        for space, names in reach.namespaces:
            for name in shadows if not shadows.keys().isdisjoint(names) else ():
                patches.add(space, name, shadows[name])
        for kind, name in product(reach.users_classes(), ("__hash__", "__repr__")):
            if getattr(kind, name) is (real := getattr(object, name)):
                type.__setattr__(kind, name, unless_new(real, reach.objects))
                patches.callback(type.__delattr__, kind, name)
        patches.add(vars(builtins), RUNTIME, _RUNTIME)
        for function, code in _new_codes(reach, rewrites):
            patches.callback(setattr, function, "__code__", function.__code__)
            function.__code__ = code
        yield


def _new_codes(reach: Reach, merges: bool) -> Iterator[tuple[FunctionType, CodeType]]:
    functions = reach.users_functions()
    holds_a_set = any(map(hashing.is_unordered, reach.objects.values()))
    has_sets = holds_a_set or any(hashing.makes_a_set(found.__code__) for found in functions)
    rewriters = (hashing.OrderWatcher,) * has_sets + (Rewriter,) * merges
    for function in functions if rewriters else ():
        is_generated = function.__name__[:2] == "__" and function.__name__ != "__call__"
        if code := rewritten(function, rewriters):
            yield function, code
        elif (holds_a_set and not is_generated) or hashing.makes_a_set(function.__code__):
            raise Untraceable(f"it has a set, and the source of {function.__name__} cannot be read")
