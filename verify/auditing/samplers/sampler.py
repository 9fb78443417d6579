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

from verify.auditing.samplers.outputs import NOTHING, Key
from verify.channel.labels import checked_labels
from verify.errors import InputError

MAX_INPUTS = 1024
T = TypeVar("T")


@dataclass(frozen=True)
class Sampler:
    function: Callable[..., Any]
    inputs: tuple[Any, ...]
    project: Callable[[Any], Any] | None
    takes_rng: bool
    needs_rng: bool
    takes_random: bool = False  # whether `rng` is a random.Random, and not NumPy's Generator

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

    def generator(self, seed: int) -> Any:
        return random.Random(seed) if self.takes_random else np.random.default_rng(seed)

    def caller(self, index: int, rng: np.random.Generator) -> Callable[[], Any]:
        own = self.generator(int(rng.integers(2**63))) if self.takes_random else rng
        return self.call_with(index, own)

    def call_with(self, index: int, rng: Any) -> Callable[[], Any]:
        """Draws one output for an input. A mutable input is copied, as the call may change it."""
        function, project, x = self.function, self.project, self.inputs[index]
        function = function if _is_frozen(x) else _on_a_copy(function)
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
                f"{error!s:.200}. It must return one output for each of the inputs. Check inputs=."
            ) from error


def _is_frozen(x: Any) -> bool:
    return all(map(_is_frozen, x)) if isinstance(x, tuple) else isinstance(x, Hashable)


def _on_a_copy(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, **rng: function(copy.deepcopy(x), **rng)


def read_sampler(function: Any, inputs: Any, project: Any = None) -> Sampler:
    for name, value in (("sampler", function), ("project", repr if project is None else project)):
        if not callable(value):
            raise InputError(f"{name} = {value!r:.60} must be a function. Change its value.")
    if (rng := _rng_parameter(function)) is None:
        return Sampler(function, _read_inputs(inputs), project, False, False)
    needs_rng, is_random = rng.default is rng.empty, re.search(r"Random\b", str(rng.annotation))
    takes_rng = needs_rng or rng.default is None
    return Sampler(function, _read_inputs(inputs), project, takes_rng, needs_rng, bool(is_random))


def with_either_rng(sampler: Sampler, work: Callable[[Sampler], T]) -> T:
    """`rng` is NumPy's Generator, unless the function asks it for a method of random.Random."""
    try:
        return work(sampler)
    except InputError as error:
        if not (sampler.takes_rng and wants_random(error)):
            raise
    return work(replace(sampler, takes_random=True))


def wants_random(error: BaseException) -> bool:
    cause = error.__cause__
    is_on_rng = isinstance(cause, AttributeError) and isinstance(cause.obj, np.random.Generator)
    return is_on_rng and hasattr(random.Random, getattr(cause, "name", ""))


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
