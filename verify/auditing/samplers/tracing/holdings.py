"""All that a returned object holds must be fixed by its value, which is what an audit compares.

The value is what pickle would save. A caller can reach more: the rest of the array under a view,
an attribute that the class does not save, or one list in two places. If outputs of equal value
always hold the same, none of that tells the caller anything further.
"""

import gc
import pickle
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from types import FrameType, FunctionType, ModuleType
from typing import Any

import numpy as np

from verify.auditing.samplers.outputs import Key, key_of
from verify.auditing.samplers.packages import is_trusted, is_users
from verify.auditing.samplers.tracing.hashing import ordered
from verify.auditing.samplers.tracing.symbolic.arrays import RandomArray
from verify.auditing.samplers.tracing.symbolic.scalars import Random
from verify.auditing.samplers.tracing.symbolic.walk import current

_PLAIN = {Random, bool, int, float, str, bytes, type(None), np.bool_, np.int64, np.float64}
HOLDS_MORE = (
    "its output holds more than its value, as a slice holds its array or an exception its "
    "traceback, and samples show only the value (return a copy)"
)


class Holdings:
    def __init__(self) -> None:
        self.old: Container[int] = ()  # the ids of objects that calls leave as they are
        self._seen: dict[Key, int] = {}

    def check(self, output: Any, key: Key, scalars: Sequence[Any]) -> None:
        """An output with symbolic parts has no key, and each of its parts is checked alone."""
        if key is not None:
            self._require_fixed(key, output)
        elif not _PLAIN.issuperset(map(type, scalars)):
            for i, part in enumerate(scalars):
                if type(part) is RandomArray:
                    self._require_fixed((i, part.cells.shape), part)
                elif type(part) not in _PLAIN:
                    self._require_fixed(key_of(part), part)

    def _require_fixed(self, key: Key, output: Any) -> None:
        if _PLAIN.issuperset(map(type, output if type(output) in (list, tuple) else [output])):
            return
        held = hash(tuple(self._held_by(output)))
        if self._seen.setdefault(key, held) != held:
            current().refuse(HOLDS_MORE)

    def _held_by(self, output: Any) -> Iterator[str]:
        pending, met = [output], dict[int, tuple[int, Any]]()
        while pending:
            if type(part := pending.pop()) in (Random, RandomArray) and part is not output:
                current().refuse(HOLDS_MORE)
            if type(part) in _PLAIN:
                yield repr(key_of(part))
            elif id(part) in met and type(part) is not tuple:
                yield f"object {met[id(part)][0]} again"
            else:
                met.update({} if type(part) is tuple else {id(part): (len(met), part)})
                pending += (parts := self._parts(part))
                yield f"{type(part).__name__} of {len(parts)}"

    def _parts(self, found: Any) -> list[Any]:
        kind = type(found)
        if kind is RandomArray:
            return self._of_array(found.cells)
        if issubclass(kind, np.ndarray):
            values = found.ravel().tolist() if found.dtype.hasobject else [found.tobytes()]
            return [*values, *self._of_array(found), getattr(found, "__dict__", None)]
        if issubclass(kind, type | FunctionType | ModuleType):
            return [found.__name__, *([] if id(found) in self.old else _of_definition(found))]
        if kind is FrameType:
            current().refuse(HOLDS_MORE)
        if kind is dict:
            return [*found, *found.values()]
        getattr(ordered(found, 0), "__dict__", None)  # an object makes this on first use
        if not (parts := gc.get_referents(found)):
            with suppress(TypeError, pickle.PickleError):
                return [pickle.dumps(found)]
        return parts

    def _of_array(self, array: Any) -> list[Any]:
        """The order of its axes in memory, and the larger array that it is a view of."""
        steps = [step for step, size in zip(array.strides, array.shape, strict=True) if size > 1]
        order, base = str([np.argsort(steps).tolist(), np.sign(steps).tolist()]), array.base
        if not isinstance(base, np.ndarray):
            return [order, base]
        if "draws" in (base.dtype.names or ()):  # the records of a symbolic array
            if base.size > array.size and (array.dtype.names or base["rule"].any()):
                current().refuse(HOLDS_MORE)
            base = base["value"]
        if base.size * base.itemsize <= array.nbytes:
            return [order, None]
        return [order, id(base) if id(base) in self.old else base.copy()]


def _of_definition(found: Any) -> list[Any]:
    """A class or a function that the call itself may have made."""
    if type(found) is FunctionType:
        return [found.__closure__, found.__defaults__] if is_users(found.__globals__) else []
    is_own = isinstance(found, type) and not is_trusted(found.__module__)
    return [x for name, x in vars(found).items() if name[:2] != "__"] if is_own else []
