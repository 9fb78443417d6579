"""What takes the place of a generator, of one of its methods or of its constructor.

Outside the tracing thread, and after the trace, a stand-in does what the real thing does.
"""

from collections.abc import Callable
from functools import cache, partial
from random import Random, SystemRandom
from typing import Any

from numpy.random import MT19937, PCG64, SFC64, Generator, Philox, RandomState, default_rng

from verify.auditing.samplers.tracing.draws.numpy_draws import GeneratorDraws, LegacyDraws
from verify.auditing.samplers.tracing.draws.python_draws import PythonDraws
from verify.auditing.samplers.tracing.symbolic.arrays import is_symbolic
from verify.auditing.samplers.tracing.symbolic.walk import ACTIVE, current

SPARE_BITS, SPARE_RANDOM = PCG64(0), Random(0)  # for checking arguments
_DECOY = PCG64()  # what compiled code draws from if it is handed a stand-in, which is then seen
_DRAWS: dict[type, Any] = {
    Generator: GeneratorDraws(Generator(SPARE_BITS)),
    RandomState: LegacyDraws(RandomState(SPARE_BITS)),
    Random: PythonDraws(SPARE_RANDOM),
    SystemRandom: PythonDraws(SPARE_RANDOM),
}


def while_tracing(traced: Callable[..., Any], real: Callable[..., Any]) -> Callable[..., Any]:
    def either(*arguments: Any, **options: Any) -> Any:
        return (real if ACTIVE.walk is None else traced)(*arguments, **options)

    either.stands_for = real  # type: ignore[attr-defined]
    return either


class StandInClass(type):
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


def class_for(real: Any, traced: Callable[..., Any], **attributes: Any) -> Any:
    space = {"real_class": real, "make": staticmethod(while_tracing(traced, real))}
    return StandInClass(real.__name__, (), space | attributes | {"__module__": __name__})


def _method(generator: Any, name: str) -> Any:
    def refuse(*_: Any, **__: Any) -> None:
        called = name.replace("_bit_generator", "seed")  # np.random.seed looks at it first
        current().refuse(f"it uses a generator's {called}, which cannot be followed")

    real = getattr(generator, name)
    if not callable(real):
        return real if ACTIVE.walk is None else refuse()
    return while_tracing(getattr(_DRAWS[type(generator)], name, refuse), real)


@cache
def _subclass(kind: Any) -> Any:
    """Compiled code, such as default_rng(rng), accepts only a true subclass."""

    def attribute(self: Any, name: str) -> Any:
        own = object.__getattribute__(self, "__dict__")
        if name not in own:
            found = kind if name == "__class__" else _method(own["stands_for"], name)
            return own.setdefault(name, found) if callable(found) else found
        return own[name]

    return type(kind.__name__, (kind,), {"__getattribute__": attribute, "__module__": __name__})


def generator_for(real: Any) -> Any:
    kind = real.__class__
    made = kind.__new__(_subclass(kind))
    if kind in (Generator, RandomState):
        kind.__init__(made, _DECOY)
    object.__setattr__(made, "stands_for", real)
    return made


def _constructed(real: Any, unseeded: Any, *arguments: Any, **options: Any) -> Any:
    """With a seed, a generator made inside the function is no source of randomness."""
    seeds = [*arguments, *options.values()]
    if all(seed is None or seed is _DECOY for seed in seeds) or real is SystemRandom:
        return unseeded
    if is_symbolic(seeds):
        current().refuse("it seeds a generator with a draw")
    return real(*arguments, **options)


_UNSEEDED: dict[Any, Any] = dict.fromkeys((PCG64, MT19937, Philox, SFC64), _DECOY)
_UNSEEDED |= {
    type(g): generator_for(g) for g in (default_rng(), RandomState(), Random(), SystemRandom())
}
CLASSES = {
    kind: class_for(kind, partial(_constructed, kind, new)) for kind, new in _UNSEEDED.items()
}
_DEFAULT_RNG = while_tracing(partial(_constructed, default_rng, _UNSEEDED[Generator]), default_rng)


def generator_stand_in(value: Any) -> Any:
    """None if the value is no generator, method or constructor."""
    kind = type(value)
    if kind in _DRAWS:
        return generator_for(value)
    if kind is type:
        return CLASSES.get(value)
    if value is default_rng:
        return _DEFAULT_RNG
    owner = getattr(value, "__self__", None) if is_compiled_or_bound(value) else None
    return _method(owner, value.__name__) if type(owner) in _DRAWS else None


def is_compiled_or_bound(value: Any) -> bool:
    """Then looking at its attributes runs none of the user's code."""
    return callable(value) and type(value).__module__.startswith(("builtins", "_cython", "numpy"))
