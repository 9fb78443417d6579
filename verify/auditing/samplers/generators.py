"""The random generators that are alive in this process."""

import gc
import pickle
import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

# Threads of one worker take turns, or one could restore a state that another has drawn from.
_GLOBALS = threading.RLock()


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


def _with_subclasses(kind: type) -> set[type]:
    return {kind}.union(*map(_with_subclasses, kind.__subclasses__()))


def _state(generator: Any) -> Any:
    if isinstance(generator, random.Random):
        return random.Random.getstate(generator)
    spawned = getattr(generator.seed_seq, "n_children_spawned", 0)
    return pickle.dumps((generator.state, spawned))


class Watch:
    """Notices whether anything draws from a generator of `random` or NumPy that exists now."""

    def __init__(self, ignoring: np.random.Generator | None = None) -> None:
        kinds = _with_subclasses(random.Random) | _with_subclasses(np.random.BitGenerator)
        own = ignoring and ignoring.bit_generator
        alive = [found for found in gc.get_objects() if type(found) in kinds and found is not own]
        self._states = [(generator, _state(generator)) for generator in alive]

    def reset(self) -> None:
        self._states = [(generator, _state(generator)) for generator, _ in self._states]

    def saw_a_draw(self) -> bool:
        return any(_state(generator) != state for generator, state in self._states)
