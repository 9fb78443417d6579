"""The random generators that are alive in this process."""

import gc
import pickle
import random
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import compress
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

# Threads of one worker take turns, or one could restore a state that another has drawn from.
_GLOBALS = threading.RLock()
_RANDOM = random.Random  # the module's own name has a stand-in during a trace
GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)


@contextmanager
def seeded_globals(seed: np.random.SeedSequence) -> Iterator[None]:
    """Seed `random` and `np.random` apart from each other, and put their states back after."""
    words = seed.generate_state(8)
    with _GLOBALS:
        saved = random.getstate(), np.random.get_state(legacy=False)
        random.seed(words[:4].tobytes())
        np.random.seed(words[4:])
        try:
            yield
        finally:
            random.setstate(saved[0])
            np.random.set_state(saved[1])


def generators_in(data: Any) -> tuple[Any, ...]:
    """Those that the data holds at any depth, but not by way of code."""
    seen, pending = {}, [data]
    while pending:
        if id(found := pending.pop()) not in seen:
            seen[id(found)] = found
            is_end = isinstance(found, (type, FunctionType, ModuleType, *GENERATORS))
            pending += () if is_end else filter(gc.is_tracked, gc.get_referents(found))
    return tuple(found for found in seen.values() if isinstance(found, GENERATORS))


def _with_subclasses(kind: type) -> set[type]:
    return {kind}.union(*map(_with_subclasses, kind.__subclasses__()))


def state_of(generator: Any) -> Any:
    if isinstance(generator, _RANDOM):
        return _RANDOM.getstate(generator)
    spawned = getattr(generator.seed_seq, "n_children_spawned", 0)
    return pickle.dumps((generator.state, spawned))


class Watch:
    """Notices a draw from a generator of `random` or NumPy: any that exists now, or is `among`."""

    def __init__(self, ignoring: Collection[Any] = (), among: Sequence[Any] | None = None) -> None:
        kinds = _with_subclasses(_RANDOM) | _with_subclasses(np.random.BitGenerator)
        own, objects = set(map(id, ignoring)), gc.get_objects() if among is None else among
        alive = compress(objects, map(kinds.__contains__, map(type, objects)))
        self._states = [(found, state_of(found)) for found in alive if id(found) not in own]

    def reset(self) -> None:
        self._states = [(generator, state_of(generator)) for generator, _ in self._states]

    def saw_a_draw(self) -> bool:
        return any(state_of(generator) != state for generator, state in self._states)
