"""E_gamma between given rows: bounds in floats, and the exact value."""

import sys
from functools import cache
from typing import Any

import numpy as np

from verify.arithmetic import Number, float_above, float_below
from verify.model.divergences import hockey_stick
from verify.model.matrices.entries import TINY, ULP, Entries, Floats, Indices, chunks
from verify.model.matrices.overlaps import scaled
from verify.model.matrices.peak import Peak, binary


class Gamma:
    """An exact gamma >= 1 between two floats."""

    def __init__(self, exact: Number) -> None:
        self.exact, self.low, self.high = exact, float_below(exact), float_above(exact)

    def times_below(self, table: Entries, q: Floats) -> Floats:
        return scaled(table.low(q, 1), self.low)

    def times_above(self, table: Entries, q: Floats) -> Floats:
        if self.high > sys.float_info.max:
            return 2 * np.sign(q)
        return scaled(table.high(q, 1), self.high)


def excess_above(table: Entries, gamma: Gamma, p: Floats, q: Floats) -> Floats:
    """At least E_gamma(p || q), along the last axis. Small values keep their accuracy.

    Each p is rounded up and each gamma q down, and the sum has only nonnegative terms.
    """
    terms = np.maximum(table.high(p) - gamma.times_below(table, q), 0)
    return terms.sum(axis=-1) * (1 + (table.shape[1] + 2) * ULP)


def pairs_above(table: Entries, gamma: Gamma, pairs: Indices) -> Floats:
    rows, some = table.floats, chunks(pairs, table.row_bytes)
    found = [excess_above(table, gamma, rows[c[:, 0]], rows[c[:, 1]]) for c in some]
    return np.concatenate(found) if found else np.empty(0)


def least_overlapping(table: Entries, gamma: Gamma, pairs: Indices) -> Indices:
    """The pairs that may have the least 1 - E_gamma, which tells values next to 1 apart."""
    bounds = []
    for chunk in chunks(pairs, table.row_bytes):
        p, q = table.floats[chunk[:, 0]], table.floats[chunk[:, 1]]
        low = np.minimum(table.low(p), gamma.times_below(table, q)).sum(axis=1)
        high = np.minimum(table.high(p), gamma.times_above(table, q)).sum(axis=1)
        bounds.append([low, high])
    lows, highs = np.concatenate(bounds, axis=1)
    if highs.min() == 0:  # E_gamma is 1
        return pairs[[highs.argmin()]]
    return pairs[lows <= highs.min() * (1 + (2 * table.shape[1] + 4) * ULP)]


def pair_below(table: Entries, gamma: Gamma, first: int, second: int) -> tuple[float, Indices]:
    """At most E_gamma, and an event that reaches it."""
    terms = table.low(table.floats[first]) - gamma.times_above(table, table.floats[second])
    event = np.flatnonzero(terms > 0)
    return max(float(terms[event].sum()) * (1 - (len(event) + 2) * ULP) - TINY, 0.0), event


def enclosed_pair(table: Entries, gamma: Gamma, first: int, second: int, high: float) -> Peak:
    low, event = pair_below(table, gamma, first, second)
    return Peak(binary(low), binary(min(high, 1)), (first, second), event)


def exact_pair(table: Entries, gamma: Gamma, first: int, second: int) -> Peak:
    """Merging the outputs into the best event and the rest keeps E_gamma."""
    event = exact_event(table, gamma, first, second)
    p, q = table.mass(first, event), table.mass(second, event)
    value = hockey_stick(gamma.exact, (p, 1 - p), (q, 1 - q))
    return Peak(value, value, (first, second), event)


def exact_event(
    table: Entries, gamma: Gamma, first: int, second: int, ties: bool = False
) -> Indices:
    """The outputs with p > gamma q, or p >= gamma q and p > 0. Floats settle the clear ones."""
    (ps, p_total), (qs, q_total) = table.weights(first), table.weights(second)

    @cache
    def is_inside(p: int, q: int) -> bool:
        left, right = p * q_total, gamma.exact * (q * p_total)
        return bool(right <= left if ties else right < left)

    p, q = table.floats[first], table.floats[second]
    inside = table.low(p) > gamma.times_above(table, q)
    for y in np.flatnonzero(~inside & (table.high(p) > gamma.times_below(table, q))).tolist():
        inside[y] = is_inside(ps[y], qs[y])
    return np.flatnonzero(inside)


def without_repeats(table: Entries, pairs: Indices) -> Indices:
    """Two pairs with the same letters (p, q), in any order, have the same divergences."""
    if len(pairs) < 16:
        return pairs
    codes = table.codes
    wide: Any = codes.astype(np.int32 if (size := int(codes.max()) + 1) < 1 << 15 else np.int64)
    seen: set[bytes] = set()
    kept = []
    for chunk in chunks(pairs, table.row_bytes):
        letters = np.sort(wide[chunk[:, 0]] * size + wide[chunk[:, 1]], axis=1)
        for pair, key in zip(chunk.tolist(), map(bytes, letters), strict=True):
            if key not in seen:
                kept.append(pair)
                if len(seen) * len(key) < 1 << 26:
                    seen.add(key)
    return np.array(kept)
