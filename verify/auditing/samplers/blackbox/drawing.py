"""Draw outputs in batches, each with a seed of its own, here or in workers.

Batches are cut and seeded without regard to the workers, so their number changes nothing.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pickle import PicklingError
from typing import NamedTuple, TypeAlias

import numpy as np

from verify.auditing.samplers.generators import Watch, seeded_globals
from verify.auditing.samplers.outputs import Key, key_of
from verify.auditing.samplers.sampler import Sampler
from verify.errors import InputError
from verify.parallel import Jobs, ordered_map

_BATCH = 4096  # draws
Counted: TypeAlias = tuple[int, Counter[Key]]  # an input's index, and its outputs


class Batch(NamedTuple):
    seed: np.random.SeedSequence
    draws: Sequence[tuple[int, int]]  # an input's index, and how many


def _draw_batch(sampler: Sampler, batch: Batch) -> list[Counted]:
    rng = np.random.default_rng(batch.seed.generate_state(12)[8:])  # the globals take the first 8
    counted = []
    with seeded_globals(batch.seed):
        for index, count in batch.draws:
            call = sampler.caller(index, rng)
            with sampler.blamed(index):
                counted.append((index, Counter([key_of(call()) for _ in range(count)])))
    return counted


def _cut(counts: Sequence[int]) -> Iterator[list[tuple[int, int]]]:
    draws, room = [], _BATCH
    for index, left in enumerate(counts):
        while left:
            draws.append((index, taken := min(left, room)))
            left, room = left - taken, room - taken
            if not room:
                yield draws
                draws, room = [], _BATCH
    if draws:
        yield draws


def draw(
    sampler: Sampler, counts: Sequence[int], seed: np.random.SeedSequence, jobs: Jobs
) -> Iterator[Counted]:
    """counts[i] fresh outputs for input i. Each call takes new children of the seed."""
    batches = [Batch(seed.spawn(1)[0], draws) for draws in _cut(counts)]
    work = partial(_draw_batch, sampler)
    try:
        for counted in ordered_map(work, batches, jobs if len(batches) > 1 else 1):
            yield from counted
    except (PicklingError, TypeError) as error:  # the sampler's own errors are InputErrors by now
        raise InputError(
            f"With jobs = {jobs} the sampler must be sent to workers, and it cannot be pickled. "
            "Build it inside a function of an importable module, or leave out jobs."
        ) from error


def follows_the_seed(sampler: Sampler, seed: int) -> bool:
    """Whether the seed alone fixes the outputs, so that copies in workers draw independently.

    A generator of the sampler's own would be copied to each worker, and they would all repeat
    one stream. It shows as a moved generator, or as outputs that differ under the same seed.
    """
    share = _BATCH // len(sampler.inputs)
    batch = Batch(np.random.SeedSequence(seed), [(i, share) for i in range(len(sampler.inputs))])
    watch = Watch()
    repeats = _draw_batch(sampler, batch) == _draw_batch(sampler, batch)
    return repeats and not watch.saw_a_draw()
