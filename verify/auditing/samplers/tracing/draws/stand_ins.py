"""What takes the place of the functions that would otherwise force a symbolic value to be real."""

import math
import operator
import sys
from collections.abc import Callable
from functools import partial
from math import copysign, fabs
from types import BuiltinFunctionType, ModuleType
from typing import Any

import numpy as np

from verify.auditing.samplers.tracing.draws.distributions import by_sums
from verify.auditing.samplers.tracing.draws.generators import (
    CLASSES,
    class_for,
    generator_stand_in,
    is_compiled_or_bound,
    while_tracing,
)
from verify.auditing.samplers.tracing.hashing import fixed_hash
from verify.auditing.samplers.tracing.outside import BY_ADDRESS, noticed
from verify.auditing.samplers.tracing.symbolic import array_functions
from verify.auditing.samplers.tracing.symbolic.arrays import examples, is_symbolic
from verify.auditing.samplers.tracing.symbolic.curves import OPERATIONS, sign_of
from verify.auditing.samplers.tracing.symbolic.operations import apply
from verify.auditing.samplers.tracing.symbolic.protocols import Random
from verify.auditing.samplers.tracing.symbolic.scalars import is_continuous
from verify.auditing.samplers.tracing.symbolic.walk import current
from verify.channel.drawing import draw_by_sums

_TRACING = __name__.rsplit(".", 2)[0]
_ARRAY_MAKERS = (np.zeros, np.ones, np.full, np.arange)
_NUMPY_FUNCTIONS = {*array_functions.FUNCTIONS, *_ARRAY_MAKERS} - {np.float64}


def _converted(kind: type, *arguments: Any, **options: Any) -> Any:
    is_random = len(arguments) == 1 and type(arguments[0]) is Random and not options
    return apply(kind, *arguments) if is_random else kind(*arguments, **options)


def _extreme(function: Any, *values: Any, key: Any = None, **default: Any) -> Any:
    options = list(values[0] if len(values) == 1 else values)
    if not options:
        return function((), **default)
    keys = options if key is None else list(map(key, options))
    if any(map(is_continuous, keys)):
        return options[array_functions.extreme_of(keys, function is max)]
    if key is None and len(options) == 2:
        return apply(function, *options)
    return options[function(range(len(keys)), key=keys.__getitem__)]


def _type(*arguments: Any) -> Any:
    """The real class, or the stand-in that its name means where this is asked."""
    if len(arguments) > 1:
        return type(*arguments)
    kind = type(arguments[0])
    kind = arguments[0].__class__ if kind.__module__.startswith(_TRACING) else kind
    if current().defers and kind in (bool, int, float):
        return CONVERSIONS[kind.__name__]
    return CLASSES.get(kind, kind)


def _copysign(size: Any, sign: Any) -> Any:
    return apply(operator.mul, apply(fabs, size), apply(sign_of, sign))


def _by_sums(sums: list[int], generator: Any) -> int:
    return by_sums(sums) if hasattr(generator, "stands_for") else draw_by_sums(sums, generator)


def print_unless_to(screens: tuple[Any, ...]) -> Callable[..., Any]:
    """What goes to the screen is no part of the output."""

    def traced(*values: Any, file: Any = None, **options: Any) -> None:
        if (file or sys.stdout) not in screens:
            print(*values, file=file, **options)

    return while_tracing(traced, print)


CONVERSIONS = {
    kind.__name__: class_for(kind, partial(_converted, kind), dtype=np.dtype(kind))
    for kind in (bool, int, float)
}
BUILTINS = {
    "max": while_tracing(partial(_extreme, max), max),
    "min": while_tracing(partial(_extreme, min), min),
    "type": class_for(type, _type),
    "id": while_tracing(lambda _: current().refuse(BY_ADDRESS), id),
    "hash": while_tracing(fixed_hash, hash),
    "hasattr": while_tracing(lambda x, name: hasattr(examples(x), name), hasattr),
}


def _numpy_function(real: Any) -> Callable[..., Any] | None:
    def traced(*arguments: Any, **options: Any) -> Any:
        if is_symbolic(arguments) or real in (np.empty, np.empty_like):
            return array_functions.called(real, *arguments, **options)
        result = real(*arguments, **options)
        given = () if real in _ARRAY_MAKERS else (*arguments, *options.values())
        is_new = not any(_is_in(result, argument) for argument in given)
        return array_functions.wrapped(result) if is_new else result

    is_listed = is_compiled_or_bound(real) and any(real is known for known in _NUMPY_FUNCTIONS)
    return while_tracing(traced, real) if is_listed else None


def _is_in(result: Any, given: Any) -> bool:
    """Whether the result may be the argument itself, or the array that it wraps."""
    is_wrapper = hasattr(given, "__array__") and not isinstance(given, np.ndarray | np.generic)
    return result is given or is_wrapper


class _NumPy(ModuleType):
    """Its functions take lists of symbolic values, and make arrays that can hold them."""

    def __getattr__(self, name: str) -> Any:
        return vars(self).setdefault(name, _numpy_function(real := getattr(np, name)) or real)


_NUMPY = _NumPy("numpy")


def stand_in(value: Any) -> Any:
    """None if the value needs none."""
    if value is np:
        return _NUMPY
    if value is draw_by_sums:
        return while_tracing(_by_sums, value)
    if value is hash or value is id:
        return BUILTINS[value.__name__]
    if value is copysign:
        return while_tracing(_copysign, value)
    if type(value) is BuiltinFunctionType and value.__self__ is math:
        return while_tracing(partial(apply, value), value) if value in OPERATIONS else None
    if type(value) is BuiltinFunctionType and value.__module__ in ("nt", "posix", "time"):
        return noticed(value)
    generator = generator_stand_in(value)
    return _numpy_function(value) if generator is None else generator
