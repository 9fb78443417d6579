"""Many outputs for one input, from calls that return one each or from one call for a batch."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from verify.auditing.samplers.blackbox.ideal import rounded_array, rounded_key
from verify.auditing.samplers.outputs import Key, key_of
from verify.auditing.samplers.sampler import Sampler
from verify.errors import InputError


@dataclass(frozen=True)
class Calls:
    sampler: Sampler
    is_batch: bool  # whether it is called as sampler(x, n)
    is_ideal: bool

    def keys(self, index: int, count: int, rng: np.random.Generator) -> list[Key]:
        with self.sampler.blamed(index):
            if self.is_batch:
                return self._batch(index, count, rng)
            call = self.sampler.caller(index, rng)
            return self._as_seen([key_of(call()) for _ in range(count)])

    def _as_seen(self, keys: list[Key]) -> list[Key]:
        return list(map(rounded_key, keys)) if self.is_ideal else keys

    def _batch(self, index: int, count: int, rng: np.random.Generator) -> list[Key]:
        function, project = self.sampler.function, self.sampler.project
        sized = replace(self.sampler, function=lambda x, **rng: function(x, count, **rng))
        outputs = replace(sized, project=None).caller(index, rng)()
        if _is_plain_array(outputs) and not project:
            keys = _rows(rounded_array(outputs) if self.is_ideal else outputs)
        else:
            items = islice(outputs, count + 1) if isinstance(outputs, Iterable) else ()
            keys = self._as_seen([key_of(project(y) if project else y) for y in items])
        if len(keys) != count:
            raise InputError(
                "With batch=True, sampler(x, n) must return n outputs, one in each row. For "
                f"n = {count} it returned {outputs!r:.60}. Change it, or drop batch=."
            )
        return keys


def _is_plain_array(value: Any) -> bool:
    return type(value) is np.ndarray and value.ndim * value.size > 0 and not value.dtype.hasobject


def _rows(array: Any) -> list[Key]:
    """The keys of an array's rows, with one made for each distinct row."""
    flat = np.ascontiguousarray(array).reshape(len(array), -1)
    contents = flat.view(f"V{flat[0].nbytes}").ravel().tolist()
    kind, dtype, shape = "array" if array.ndim > 1 else "scalar", array.dtype, array.shape[1:]
    keys = {content: (kind, (dtype, shape, content)) for content in set(contents)}
    return list(map(keys.__getitem__, contents))
