"""Notice code whose result the draws of `rng` may not fix: entropy, clocks, files, extensions."""

import builtins
import gc
import inspect
import io
import random
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from verify.auditing.samplers.tracing.symbolic.walk import ACTIVE, Walk

# Their functions keep no state that matters, but for random generators, which are watched apart.
TRUSTED = sys.stdlib_module_names | {"flint", "numpy", "pandas", "scipy", "verify"}
_RANDOM = random.Random  # the module's own name has a stand-in during a trace
_TRACER = f"{__package__}.paths"
UNFIXED = "whose result its draws do not fix"
_HASHES = {"mmh3", "xxhash"}  # compiled, and functions of their arguments alone
_BRIDGES = {"_cffi_backend", "_ctypes", "ctypes", "numba"}
_OUTSIDE_MODULES = {
    *("nt", "posix", "time", "resource", "fcntl", "select", "_uuid", "_socket", "_ssl"),
    *("_queue", "_multiprocessing", "_posixsubprocess", "_winapi"),
    *("_sqlite3", "sqlite3", "_dbm", "_gdbm", "mmap"),
}
_OUTSIDE_NAMES = {
    "input",
    "lock.acquire",
    "start_joinable_thread",
    "start_new_thread",
    "open",
    "fromfile",
    "date.today",
    "datetime.today",
    "datetime.now",
    "datetime.utcnow",
}
# They import `os` or `time`, but bring in nothing, or only by calls that are judged singly.
_HARMLESS = {"argparse", "contextlib", "datetime", "logging", "random", "secrets"}
_CALENDARS = {"datetime64", "Timestamp", "to_datetime", "Period", "date_range"}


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
    if isinstance(owner, _RANDOM):  # a plain one has a seed, or has a stand-in, or is watched
        return type(owner) is not _RANDOM
    home = _home(builtin)
    is_unknown = home not in TRUSTED and home not in _HASHES
    return is_unknown or home in _OUTSIDE_MODULES or name in _OUTSIDE_NAMES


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
    used = (x.__name__ for x in vars(sys.modules[name]).values() if type(x) is ModuleType)
    return not {"os", "posixpath", "ntpath", *_OUTSIDE_MODULES}.isdisjoint(used)


def reads_a_calendar(code: CodeType) -> bool:
    """NumPy and pandas read the clock in compiled code, where the profiler sees nothing."""
    words = {*code.co_names, *(x for x in code.co_consts if type(x) is str)}
    return bool(words & _CALENDARS and words & {"now", "utcnow", "today"})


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

    previous, collects = sys.getprofile(), gc.isenabled()
    gc.disable()  # others' callbacks would run inside the function, and Hypothesis's read the clock
    sys.setprofile(notice)
    try:
        yield
    finally:
        sys.setprofile(previous if callable(previous) else None)
        if collects:
            gc.enable()
