"""Put the stand-ins wherever the function can find the real things, and put those back after."""

import builtins
import math
import os
import random
import secrets
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain, product
from types import SimpleNamespace
from typing import Any

import numpy as np

from verify.auditing.samplers.tracing.draws import stand_ins
from verify.auditing.samplers.tracing.draws.stand_ins import stand_in
from verify.auditing.samplers.tracing.merging import branches, journal
from verify.auditing.samplers.tracing.merging.rewriting import RUNTIME
from verify.auditing.samplers.tracing.merging.sources import rewritten
from verify.auditing.samplers.tracing.outside import unless_new
from verify.auditing.samplers.tracing.places import Place, entries, places_of
from verify.auditing.samplers.tracing.state import Reach
from verify.channel import drawing

ONE_AT_A_TIME = threading.RLock()
_RUNTIME = SimpleNamespace(**vars(journal) | vars(branches))  # what rewritten code calls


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
    with ONE_AT_A_TIME, _Patches() as patches:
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
        for function in reach.users_functions() if rewrites else ():
            patches.callback(setattr, function, "__code__", function.__code__)
            function.__code__ = rewritten(function) or function.__code__
        yield
