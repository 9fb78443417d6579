"""The compiled inner loop. Its entries are finite, and it may add them in any order."""

from typing import Any

import numba
import numpy as np

THREADS: int = numba.config.NUMBA_NUM_THREADS


def _overlaps(strip: Any, whole: Any, out: Any) -> None:
    """out[i, j] = sum of min(strip[i], whole[j]), in blocks of 4 by 3 that stay in registers."""
    last_i, last_j, zero = len(strip) - 1, len(whole) - 1, strip.dtype.type(0)
    for j0 in range(0, len(whole), 3):
        j1, j2 = min(j0 + 1, last_j), min(j0 + 2, last_j)
        b0, b1, b2 = whole[j0], whole[j1], whole[j2]
        for i0 in range(0, len(strip), 4):
            i1, i2, i3 = min(i0 + 1, last_i), min(i0 + 2, last_i), min(i0 + 3, last_i)
            a0, a1, a2, a3 = strip[i0], strip[i1], strip[i2], strip[i3]
            s00 = s01 = s02 = s10 = s11 = s12 = s20 = s21 = s22 = s30 = s31 = s32 = zero
            for y in range(whole.shape[1]):
                u, v, w = b0[y], b1[y], b2[y]
                s00, s01, s02 = s00 + min(a0[y], u), s01 + min(a0[y], v), s02 + min(a0[y], w)
                s10, s11, s12 = s10 + min(a1[y], u), s11 + min(a1[y], v), s12 + min(a1[y], w)
                s20, s21, s22 = s20 + min(a2[y], u), s21 + min(a2[y], v), s22 + min(a2[y], w)
                s30, s31, s32 = s30 + min(a3[y], u), s31 + min(a3[y], v), s32 + min(a3[y], w)
            out[i0, j0], out[i0, j1], out[i0, j2] = s00, s01, s02
            out[i1, j0], out[i1, j1], out[i1, j2] = s10, s11, s12
            out[i2, j0], out[i2, j1], out[i2, j2] = s20, s21, s22
            out[i3, j0], out[i3, j1], out[i3, j2] = s30, s31, s32


_FLAGS = {"nnan", "ninf", "nsz", "reassoc"}
_compiled = numba.njit(nogil=True, cache=True, fastmath=_FLAGS)(_overlaps)


def overlaps(strip: Any, whole: Any) -> Any:
    out = np.empty((len(strip), len(whole)), dtype=whole.dtype)
    _compiled(strip, whole, out)
    return out
