"""What a function's bytecode shows, with that of the functions inside it."""

import dis
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from types import CodeType

import numpy as np

from verify.auditing.samplers.tracing.merging.rewriting import RUNTIME

_BY_TEXT = {"globals", "vars", "getattr", "setattr", "__dict__", "modules", "import_module"}
_CALENDARS = {"datetime64", "Timestamp", "to_datetime", "Period", "date_range"}


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


@lru_cache(maxsize=4096)
def names_in(code: CodeType) -> tuple[str, ...]:
    """Its global names and attributes, and its texts if it may look names up by text."""
    names = [name for inner in codes_in(code) for name in inner.co_names]
    if not _BY_TEXT.isdisjoint(names):
        names += [x for inner in codes_in(code) for x in inner.co_consts if type(x) is str]
    return tuple(dict.fromkeys(names))


@lru_cache(maxsize=4096)
def imports_in(code: CodeType, package: str | None) -> tuple[str, ...]:
    """The modules that it may import, by an absolute name or a relative one."""
    instructions = (x for inner in codes_in(code) for x in dis.get_instructions(inner))
    names = [x.argval for x in instructions if x.opname == "IMPORT_NAME"]
    names += [] if _BY_TEXT.isdisjoint(names_in(code)) else names_in(code)
    parts = package.split(".") if package else []
    homes = (parts[:depth] for depth in range(len(parts) + 1))
    return tuple(".".join(filter(None, [*home, name])) for home in homes for name in names)


@lru_cache(maxsize=4096)
def unseen_source(code: CodeType) -> str | None:
    """What it may read by way of compiled code in which the profiler sees no call."""
    words = {*code.co_names, *(x for x in code.co_consts if type(x) is str)}
    if words & _CALENDARS and words & {"now", "utcnow", "today"}:
        return "the date or the time"
    if "__hash__" in code.co_names and code.co_name != "__hash__":
        return "a hash that differs between processes"
    steps = [(x.opname, x.argval, x.positions) for x in dis.get_instructions(code)]
    calls = {place[::2]: count for opname, count, place in steps if opname[:4] == "CALL" and place}
    counts = [(name, calls.get(place[::2])) for _, name, place in steps if place]  # of arguments
    is_unpatched = words & {"ma", "matlib"} or ("IMPORT_NAME", "numpy") in (x[:2] for x in steps)
    is_raw = any(name == "ndarray" and count for name, count in counts)
    is_masked = any(type(x) is tuple and "where" in x and "out" not in x for x in code.co_consts)
    is_masked &= np.ufunc in map(type, map(vars(np).get, words))
    if is_raw or is_masked or (is_unpatched and words & {"empty", "empty_like"}):
        return "entries of an array that were never set"
    return "the address of an object" if ("object", 0) in counts else None


def catches(code: CodeType) -> bool:
    """Whether it has a `try` or a `with` of its own."""
    return dis.opmap["PUSH_EXC_INFO"] in code.co_code[::2]


@lru_cache(maxsize=4096)
def asks_identity(code: CodeType) -> bool:
    """Whether it has an `is` of its own that a symbolic value would answer wrongly.

    Rewritten code settles the value first. The methods that dataclasses writes ask of none.
    """
    if code.co_filename == "<string>" and code.co_name.startswith("__"):
        return False
    return any(
        test.opname == "IS_OP"
        and not (before.opname == "LOAD_CONST" and before.argval is None)
        and not (before.opname == "CALL" and RUNTIME in code.co_names)
        for before, test in pairwise(dis.get_instructions(code))
    )
