"""Recognise a client that memorised its answers before the audit, by its code.

No call shows such a memory, since the draws were made earlier. What shows is a place that the code
looks at, and fills with a draw if it is empty, and that is full. A match only withholds a verdict.
"""

import dis
from functools import cached_property, lru_cache
from types import CodeType, FunctionType
from typing import Any

from verify.auditing.samplers.tracing.bytecode import names_in
from verify.auditing.samplers.tracing.places import places_of
from verify.auditing.samplers.tracing.state import CACHE, Reach

_DRAWS = {
    *("random", "rand", "randn", "randint", "randrange", "integers", "getrandbits", "randbits"),
    *("randbelow", "choice", "choices", "sample", "shuffle", "permutation", "binomial", "uniform"),
    *("geometric", "multinomial", "laplace", "normal", "gauss", "exponential", "urandom"),
}
_SEEDS = {"Random", "RandomState", "default_rng", "seed"}  # then the draws may be a public hash
_STORES = ("STORE_ATTR", "STORE_GLOBAL", "STORE_DEREF")
_LOOKS = ("CONTAINS_OP", "PUSH_EXC_INFO", "_NONE")


def holds_an_answer(reach: Reach) -> bool:
    draws = _drawing_names(reach.users_functions())
    for cache in reach.of_kind(CACHE):
        if cache.cache_info().currsize and _draws(cache.__wrapped__, draws):
            return True
    memos = {
        found.attrname for found in reach.of_kind(cached_property) if _draws(found.func, draws)
    }
    for code in reach.users_codes():
        memos |= {name for name, used in _fillings(code) if used & draws and not used & _SEEDS}
    held = (value for name, value, _ in places_of(reach) if name in memos)
    return bool(memos) and not all(map(_is_empty, held))


def _draws(function: Any, draws: set[str]) -> bool:
    names = set(names_in(function.__code__)) if type(function) is FunctionType else set()
    return bool(names & draws and not names & _SEEDS)


def _drawing_names(functions: list[FunctionType]) -> set[str]:
    """The generators' methods, and the functions that lead to them."""
    draws = set(_DRAWS)
    while more := {found.__name__ for found in functions if _draws(found, draws)} - draws:
        draws |= more
    return draws


@lru_cache(maxsize=4096)
def _fillings(code: CodeType) -> list[tuple[str, set[str]]]:
    """Each name that is looked at and then written to, with the names that are used between."""
    steps = list(dis.get_instructions(code))
    names = [x.argval if type(x.argval) is str and x.opname != "LOAD_CONST" else "" for x in steps]
    found: dict[str, set[str]] = {}
    for i, step in enumerate(steps):
        if names[i] == "setdefault" and step.positions:
            line = (j for j, x in enumerate(steps) if x.positions.lineno == step.positions.lineno)  # type: ignore[union-attr]
            found.setdefault(names[i - 1], {names[j] for j in line})
        elif name := names[_container(steps, i)] if _is_store(step) else "":
            start = names.index(name)
            is_tested = any(x.opname.endswith(_LOOKS) for x in steps[max(start - 1, 0) : i])
            found.setdefault(name, set(names[start:i]) if is_tested else set())
    return list(found.items())


def _is_store(step: dis.Instruction) -> bool:
    return step.opname in (*_STORES, "STORE_SUBSCR")


def _container(steps: list[dis.Instruction], i: int) -> int:
    """For `a.b[k] = v` the step that loads `b`, whose text begins where the target's does."""
    starts = [x.positions and x.positions[::2] for x in steps[: i + 1]]
    earlier = (j for j in reversed(range(i)) if starts[j] == starts[i])
    return i if steps[i].opname in _STORES else next(earlier, i)


def _is_empty(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(x is None for x in (value.values() if isinstance(value, dict) else value))
    return value is None or hasattr(type(value), "__get__")  # a slot or a property of the class
