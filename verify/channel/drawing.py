"""Draw columns from the rows of a table: exactly from random bits, or in floats with NumPy."""

import random
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import numpy as np

from verify.errors import InputError
from verify.model.matrices.entries import Entries, Indices

_WORD = np.dtype("<u4")
_FEW = 16  # draws; so few are quicker one by one


def generator_of(rng: Any) -> Any:
    """The operating system's secure generator, unless another or a seed is given."""
    if rng is None:
        return random.SystemRandom()
    try:
        return rng if hasattr(rng, "choice") else np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InputError(
            f"rng = {rng!r:.40} must be a generator of NumPy or of `random`, or a seed of at "
            "least 0. Leave it out for the operating system's secure generator."
        ) from None


def draw_columns(table: Entries, rows: Indices, generator: Any) -> Indices:
    """One column from each of those rows, independently."""
    drawn = np.empty(len(rows), np.intp)
    for x, places in grouped(rows):
        drawn[places] = draw_from_row(table, x, len(places), generator)
    return drawn


def grouped(numbers: Indices) -> Iterator[tuple[int, Indices]]:
    """Each number that occurs, with its places."""
    counts = np.bincount(numbers)
    order = np.argsort(numbers.astype(np.min_scalar_type(len(counts))), kind="stable")
    ends = np.cumsum(counts)
    for number in np.flatnonzero(counts).tolist():
        yield number, order[ends[number] - counts[number] : ends[number]]


def draw_from_row(table: Entries, x: int, count: int | None, generator: Any) -> Any:
    """That many columns, or for None a single one."""
    if not hasattr(generator, "randrange"):
        row = table.floats[x]
        return generator.choice(len(row), size=count, p=row / row.sum())
    sums = list(accumulate(table.weights(x)[0]))
    if count is not None and count > _FEW:
        return _by_leading_bits(sums, count, generator)
    drawn = [bisect_right(sums, generator.randrange(sums[-1])) for _ in range(count or 1)]
    return drawn[0] if count is None else drawn


def _by_leading_bits(sums: list[int], count: int, generator: random.Random) -> Indices:
    """Invert the running sums of whole weights, with no rounding.

    Let T be the total. For a word u of b bits and v uniform below T, (u T + v) >> b is uniform
    below T. Whether it is below a sum s depends on v only if u = floor(s 2^b / T), so v is drawn
    only for those words.
    """
    total, bits = sums[-1], 8 * _WORD.itemsize
    edges = np.array([(s << bits) // total for s in sums])
    words = np.frombuffer(generator.randbytes(count * _WORD.itemsize), _WORD)
    drawn = np.searchsorted(edges, words)
    for i in np.flatnonzero(edges[drawn] == words).tolist():
        drawn[i] = bisect_right(sums, (int(words[i]) * total + generator.randrange(total)) >> bits)
    return drawn
