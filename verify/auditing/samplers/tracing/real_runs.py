"""Call the function as it is, with real generators."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

import numpy as np

from verify.auditing.samplers.generators import seeded_globals
from verify.auditing.samplers.sampler import Sampler


@contextmanager
def real_runs(sampler: Sampler) -> Iterator[Callable[..., list[Any]]]:
    """Yields a function that gives so many outputs for an input, each passed through `read`."""
    rng = sampler.generator(1)

    def outputs(index: int, count: int, read: Callable[[Any], Any] = id) -> list[Any]:
        call = sampler.call_with(index, rng)
        with sampler.blamed(index):
            return [read(call()) for _ in range(count)]

    with seeded_globals(np.random.SeedSequence(0)), redirect_stdout(io.StringIO()):
        yield outputs
