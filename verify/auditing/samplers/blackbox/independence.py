"""Signs that a sampler's calls are not independent, which voids every statistical guarantee."""

import io
import os
import random
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import Any

import numpy as np

from verify.auditing.samplers.blackbox.calls import Calls
from verify.auditing.samplers.generators import Watch, seeded_globals
from verify.auditing.samplers.sampler import Sampler
from verify.auditing.samplers.tracing.guards import reach_of
from verify.auditing.samplers.tracing.memory import holds_an_answer

_PROBED_INPUTS = 3
_REPLAYS = 200
_SEED = 16  # bytes
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def remembers(sampler: Sampler, is_batch: bool) -> bool:
    """Whether the first call for some input draws randomness that its later calls keep.

    Under one seed, independent calls all use the generators alike. A long read of the system's
    entropy is taken to seed a generator, which is no memory.
    """
    reach = reach_of(sampler, into_caches=True)
    if holds_an_answer(reach):
        return True
    watch = Watch(among=[*reach.objects.values(), *reach.generators()])
    calls = Calls(sampler, is_batch, is_ideal=False)
    for index in range(min(len(sampler.inputs), _PROBED_INPUTS)):
        first_use, _ = _replay(calls, index, watch)
        later = _replay(calls, index, watch)
        replays = (_replay(calls, index, watch) for _ in range(_REPLAYS))
        if later[0] != first_use and all(replay == later for replay in replays):
            return True
    return False


def _replay(calls: Calls, index: int, watch: Watch) -> tuple[Any, Any]:
    """What one call under a fixed seed takes from the generators, and the output it fixes."""
    rng, real, reads = np.random.default_rng(1), os.urandom, []

    def counted(size: int) -> bytes:  # `secrets` reads the system's entropy through `random`
        reads.append(size)
        return real(size)

    watch.reset()
    vars(os)["urandom"] = vars(random)["_urandom"] = counted
    try:
        with seeded_globals(np.random.SeedSequence(0)), redirect_stdout(io.StringIO()):
            output = calls.keys(index, 1, rng)
            positions = random.random(), np.random.random(), rng.random()
    finally:
        vars(os)["urandom"] = vars(random)["_urandom"] = real
    use = positions, watch.saw_a_draw(), [n for n in reads if n < _SEED]
    return use, None if reads else output


def is_autocorrelated(hashes: Sequence[int]) -> bool:
    """Whether outputs, in the order of their calls, stick, cycle or drift.

    The threshold is seven standard errors, with Bernstein's allowance for rare outputs.
    """
    values = (np.array(hashes, np.int64).view(np.uint64) * _MIXER >> np.uint64(40)).astype(float)
    if not len(values) or not np.ptp(values):
        return False
    values = (values - values.mean()) / np.ptp(values)
    spectrum = np.fft.rfft(values, 2 << len(values).bit_length())
    products = np.fft.irfft(abs(spectrum) ** 2)[1 : len(values)]
    return bool(abs(products).max() > 7 * values.var() * np.sqrt(len(values)) + 10)
