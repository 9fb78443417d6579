"""Pure eps between listed pairs of rows. Floats find the entries that may have the most."""

from dataclasses import replace

import numpy as np
from flint import fmpq

from verify.arithmetic import INF
from verify.model.matrices.columns import UNDERFLOW
from verify.model.matrices.entries import Entries, Indices, chunks
from verify.model.matrices.peak import Peak, binary


def ratio_between(table: Entries, pairs: Indices, exactly: bool = False) -> Peak:
    """The largest ratio p / q for those ordered pairs of rows, which hold each pair both ways."""
    best, ceiling, is_exact = Peak(fmpq(1), fmpq(1)), 1.0, exactly or table.prefers_exact
    floor, seen = 1.0, set[int]()
    for chunk in chunks(pairs, table.row_bytes):
        p, q = table.floats[chunk[:, 0]], table.floats[chunk[:, 1]]
        for k, y in np.argwhere((p > 0) & (q == 0))[:1]:
            return Peak(INF, INF, tuple(chunk[k].tolist()), np.array([y]))
        clear = q > UNDERFLOW
        lows = np.where(clear, table.low(p, 1) / table.high(q := np.where(clear, q, 1)), 0)
        highs = np.where(clear, table.high(p, 1) / table.low(q), 0)
        floor, ceiling = max(floor, lows.max()), max(ceiling, highs.max())
        doubtful = (p > 0) & ~clear | (highs >= floor) & is_exact
        doubtful.flat[lows.argmax()] |= lows.max() >= floor
        for k, y in _unlike(table, chunk, np.argwhere(doubtful), seen):
            first, second = chunk[k].tolist()
            is_enclosed = clear[k, y] and not is_exact
            ratio = binary(floor) if is_enclosed else table.entry(first, y) / table.entry(second, y)
            if ratio > best.low:
                best = Peak(ratio, ratio, (first, second), np.array([y]))
    return best if is_exact else replace(best, high=max(best.low, binary(ceiling)))


def _unlike(table: Entries, pairs: Indices, places: Indices, seen: set[int]) -> Indices:
    """Those places (pair, output), without some whose two entries were seen before."""
    if not table.prefers_exact or len(places) < 16:
        return places
    codes = table.codes[pairs[places[:, 0]], places[:, 1:]].astype(np.int64)
    keys, first = np.unique(codes @ (1 << 32, 1), return_index=True)
    fresh = first[[key not in seen for key in keys.tolist()]]
    seen.update(keys.tolist())
    return places[np.sort(fresh)]
