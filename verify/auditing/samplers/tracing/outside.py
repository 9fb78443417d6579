"""Notice code whose result the draws of `rng` may not fix: entropy, clocks, files, extensions."""

import gc
import inspect
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from verify.auditing.samplers.tracing.paths import Walk

# Their functions keep no state that matters, but for random generators, which are watched apart.
TRUSTED = sys.stdlib_module_names | {"flint", "numpy", "pandas", "scipy", "verify"}
_HASHES = {"mmh3", "xxhash"}  # compiled, and functions of their arguments alone
_BRIDGES = {"_cffi_backend", "_ctypes", "ctypes", "numba"}
_OUTSIDE_MODULES = {"_random", "_socket", "_ssl", "nt", "posix", "time"}
_OUTSIDE_NAMES = {
    "input",
    "open",
    "date.today",
    "datetime.today",
    "datetime.now",
    "datetime.utcnow",
}


def package(name: Any) -> str:
    return str(name).partition(".")[0]


def _home(function: Any) -> str:
    """The package of a compiled function, or of the class that defines a compiled method."""
    if module := getattr(function, "__module__", None):
        return package(module)
    owner = getattr(function, "__self__", None)
    kinds = (*getattr(owner, "__mro__", ()), *type(owner).__mro__)
    return package(next((k.__module__ for k in kinds if function.__name__ in vars(k)), "builtins"))


def is_foreign(found: Any) -> bool:
    """Whether it is compiled code that nothing is known about."""
    if any(package(kind.__module__) in _BRIDGES for kind in type(found).__mro__):
        return True
    is_compiled = inspect.isbuiltin(found) or type(found).__name__ == "cython_function_or_method"
    return is_compiled and (home := _home(found)) not in TRUSTED and home not in _HASHES


def is_outside(builtin: Any) -> bool:
    name, owner = builtin.__qualname__, builtin.__self__
    if isinstance(owner, io.IOBase):
        return "read" in name and not isinstance(owner, io.StringIO | io.BytesIO)
    home = _home(builtin)
    is_unknown = home not in TRUSTED and home not in _HASHES
    return is_unknown or home in _OUTSIDE_MODULES or name in _OUTSIDE_NAMES or "Random." in name


def complaint(builtin: Any) -> str:
    return f"it calls {builtin.__qualname__}, whose result rng does not fix"


@contextmanager
def no_outside_calls(walk: Walk) -> Iterator[None]:
    judged: set[tuple[Any, str]] = set()

    def notice(frame: Any, event: str, called: Any) -> None:
        if event == "c_call" and (key := (called.__module__, called.__qualname__)) not in judged:
            if is_outside(called):
                walk.refusal = walk.refusal or complaint(called)
            judged.add(key)

    previous, collects = sys.getprofile(), gc.isenabled()
    gc.disable()  # others' callbacks would run inside the function, and Hypothesis's read the clock
    sys.setprofile(notice)
    try:
        yield
    finally:
        sys.setprofile(previous if callable(previous) else None)
        if collects:
            gc.enable()
