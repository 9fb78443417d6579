"""Sum min(p, gamma q) for all pairs of rows, a strip at a time. That is 1 - E_gamma(p || q)."""

import os
import sys
from collections.abc import Callable, Iterator
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from typing import Any, TypeVar

import numpy as np

from verify.model.matrices.entries import CACHE_BYTES, Floats, Indices

T = TypeVar("T")
_KERNEL = "verify.model.matrices.kernel"
_WORTH_LOADING = 1 << 27  # pairs times outputs; loading numba takes as long as NumPy needs for it
_WORTH_THREADS = 1 << 24
_STRIP = 48  # rows
_GROUP = 1024  # columns whose 16-bit sum is taken at once
_FULL = 65535


def scaled(values: Floats, gamma: float) -> Floats:
    """gamma q, cut off at 2: no probability is larger."""
    with np.errstate(over="ignore"):
        return np.minimum(values * gamma, 2)


class KernelMatrix:
    """A matrix in the floating type that the kernel is to work in."""

    scale = 1.0  # what stands for 1

    def __init__(self, floats: Floats, kind: Any) -> None:
        self.floats, self.kind = floats, kind

    @property
    def error(self) -> float:
        """By how much a sum may be too large: it has m nonnegative terms, and is at most 1."""
        outputs = self.floats.shape[1]
        return (outputs + 4) * float(np.finfo(self.kind).eps) + outputs * 1e-37

    @property
    def blur(self) -> float:
        """Roughly the least difference that this precision tells apart."""
        return self.error

    def converted(self, values: Floats) -> list[Any]:
        return [values.astype(self.kind, copy=False)]

    @cached_property
    def parts(self) -> list[Any]:
        return self.converted(self.floats)


class Coarse(KernelMatrix):
    """16-bit integers, rounded down, so a sum is never too large. No group's sum can overflow."""

    def __init__(self, floats: Floats) -> None:
        super().__init__(floats, float)
        self.groups = [slice(y, y + _GROUP) for y in range(0, floats.shape[1], _GROUP)]
        sums = (floats[:, group].sum(axis=1).max() for group in self.groups)
        self.scale = _FULL / 1.001 / (float(max(sums)) if len(self.groups) > 1 else 1)

    @property
    def blur(self) -> float:
        return self.floats.shape[1] / self.scale / 4

    def converted(self, values: Floats) -> list[Any]:
        if values is not self.floats:
            values = np.minimum(values, _FULL / self.scale)
        parts = [values[:, group] for group in self.groups]
        return [
            np.multiply(part, self.scale, out=np.empty(part.shape, np.uint16), casting="unsafe")
            for part in parts
        ]


def _plain_overlaps(strips: list[Floats], parts: list[Floats]) -> Floats:
    (strip,), (whole,) = strips, parts
    out = np.empty((len(strip), len(whole)))
    ones, step = np.ones(whole.shape[1], whole.dtype), max(CACHE_BYTES // whole[0].nbytes, 1)
    for start in range(0, len(whole), step):
        block = whole[start : start + step]
        for i, row in enumerate(strip):
            out[i, start : start + step] = np.minimum(block, row) @ ones
    return out


def is_compiled(floats: Floats) -> bool:
    """Whether the matrix is large enough for numba, which has no wheel for Intel macOS."""
    least = _WORTH_LOADING >> 8 if _KERNEL in sys.modules else _WORTH_LOADING
    return len(floats) * floats.size >= least and find_spec("numba") is not None


def each_strip(
    matrix: KernelMatrix,
    gamma: float,
    rows: Indices,
    summarise: Callable[[Indices, int, Floats], T],
    halved: bool,
) -> Iterator[T]:
    """summarise(those, first, sums), where sums[a, b] has q = those[a] and p = first + b.

    `rows` ascend, and the sums are in the matrix's scale. If the sum is symmetric, the work can
    be `halved`: a strip is then compared only with itself and the rows after it.
    """
    overlaps, threads = _plain_overlaps, os.cpu_count() or 1
    if isinstance(matrix, Coarse) or is_compiled(matrix.floats):
        kernel = import_module(_KERNEL)
        overlaps, threads = kernel.overlaps, kernel.THREADS
    parts = matrix.parts

    def work(those: Indices) -> T:
        first = int(those[0]) if halved else 0
        if gamma == 1:
            strip = [part[those] for part in parts]
        else:
            strip = matrix.converted(scaled(matrix.floats[those], gamma))
        return summarise(those, first, overlaps(strip, [part[first:] for part in parts]))

    step = min(max(CACHE_BYTES // parts[0][0].nbytes // 3 * 3, 12), _STRIP)
    strips = [rows[start : start + step] for start in range(0, len(rows), step)]
    is_small = len(rows) * matrix.floats.size < _WORTH_THREADS
    return map(work, strips) if threads == 1 or is_small else _threaded(work, strips, threads)


def _threaded(work: Callable[[Indices], T], strips: list[Indices], threads: int) -> Iterator[T]:
    """A few strips at a time, so that results do not pile up and Ctrl-C is prompt."""
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(threads) as pool:
        for start in range(0, len(strips), 16 * threads):
            yield from pool.map(work, strips[start : start + 16 * threads])
