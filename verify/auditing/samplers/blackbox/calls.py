"""Many outputs for one input, from calls that return one each or from one call for a batch."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from verify.auditing.samplers.outputs import Key, key_of
from verify.auditing.samplers.sampler import Sampler
from verify.errors import InputError

_IDEAL_BITS = 36  # of a float's mantissa, which stand for the real number
_IDEAL_ZERO = 1e-14


@dataclass(frozen=True)
class Calls:
    sampler: Sampler
    is_batch: bool  # whether it is called as sampler(x, n)
    is_ideal: bool

    def keys(self, index: int, count: int, rng: np.random.Generator) -> list[Key]:
        with self.sampler.blamed(index):
            if self.is_batch:
                keys = self._batch(index, count, rng)
            else:
                call = self.sampler.caller(index, rng)
                keys = [key_of(call()) for _ in range(count)]
        if not self.is_ideal:
            return keys
        return list(map({key: _rounded(key) for key in set(keys)}.__getitem__, keys))

    def _batch(self, index: int, count: int, rng: np.random.Generator) -> list[Key]:
        function, project = self.sampler.function, self.sampler.project
        whole = replace(
            self.sampler, function=lambda x, **rng: function(x, count, **rng), project=None
        )
        outputs = whole.caller(index, rng)()
        if (
            type(outputs) is np.ndarray
            and not project
            and outputs.size
            and outputs.ndim
            and not outputs.dtype.hasobject
        ):
            keys = _rows(outputs)
        else:
            items = islice(outputs, count + 1) if isinstance(outputs, Iterable) else ()
            keys = [key_of(project(y) if project else y) for y in items]
        if len(keys) != count:
            raise InputError(
                f"With batch=True, sampler(x, n) must return n outputs, one in each row. For "
                f"n = {count} it returned {outputs!r:.60}. Change it, or drop batch=."
            )
        return keys


def _rows(array: Any) -> list[Key]:
    """The keys of an array's rows, with one made for each distinct row."""
    flat = np.ascontiguousarray(array).reshape(len(array), -1)
    contents = flat.view(f"V{flat[0].nbytes}").ravel().tolist()
    kind, shape = "array" if array.ndim > 1 else "scalar", array.shape[1:]
    keys = {content: (kind, (array.dtype, shape, content)) for content in set(contents)}
    return list(map(keys.__getitem__, contents))


def _rounded(key: Key) -> Key:
    """The output without the low bits of its floats, which only rounding errors set."""
    if type(key) is not tuple:
        return key
    kind, content = key
    if kind == "float":
        return kind, float(_without_low_bits(float.fromhex(content))).hex()
    if kind not in ("array", "scalar"):
        return (kind, tuple(map(_rounded, content))) if type(content) is tuple else key
    dtype, shape, data = content
    if dtype.kind != "f":
        return key
    return kind, (
        dtype,
        shape,
        _without_low_bits(np.frombuffer(data, dtype)).astype(dtype).tobytes(),
    )


def _without_low_bits(values: Any) -> Any:
    fractions, exponents = np.frexp(np.where(np.abs(values) < _IDEAL_ZERO, 0.0, values))
    return np.ldexp(np.rint(np.ldexp(fractions, _IDEAL_BITS)), exponents - _IDEAL_BITS)
