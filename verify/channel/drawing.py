"""Draw columns from the rows of a table, with exactly the probabilities of its entries."""

import random
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import numpy as np

from verify.errors import InputError
from verify.model.matrices.entries import Entries, Indices

_WORD = np.dtype("<u4")
_FLOAT_BITS = 53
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
    sums = list(accumulate(table.weights(x)[0]))
    if count is not None and count > _FEW:
        return _by_leading_bits(sums, count, generator)
    drawn = [draw_by_sums(sums, generator) for _ in range(1 if count is None else count)]
    return drawn[0] if count is None else drawn


def draw_by_sums(sums: list[int], generator: Any) -> int:
    """A position, in proportion to the whole weights that have these running sums."""
    if hasattr(generator, "randrange"):
        return bisect_right(sums, generator.randrange(sums[-1]))
    word, total = int(generator.random() * 2**_FLOAT_BITS), sums[-1]
    first = bisect_right(sums, word * total >> _FLOAT_BITS)
    if (word + 1) * total <= sums[first] << _FLOAT_BITS:
        return first
    return _within_word(sums, word, _FLOAT_BITS, generator)


def _by_leading_bits(sums: list[int], count: int, generator: Any) -> Indices:
    if hasattr(generator, "randrange"):
        bits = 8 * _WORD.itemsize
        words = np.frombuffer(generator.randbytes(count * _WORD.itemsize), _WORD)
    else:
        bits, words = _FLOAT_BITS, (generator.random(count) * 2**_FLOAT_BITS).astype(np.int64)
    edges = np.array([(s << bits) // sums[-1] for s in sums])
    drawn = np.searchsorted(edges, words)
    for i in np.flatnonzero(edges[drawn] == words).tolist():
        drawn[i] = _within_word(sums, int(words[i]), bits, generator)
    return drawn


def _within_word(sums: list[int], word: int, bits: int, generator: Any) -> int:
    """Invert the running sums with no rounding.

    Let T be the total. For a word u of b bits and v uniform below T, (u T + v) >> b is uniform
    below T. Whether it is below a sum s depends on v only if u = floor(s 2^b / T), so v is drawn
    only for those words.
    """
    return bisect_right(sums, (word * sums[-1] + _below(sums[-1], generator)) >> bits)


def _below(total: int, generator: Any) -> int:
    if hasattr(generator, "randrange"):
        return generator.randrange(total)
    bits = total.bit_length()
    while (drawn := int.from_bytes(generator.bytes(bits // 8 + 1)) % (1 << bits)) >= total:
        pass
    return drawn
