"""The compiled inner loop. Its entries are finite, and it may add them in any order."""

from contextlib import suppress
from typing import Any

import numba
import numpy as np

THREADS: int = numba.config.NUMBA_NUM_THREADS


def _overlaps(strip: Any, whole: Any, out: Any) -> None:
    """Add the sum of min(strip[i], whole[j]) to out[i, j], in 3 by 3 blocks that fit registers.

    The sums are kept in the entries' own type, so that a vector holds as many as it can.
    """
    last_i, last_j, own = len(strip) - 1, len(whole) - 1, strip.dtype.type
    for j0 in range(0, len(whole), 3):
        b0, b1, b2 = whole[j0], whole[min(j0 + 1, last_j)], whole[min(j0 + 2, last_j)]
        for i0 in range(0, len(strip), 3):
            a0, a1, a2 = strip[i0], strip[min(i0 + 1, last_i)], strip[min(i0 + 2, last_i)]
            s0 = s1 = s2 = t0 = t1 = t2 = u0 = u1 = u2 = own(0)
            for y in range(whole.shape[1]):
                s, t, u, p0, p1, p2 = a0[y], a1[y], a2[y], b0[y], b1[y], b2[y]
                s0, s1, s2 = own(s0 + min(s, p0)), own(s1 + min(s, p1)), own(s2 + min(s, p2))
                t0, t1, t2 = own(t0 + min(t, p0)), own(t1 + min(t, p1)), own(t2 + min(t, p2))
                u0, u1, u2 = own(u0 + min(u, p0)), own(u1 + min(u, p1)), own(u2 + min(u, p2))
            for i, sums in enumerate(((s0, s1, s2), (t0, t1, t2), (u0, u1, u2))):
                out[i0 + i, j0] += sums[0]
                out[i0 + i, j0 + 1] += sums[1]
                out[i0 + i, j0 + 2] += sums[2]


_FLAGS = {"nnan", "ninf", "nsz", "reassoc"}
_compiled = numba.njit(nogil=True, fastmath=_FLAGS)(_overlaps)
with suppress(RuntimeError):  # with nowhere to keep it, each process compiles it
    _compiled.enable_caching()


def overlaps(strips: list[Any], parts: list[Any]) -> Any:
    """The total over groups of columns. `out` has a margin for the last blocks to spill into."""
    rows, others = len(strips[0]), len(parts[0])
    out = np.zeros((rows + 2, others + 2))
    for strip, part in zip(strips, parts, strict=True):
        _compiled(strip, part, out)
    return out[:rows, :others]
