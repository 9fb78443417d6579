"""Notice code whose result the draws of `rng` may not fix: entropy, clocks, files, extensions."""

import builtins
import gc
import inspect
import io
import os
import random
import sys
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from types import FrameType, FunctionType, ModuleType
from typing import Any

from verify.auditing.samplers.packages import TRUSTED, package
from verify.auditing.samplers.tracing.symbolic.walk import ACTIVE, Walk

_RANDOM = random.Random  # the module's own name has a stand-in during a trace
_SEEDING = _RANDOM.seed.__code__  # without a seed, it reads the system's entropy unseen
_TRACER = f"{__package__}.paths"
UNFIXED = "whose result its draws do not fix"
BY_ADDRESS = f"it reads the address of an object, {UNFIXED}"
_BRIDGES = {"_cffi_backend", "_ctypes", "ctypes", "numba"}
# The only compiled code that is known to be a function of its arguments, but for _OUTSIDE_NAMES.
_PURE = {
    *("builtins", "math", "cmath", "itertools", "operator", "functools", "collections", "bisect"),
    *("heapq", "struct", "array", "binascii", "zlib", "json", "csv", "re", "sre", "string", "io"),
    *("hashlib", "blake2", "md5", "sha1", "sha2", "sha256", "sha3", "sha512", "mmh3", "xxhash"),
    *("unicodedata", "codecs", "decimal", "statistics", "datetime", "pickle", "abc", "typing"),
    *("warnings", "contextvars", "thread", "weakref", "opcode"),
    *("flint", "numpy", "pandas", "scipy"),
}
_PURE_NAMES = {
    *("_getframe", "exc_info", "intern", "get_referents", "gettrace", "settrace", "setprofile"),
}
_OUTSIDE_NAMES = {
    *("input", "open", "fromfile", "lock.acquire", "start_joinable_thread", "start_new_thread"),
    *("date.today", "datetime.today", "datetime.now", "datetime.utcnow"),
}
# They import `os` or `time`, but bring in nothing, or only by calls that are judged singly.
_HARMLESS = {"argparse", "contextlib", "datetime", "logging", "random", "secrets"}


def _home(function: Any) -> str:
    """The package of a compiled function, or of the class that defines a compiled method."""
    if module := getattr(function, "__module__", None):
        return package(module)
    owner = getattr(function, "__self__", None)
    kinds = (*getattr(owner, "__mro__", ()), *type(owner).__mro__)
    homes = (k for k in kinds if type(vars(k).get(function.__name__, package)) is not FunctionType)
    return package(next(homes, object).__module__)


def is_foreign(found: Any) -> bool:
    """Whether it is compiled code that nothing is known about."""
    if any(package(kind.__module__) in _BRIDGES for kind in type(found).__mro__):
        return True
    is_compiled = inspect.isbuiltin(found) or type(found).__name__ == "cython_function_or_method"
    return is_compiled and (home := _home(found)) not in TRUSTED and home not in _PURE


def is_outside(builtin: Any) -> bool:
    name, owner = builtin.__qualname__, builtin.__self__
    if isinstance(owner, io.IOBase):
        looks = "read" in name.removesuffix("readable") or name.endswith((".tell", ".seek"))
        return looks and not isinstance(owner, io.StringIO | io.BytesIO)
    if isinstance(owner, _RANDOM):  # a plain one has a seed, or has a stand-in, or is watched
        return type(owner) is not _RANDOM
    return name in _OUTSIDE_NAMES or (
        _home(builtin).lstrip("_") not in _PURE and name not in _PURE_NAMES
    )


def complaint(builtin: Any) -> str:
    return f"it calls {builtin.__qualname__}, {UNFIXED}"


def outside_by_name(space: dict[str, Any], names: Sequence[str]) -> Iterator[Any]:
    """The outside functions that code with these names could call, whether or not it does."""
    found = [space.get(name, getattr(builtins, name, None)) for name in names]
    for _ in range(2):  # as in datetime.datetime.now
        owners = [x for x in found if type(x) in (ModuleType, type)]
        found += [getattr(x, name) for x in owners for name in names if name in vars(x)]
    found = [x if callable(x) and hasattr(x, "__qualname__") else type(x) for x in found]
    return (x for x in found if (is_outside(x) if inspect.isbuiltin(x) else _may_go_outside(x)))


def _may_go_outside(found: Any) -> bool:
    """Whether it is from a module of the standard library that uses `os` or a clock."""
    name = found.__module__ if isinstance(found, type | FunctionType) else None
    if package(name) not in sys.stdlib_module_names - _HARMLESS or name not in sys.modules:
        return False
    used = [x for x in vars(sys.modules[name]).values() if type(x) is ModuleType and x is not sys]
    compiled = {x.__name__ for x in used if not getattr(x, "__file__", "").endswith(".py")}
    return os in used or os.path in used or any(x.lstrip("_") not in _PURE for x in compiled)


def unless_new(method: Any, old: Container[int]) -> Any:
    """The default hash and repr show an address, and that of a new object differs between calls."""

    def checked(self: Any) -> Any:
        is_new = ACTIVE.walk and id(self) not in old
        return ACTIVE.walk.refuse(BY_ADDRESS) if is_new else method(self)

    checked.stands_for = method  # type: ignore[attr-defined]
    return checked


def noticed(builtin: Any) -> Any:
    """The same function, but a trace that calls it is refused, even with the profiler off."""

    def call(*arguments: Any, **options: Any) -> Any:
        if (walk := ACTIVE.walk) and is_outside(builtin) and not _is_importing(sys._getframe()):
            walk.refusal = walk.refusal or complaint(builtin)
        return builtin(*arguments, **options)

    return call


def _is_importing(frame: FrameType | None) -> bool:
    """Whether the traced call itself began an import that is still going on."""
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = None if frame.f_globals.get("__name__") == _TRACER else frame.f_back
    return frame is not None


@contextmanager
def no_outside_calls(walk: Walk) -> Iterator[None]:
    judged: set[tuple[Any, str]] = set()

    def notice(frame: FrameType, event: str, called: Any) -> None:
        if event == "c_call" and (key := (called.__module__, called.__qualname__)) not in judged:
            if not is_outside(called):
                judged.add(key)
            elif not _is_importing(frame):
                walk.refusal = walk.refusal or complaint(called)
        elif frame.f_code is _SEEDING and event == "call" and frame.f_locals["a"] is None:
            walk.refusal = walk.refusal or complaint(_RANDOM.seed)

    previous, collects = sys.getprofile(), gc.isenabled()
    gc.disable()  # others' callbacks would run inside the function, and Hypothesis's read the clock
    sys.setprofile(notice)
    try:
        yield
    finally:
        sys.setprofile(previous if callable(previous) else None)
        if collects:
            gc.enable()
