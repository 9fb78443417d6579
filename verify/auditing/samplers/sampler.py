"""A user's function with its inputs, and one call of it."""

import copy
import inspect
import random
import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from verify.auditing.samplers.generators import generators_in
from verify.auditing.samplers.outputs import NOTHING, Key
from verify.channel.labels import checked_labels
from verify.errors import InputError

MAX_INPUTS = 1024
T = TypeVar("T")
_NAMED = r"Random(?:State)?\b"
_GENERATORS: dict[str, Callable[[int], Any]] = {
    "": np.random.default_rng,
    "Random": random.Random,
    "RandomState": lambda seed: np.random.RandomState(np.random.MT19937(seed)),
}


@dataclass(frozen=True)
class Sampler:
    function: Callable[..., Any]
    inputs: tuple[Any, ...]
    project: Callable[[Any], Any] | None
    takes_rng: bool = False
    needs_rng: bool = False
    rng_kind: str = ""  # the class of `rng`, unless that is NumPy's Generator
    shared: tuple[Any, ...] = ()  # generators inside the inputs, which a copy would rewind

    @property
    def labels(self) -> tuple[Hashable, ...]:
        """The inputs as a Mechanism labels them, or their text if that would merge some."""
        with suppress(InputError):
            return checked_labels(self.inputs, len(self.inputs), "inputs")
        return checked_labels(map(repr, self.inputs), len(self.inputs), "inputs")

    @property
    def is_labelled_by_text(self) -> bool:
        return any(
            type(label) is str and label == repr(x)
            for label, x in zip(self.labels, self.inputs, strict=True)
        )

    @property
    def without_rng(self) -> "Sampler | None":
        """If `rng` is optional, the function must be private both with it and without it."""
        return replace(self, takes_rng=False) if self.takes_rng and not self.needs_rng else None

    def generator(self, seed: int) -> Any:
        return _GENERATORS[self.rng_kind](seed)

    def caller(self, index: int, rng: np.random.Generator) -> Callable[[], Any]:
        own = self.generator(int(rng.integers(2**63))) if self.rng_kind else rng
        return self.call_with(index, own)

    def call_with(self, index: int, rng: Any) -> Callable[[], Any]:
        """Draws one output for an input. A mutable input is copied, as the call may change it."""
        function, project, x = self.function, self.project, self.inputs[index]
        function = function if _is_frozen(x) else _on_a_copy(function, self.shared)
        call = (lambda: function(x, rng=rng)) if self.takes_rng else (lambda: function(x))
        return call if project is None else lambda: project(call())

    @contextmanager
    def blamed(self, index: int) -> Iterator[None]:
        """Turns whatever the user's code raises into one message."""
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            culprit = "The sampler" if self.project is None else "The sampler, or project,"
            raise InputError(
                f"{culprit} raised {type(error).__name__} on the input {self.inputs[index]!r:.60}: "
                f"{error!s:.200}. It must return one output for each of the inputs. Check inputs=, "
                "and fix any further arguments, as in lambda x: sampler(x, eps=1)."
            ) from error


def _is_frozen(x: Any) -> bool:
    return all(map(_is_frozen, x)) if isinstance(x, tuple) else isinstance(x, Hashable)


def _on_a_copy(function: Callable[..., Any], shared: tuple[Any, ...]) -> Callable[..., Any]:
    return lambda x, **rng: function(copy.deepcopy(x, {id(g): g for g in shared}), **rng)


def read_sampler(function: Any, inputs: Any, project: Any = None) -> Sampler:
    for name, value in (("sampler", function), ("project", repr if project is None else project)):
        if not callable(value):
            raise InputError(f"{name} = {value!r:.60} must be a function. Change its value.")
    values = _read_inputs(inputs)
    sampler = Sampler(function, values, project, shared=generators_in(values))
    if (rng := _rng_parameter(function)) is None:
        return sampler
    needs_rng, kind = rng.default is rng.empty, re.search(_NAMED, str(rng.annotation))
    takes_rng = needs_rng or rng.default is None
    return replace(
        sampler, takes_rng=takes_rng, needs_rng=needs_rng, rng_kind=kind[0] if kind else ""
    )


def with_either_rng(sampler: Sampler, work: Callable[[Sampler], T]) -> T:
    """`rng` is NumPy's Generator, unless the function asks it for another class's method."""
    try:
        return work(sampler)
    except InputError as error:
        if not (kinds := sampler.takes_rng and kinds_wanted(error)):
            raise
        if len(kinds) > 1:
            raise InputError(
                f"The sampler calls rng.{error.__cause__.name}, which means one thing in Python "  # type: ignore[union-attr]
                "and another in NumPy. Annotate rng as random.Random or np.random.RandomState."
            ) from None
    return work(replace(sampler, rng_kind=kinds[0]))


def kinds_wanted(error: BaseException) -> list[str]:
    """The generators that have the method which the function missed in NumPy's Generator."""
    cause = error.__cause__
    if not isinstance(cause, AttributeError) or not isinstance(cause.obj, np.random.Generator):
        return []
    return [kind for kind, make in _GENERATORS.items() if hasattr(make(0), cause.name or "")]


def _rng_parameter(function: Callable[..., Any]) -> inspect.Parameter | None:
    try:
        return inspect.signature(function).parameters.get("rng")
    except ValueError:  # compiled functions may have no signature
        return None


def _read_inputs(inputs: Any) -> tuple[Any, ...]:
    values = tuple(islice(inputs, MAX_INPUTS + 1)) if isinstance(inputs, Iterable) else ()
    if not 2 <= len(values) <= MAX_INPUTS:
        raise InputError(
            f"inputs = {inputs!r:.60} must list from 2 to {MAX_INPUTS} values to call the sampler "
            "on. Pass, for example, inputs=range(4) or --inputs 0..3. For a function that builds "
            "a matrix, give its arguments instead, as in 'module:build(k=4)'."
        )
    return values


def require_outputs(keys: Iterable[Key]) -> None:
    if all(key == NOTHING for key in keys):
        raise InputError("The sampler returned None every time. Make it return its output.")
