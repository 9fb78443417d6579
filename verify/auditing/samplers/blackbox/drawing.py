"""Draw outputs in batches, each with a seed of its own, here or in workers.

Batches are cut and seeded without regard to the workers, so their number changes nothing.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pickle import PicklingError
from typing import NamedTuple

import numpy as np

from verify.auditing.samplers.blackbox.calls import Calls
from verify.auditing.samplers.blackbox.independence import is_autocorrelated
from verify.auditing.samplers.blackbox.tally import Counted
from verify.auditing.samplers.generators import Watch, seeded_globals
from verify.auditing.samplers.outputs import Key
from verify.errors import InputError
from verify.parallel import Jobs, ordered_map

_BATCH, _LARGE_BATCH = 4096, 16_384  # draws, of a sampler that makes one or many in a call
_IN_ORDER = 1024  # outputs of a round whose order is kept, for the first and the last input


class Batch(NamedTuple):
    seed: np.random.SeedSequence
    draws: Sequence[tuple[int, int]]  # an input's index, and how many


def _draw_batch(calls: Calls, batch: Batch) -> list[tuple[Counted, list[Key]]]:
    """The counts of each run of draws, with its first outputs in order if its input is watched."""
    rng = np.random.default_rng(batch.seed.generate_state(12)[8:])  # the globals take the first 8
    counted = []
    with seeded_globals(batch.seed):
        for index, count in batch.draws:
            keys = calls.keys(index, count, rng)
            is_watched = index in (0, len(calls.sampler.inputs) - 1)
            counted.append(((index, Counter(keys)), keys[: _IN_ORDER * is_watched]))
    return counted


def _cut(counts: Sequence[int], size: int) -> Iterator[list[tuple[int, int]]]:
    ends = np.r_[0, np.cumsum(counts)]
    for start in range(0, ends[-1], size):
        taken = np.diff(ends.clip(start, start + size)).tolist()
        yield [(index, count) for index, count in enumerate(taken) if count]


class Draws:
    """Called with a count for each input, yields that many fresh outputs."""

    def __init__(self, calls: Calls, seed: int, jobs: Jobs) -> None:
        self._work, self._jobs = partial(_draw_batch, calls), jobs
        self._size = _LARGE_BATCH if calls.is_batch else _BATCH
        self._seed = np.random.SeedSequence(seed)
        self._hashes: dict[int, list[int]] = defaultdict(list)

    def __call__(self, counts: Sequence[int]) -> Iterator[list[Counted]]:
        batches = [Batch(self._seed.spawn(1)[0], cut) for cut in _cut(counts, self._size)]
        previous = None
        for batch in self._in_workers(batches):
            for (index, _), in_order in batch:
                if index != previous:
                    self._hashes[index] += map(hash, in_order)
                previous = index
            yield [counted for counted, _ in batch]

    @property
    def are_autocorrelated(self) -> bool:
        return any(map(is_autocorrelated, self._hashes.values()))

    def _in_workers(self, batches: list[Batch]) -> Iterator[list[tuple[Counted, list[Key]]]]:
        try:
            yield from ordered_map(self._work, batches, self._jobs if len(batches) > 1 else 1)
        except (PicklingError, TypeError) as error:  # the sampler's own errors are InputErrors
            raise InputError(
                f"With jobs = {self._jobs} the sampler must be sent to workers, and it cannot be "
                "pickled. Build it inside a function of an importable module, or leave out jobs."
            ) from error


def follows_the_seed(calls: Calls, seed: int) -> bool:
    """Whether the seed alone fixes the outputs, so that copies in workers draw independently.

    A generator of the sampler's own would be copied to each worker, and they would all repeat
    one stream. It shows as a moved generator, or as outputs that differ under the same seed.
    """
    inputs = len(calls.sampler.inputs)
    batch = Batch(np.random.SeedSequence(seed), [(i, _BATCH // inputs) for i in range(inputs)])
    watch = Watch()
    repeats = _draw_batch(calls, batch) == _draw_batch(calls, batch)
    return repeats and not watch.saw_a_draw()
