"""The places that a function can reach, and in which a value outlives a call."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from types import FunctionType
from typing import Any, TypeAlias

from verify.auditing.samplers.packages import is_trusted
from verify.auditing.samplers.tracing.state import Reach

Place: TypeAlias = tuple[Any, Any, Callable[[Any], Any]]  # a name, its value, and how to set it
_LONGEST = 2000  # of the lists that are looked through


def places_of(reach: Reach) -> Iterator[Place]:
    for space, names in reach.namespaces:
        yield from entries(space, [name for name in names if name in space])
    for function in reach.users_functions():
        yield from _of_function(function)
    for kind in reach.users_classes():
        yield from ((*item, partial(_set_in_class, kind, *item)) for item in [*vars(kind).items()])
    for found in reach.objects.values():
        if (kind := type(found)) is dict:  # which includes the attributes of each object
            yield from entries(found, [*found])
        elif kind is list and len(found) < _LONGEST:
            yield from entries(found, range(len(found)))
        elif not issubclass(kind, type) and not is_trusted(kind.__module__):
            slots = (name for base in kind.__mro__ for name in vars(base).get("__slots__", ()))
            for name in (name for name in slots if not name.startswith("__")):
                yield name, getattr(found, name, None), partial(object.__setattr__, found, name)


def entries(space: Any, names: Any) -> Iterator[Place]:
    return ((name, space[name], partial(space.__setitem__, name)) for name in names)


def _of_function(function: FunctionType) -> Iterator[Place]:
    code, defaults = function.__code__, list(function.__defaults__ or ())

    def set_default(i: int, value: Any) -> None:
        defaults[i] = value
        function.__defaults__ = tuple(defaults)

    for i in range(-len(defaults), 0):
        yield code.co_varnames[code.co_argcount + i], defaults[i], partial(set_default, i)
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # an empty cell
            yield name, cell.cell_contents, partial(setattr, cell, "cell_contents")


def _set_in_class(kind: type, name: str, old: Any, value: Any) -> None:
    type.__setattr__(kind, name, value if value is old else staticmethod(value))
