"""For a generator, one of its methods or its constructor, what takes its place during a trace.

Outside the tracing thread, and after the trace, a stand-in does what the real thing does.
"""

import math
import random
from collections.abc import Callable
from functools import cache, partial
from types import BuiltinFunctionType, ModuleType
from typing import Any

import numpy as np

from verify.auditing.samplers.tracing.draws.numpy_draws import GeneratorDraws, LegacyDraws
from verify.auditing.samplers.tracing.draws.python_draws import PythonDraws
from verify.auditing.samplers.tracing.symbolic import array_functions
from verify.auditing.samplers.tracing.symbolic.arrays import is_symbolic
from verify.auditing.samplers.tracing.symbolic.curves import OPERATIONS
from verify.auditing.samplers.tracing.symbolic.operations import apply
from verify.auditing.samplers.tracing.symbolic.protocols import Random
from verify.auditing.samplers.tracing.symbolic.scalars import is_continuous
from verify.auditing.samplers.tracing.symbolic.walk import ACTIVE, current

SPARE_BITS, SPARE_RANDOM = np.random.PCG64(0), random.Random(0)  # for checking arguments
_DECOY = np.random.PCG64(0)  # what compiled code draws from if it is handed a stand-in
_PYTHON = PythonDraws(SPARE_RANDOM)
_DRAWS: dict[type, Any] = {
    np.random.Generator: GeneratorDraws(np.random.Generator(SPARE_BITS)),
    np.random.RandomState: LegacyDraws(np.random.RandomState(SPARE_BITS)),
    random.Random: _PYTHON,
    random.SystemRandom: _PYTHON,
}
_BIT_GENERATORS = [getattr(np.random, name) for name in ("PCG64", "MT19937", "Philox", "SFC64")]
_DEFAULT_RNG, _ARRAY_MAKERS = (
    np.random.default_rng,
    {np.zeros, np.ones, np.full, np.empty, np.arange},
)


def _while_tracing(traced: Callable[..., Any], real: Callable[..., Any]) -> Callable[..., Any]:
    def either(*arguments: Any, **options: Any) -> Any:
        return (real if ACTIVE.walk is None else traced)(*arguments, **options)

    either.stands_for = real  # type: ignore[attr-defined]
    return either


def _method(generator: Any, name: str) -> Any:
    def refuse(*_: Any, **__: Any) -> None:
        current().refuse(f"it calls a generator's {name}, which cannot be followed")

    real, name = getattr(generator, name), name.replace("_bit_generator", "seed")
    if not callable(real):
        return real if ACTIVE.walk is None else refuse()
    return _while_tracing(getattr(_DRAWS[type(generator)], name, refuse), real)


@cache
def _subclass(kind: type) -> type:
    def attribute(self: Any, name: str) -> Any:
        own = object.__getattribute__(self, "__dict__")
        if name not in own:
            own[name] = kind if name == "__class__" else _method(own["stands_for"], name)
        return own[name]

    return type(kind.__name__, (kind,), {"__getattribute__": attribute, "__module__": __name__})


def generator_for(real: Any) -> Any:
    kind: Any = _subclass(real.__class__)
    made = kind.__new__(kind)
    if not isinstance(real, SPARE_RANDOM.__class__):
        np.random.Generator.__init__(made, _DECOY) if type(
            real
        ) is _GENERATOR else _LEGACY.__init__(made, _DECOY)
    object.__setattr__(made, "stands_for", real)
    return made


_GENERATOR, _LEGACY = np.random.Generator, np.random.RandomState


def _constructed(real: Any, *arguments: Any, **options: Any) -> Any:
    """With a seed, a generator made inside the function is no source of randomness."""
    seed = next(iter([*arguments, *options.values()]), None)
    if seed is None or seed is _FRESH_BITS or real is _SYSTEM:
        return _UNSEEDED.get(real, _FRESH_BITS)
    if is_symbolic(seed):
        current().refuse("it seeds a generator with a draw")
    return real(*arguments, **options)


_SYSTEM, _FRESH_BITS = random.SystemRandom, np.random.PCG64()
_UNSEEDED = {
    kind: generator_for(_DEFAULT_RNG() if kind is _GENERATOR else kind()) for kind in _DRAWS
}
_UNSEEDED[_DEFAULT_RNG] = _UNSEEDED[_GENERATOR]  # type: ignore[index]


class _StandInClass(type):
    """Calling it is traced. In every other way it is the real class."""

    real_class: Any
    make: Any

    def __call__(cls, *arguments: Any, **options: Any) -> Any:
        return cls.make(*arguments, **options)

    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, cls.real_class)

    def __subclasscheck__(cls, subclass: Any) -> bool:
        return issubclass(getattr(subclass, "real_class", subclass), cls.real_class)

    def __getattr__(cls, name: str) -> Any:
        return getattr(cls.real_class, name)

    def __eq__(cls, other: object) -> bool:
        return other is cls or other is cls.real_class

    def __hash__(cls) -> int:
        return hash(cls.real_class)


def _class_for(real: Any, traced: Callable[..., Any]) -> Any:
    space = {"real_class": real, "make": staticmethod(_while_tracing(traced, real))}
    dtype = {"dtype": np.dtype(real)} if real in (bool, int, float) else {}
    return _StandInClass(real.__name__, (), space | dtype | {"__module__": __name__})


def _converted(kind: type, *arguments: Any, **options: Any) -> Any:
    is_random = len(arguments) == 1 and type(arguments[0]) is Random and not options
    return apply(kind, *arguments) if is_random else kind(*arguments, **options)


def _extreme(function: Any, *values: Any, key: Any = None, **default: Any) -> Any:
    options = list(values[0] if len(values) == 1 else values)
    keys = options if key is None else list(map(key, options))
    if any(map(is_continuous, keys)):
        return options[array_functions.extreme_of(keys, function is max)]
    if key is None and len(options) == 2:
        return apply(function, *options)
    return (
        options[function(range(len(keys)), key=keys.__getitem__)]
        if keys
        else function((), **default)
    )


def _type(*arguments: Any) -> Any:
    """A stand-in's class is the real one. `float` may itself be a stand-in where this is asked."""
    if len(arguments) > 1:
        return type(*arguments)
    kind = type(arguments[0])
    kind = arguments[0].__class__ if kind.__module__.startswith(_TRACING) else kind
    return (
        CONVERSIONS.get(kind.__name__, kind)
        if current().defers and kind in _NUMBERS
        else _CLASSES.get(kind, kind)
    )


_TRACING, _NUMBERS = __name__.rsplit(".", 2)[0], (bool, int, float)
CONVERSIONS = {kind.__name__: _class_for(kind, partial(_converted, kind)) for kind in _NUMBERS}
BUILTINS = {f.__name__: _while_tracing(partial(_extreme, f), f) for f in (max, min)}
BUILTINS |= {"type": _class_for(type, _type), "print": _while_tracing(lambda *_, **__: None, print)}
_CLASSES = {
    kind: _class_for(kind, partial(_constructed, kind)) for kind in (*_DRAWS, *_BIT_GENERATORS)
}


class _NumPy(ModuleType):
    """Its functions take lists of symbolic values, and make arrays that can hold them."""

    def __getattr__(self, name: str) -> Any:
        real = getattr(np, name)
        found = _numpy_function(real) if _is_numpy_function(real) else real
        return found if name == "random" else vars(self).setdefault(name, found)


def _is_numpy_function(value: Any) -> bool:
    is_function = callable(value) and not isinstance(value, type | np.ufunc)
    return is_function and (value in array_functions.FUNCTIONS or value in _ARRAY_MAKERS)


def _numpy_function(real: Any) -> Callable[..., Any]:
    def traced(*arguments: Any, **options: Any) -> Any:
        if is_symbolic(arguments):
            return array_functions.called(real, *arguments, **options)
        result = real(*arguments, **options)
        is_given = any(result is x for x in arguments) or (
            real in _VIEWS and arguments and type(arguments[0]) not in (list, tuple)
        )
        return result if is_given or "out" in options else array_functions.wrapped(result)

    return _while_tracing(traced, real)


_VIEWS = (np.asarray, np.asanyarray)
_NUMPY = _NumPy("numpy")


def stand_in(value: Any) -> Any:
    """None if the value needs none."""
    kind = type(value)
    if kind in _DRAWS:
        return generator_for(value)
    if kind is ModuleType:
        return _NUMPY if value is np else None
    if kind is type:
        return _CLASSES.get(value)
    if not callable(value) or not kind.__module__.startswith(("builtins", "_cython", "numpy")):
        return None
    if type(owner := getattr(value, "__self__", None)) in _DRAWS:
        return _method(owner, value.__name__)
    if value is _DEFAULT_RNG:
        return _while_tracing(partial(_constructed, value), value)
    if kind is BuiltinFunctionType and owner is math and value in OPERATIONS:
        return _while_tracing(partial(apply, value), value)
    return _numpy_function(value) if _is_numpy_function(value) else None
