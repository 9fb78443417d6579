"""Tell outputs apart as an observer could: by type, order, length and every bit of the value."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import islice
from math import copysign
from types import BuiltinFunctionType, FunctionType
from typing import Any, TypeAlias

import numpy as np

from verify.auditing.samplers.packages import is_users
from verify.errors import InputError

# An int or a str stands for itself. Anything else is (the name of its type, its contents).
Key: TypeAlias = Any
MAX_ITEMS = 100_000  # of an iterator
NOTHING = ("NoneType", None)
_BOOLS = (("bool", False), ("bool", True))
_ATOMS = (bool, bytes, type(None))
_COLLECTIONS = (list, tuple, set, frozenset)
_BRACKETS = {"list": "[]", "tuple": "()", "set": "{}", "frozenset": "{}", "dict": "{}"}


def key_of(output: Any) -> Key:
    """Equal keys mean outputs that no observer can tell apart. 1, 1.0 and True all differ."""
    kind = type(output)
    if kind is int or kind is str:
        return output
    if kind in _COLLECTIONS:
        items = [
            y if type(y) is int else _BOOLS[y] if type(y) is bool else key_of(y) for y in output
        ]
        return kind.__name__, tuple(items)
    if kind is np.ndarray and not output.dtype.hasobject:
        return "array", (output.dtype, output.shape, output.tobytes())
    if kind is float:
        return "float", "-nan" if output != output and copysign(1, output) < 0 else output.hex()
    if kind in _ATOMS:
        return kind.__name__, output
    if isinstance(output, np.generic):
        return "scalar", (output.dtype, (), output.tobytes())
    return _key_of_object(output)


def _key_of_object(output: Any) -> Key:
    if type(output) is dict:
        return "dict", key_of(list(output.items()))[1]
    if isinstance(output, type | FunctionType | BuiltinFunctionType):
        if "<" in output.__qualname__ and not isinstance(output, type):
            raise _unusable(output, "is a function, which has no value to compare")
        return "name", f"{output.__module__}.{output.__qualname__}"
    name = f"{type(output).__module__}.{type(output).__qualname__}"
    if isinstance(output, Iterator):
        items = list(islice(output, MAX_ITEMS + 1))
        if len(items) > MAX_ITEMS:
            raise _unusable(output, f"yields more than {MAX_ITEMS:,} items")
        return name, key_of(items)[1]
    try:  # what pickle would save, without pickle's record of which parts are the same object
        parts = output.__reduce_ex__(2)[1:]
        hooks = [getattr(type(output), hook) for hook in ("__getstate__", "__reduce__")]
        if any(is_users(getattr(hook, "__globals__", vars(np))) for hook in hooks):
            parts = parts, object.__getstate__(output)  # a caller also sees what those leave out
        elif hooks[1] is not object.__reduce__ and (public := _public_attributes(output)):
            parts = parts, public
        return name, (key_of(parts),)
    except (TypeError, RecursionError) as error:
        raise _unusable(output, "has no value that can be compared") from error


def _public_attributes(output: Any) -> dict[str, Any]:
    """Those that a library's way of saving its class may leave out."""
    chain = {name: getattr(output, name, None) for name in ("__cause__", "__context__")}
    own = {name: x for name, x in getattr(output, "__dict__", {}).items() if name[0] != "_"}
    return own | {name: error for name, error in chain.items() if isinstance(error, BaseException)}


def _unusable(output: Any, reason: str) -> InputError:
    return InputError(
        f"The sampler returned a {type(output).__name__} that {reason}. Return numbers, text, "
        "arrays or collections of them, or pass project= to turn each output into those."
    )


def _unpacked(key: Key) -> Any:
    """The array or NumPy scalar behind a key."""
    kind, (dtype, shape, content) = key
    array = np.ndarray(shape, dtype, content) if content else np.zeros(shape, dtype)
    return array[()] if kind == "scalar" else array


def shown(key: Key) -> str:
    """The output much as Python prints it."""
    if not isinstance(key, tuple):
        return repr(key)
    kind, content = key
    if kind in ("array", "scalar"):
        return " ".join(repr(_unpacked(key)).split())
    if kind == "float":
        return repr(float.fromhex(content))
    if not isinstance(content, tuple):
        return repr(content)
    frame = _BRACKETS.get(kind, kind.rpartition(".")[2] + "()")
    return frame[:-1] + ", ".join(map(shown, content)) + frame[-1]


def leaves(key: Key) -> list[Hashable]:
    """The plain values in an output, in order, with their types and nesting forgotten."""
    if not isinstance(key, tuple):
        return [key]
    kind, content = key
    if kind in ("array", "scalar"):
        return list(_unpacked(key).ravel().tolist())
    if isinstance(content, tuple):
        is_flat = tuple not in map(type, content)
        return list(content) if is_flat else [leaf for item in content for leaf in leaves(item)]
    return [float.fromhex(content) if kind == "float" else content]


def lookalike_note(keys: Iterable[Key]) -> str | None:
    """Says so if two outputs differ only by type, which is a leak that is easy to overlook."""
    seen: dict[tuple[Hashable, ...], Key] = {}
    for key in islice(keys, 1000):
        twin = seen.setdefault(tuple(leaves(key)), key)
        if twin != key:
            return (
                f"{shown(twin):.60} and {shown(key):.60} count as different outputs, since an "
                "observer sees the type. If yours cannot, convert them with project=."
            )
    return None
