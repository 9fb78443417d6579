"""Sum min(p, gamma q) for all pairs of rows, a strip at a time. That is 1 - E_gamma(p || q)."""

import os
import sys
from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.util import find_spec
from typing import Any, TypeVar

import numpy as np

from verify.channel.table import Floats, Indices

T = TypeVar("T")
_KERNEL = "verify.channel.measures.kernel"
_WORTH_LOADING = 1 << 27  # pairs times outputs; loading numba takes as long as NumPy needs for it
_WORTH_THREADS = 1 << 24
_STRIP_BYTES = 1 << 18  # stays in the second-level cache


def scaled(values: Floats, gamma: float) -> Floats:
    """gamma q, cut off at 2: no probability is larger."""
    with np.errstate(over="ignore"):
        return np.minimum(values * gamma, 2)


def _plain_overlaps(strip: Floats, whole: Floats) -> Floats:
    out = np.empty((len(strip), len(whole)), dtype=whole.dtype)
    ones, step = np.ones(whole.shape[1], whole.dtype), max(_STRIP_BYTES // whole[0].nbytes, 1)
    for start in range(0, len(whole), step):
        block = whole[start : start + step]
        for i, row in enumerate(strip):
            out[i, start : start + step] = np.minimum(block, row) @ ones
    return out


def _routine(whole: Floats) -> tuple[Callable[[Floats, Floats], Floats], int]:
    """The fastest way for a matrix of this size, and how many threads it may use."""
    work = len(whole) * whole.size
    if work < (_WORTH_LOADING >> 8 if _KERNEL in sys.modules else _WORTH_LOADING):
        return _plain_overlaps, 1
    if find_spec("numba") is None:  # it has no wheel for Intel macOS
        return _plain_overlaps, os.cpu_count() or 1
    kernel = import_module(_KERNEL)
    return kernel.overlaps, kernel.THREADS


def each_strip(
    floats: Floats,
    whole: Floats,
    gamma: float,
    rows: Indices,
    summarise: Callable[[Indices, int, Floats], T],
    halved: bool,
) -> Iterator[T]:
    """summarise(some rows, first, sums), where sums[a, b] has q = those[a] and p = first + b.

    `whole` is `floats` in the precision to work in. `rows` ascend. If the sum is symmetric, the
    work can be `halved`: a strip is then compared only with itself and the rows after it.
    """
    overlaps, threads = _routine(whole)

    def work(those: Indices) -> T:
        first = int(those[0]) if halved else 0
        strip = scaled(floats[those], gamma).astype(whole.dtype, copy=False)
        return summarise(those, first, overlaps(strip, whole[first:]))

    step = min(max(_STRIP_BYTES // whole[0].nbytes // 4 * 4, 16), 64)
    strips: list[Any] = [rows[start : start + step] for start in range(0, len(rows), step)]
    if threads == 1 or len(rows) * whole.size < _WORTH_THREADS:
        yield from map(work, strips)
        return
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads)
    try:
        yield from pool.map(work, strips)
    finally:
        pool.shutdown(cancel_futures=True)
