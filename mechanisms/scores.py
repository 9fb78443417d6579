"""Outputs become exponentially less likely as they get worse."""

import math
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

import verify
from mechanisms.arguments import count, exp_of_share, require_room

MAX_GEOMETRIC = 256
MAX_SCORES = 1 << 16
# Each weight is rounded by itself, by under 1e-37 of it. Giving up this share of eps covers that.
_KEPT = 1 - Fraction(1, 10**18)


def truncated_geometric(k: int, eps: Any) -> verify.Mechanism:
    """Add two-sided geometric noise, and clamp the result to 0, ..., k - 1.

    It is eps-private between adjacent inputs only, and (k - 1) eps-private between all of them.
    """
    k, a = count("k", k, most=MAX_GEOMETRIC), verify.exp_below(eps)
    if a.denominator > 2**64:  # its powers would be needlessly long
        a = Fraction(math.floor(a * 2**64), 2**64)
    ends = [a ** (1 - distance) / (a + 1) for distance in range(k)]
    inner = [mass * (1 - 1 / a) for mass in ends]
    return verify.Mechanism(
        [[ends[x], *(inner[abs(x - y)] for y in range(1, k - 1)), ends[-1 - x]] for x in range(k)]
    )


def exponential(scores: Any, eps: Any, sensitivity: Any = None) -> verify.Mechanism:
    """Report y in proportion to exp(eps scores[x][y] / (2 sensitivity)).

    It is eps-private between inputs whose scores differ by at most the sensitivity. By default
    that is the widest range of a column, which covers all pairs.
    """
    table = _read_scores(scores)
    widest = max(max(column) - min(column) for column in zip(*table, strict=True)) or 1
    scale = widest if sensitivity is None else verify.fraction(sensitivity, "sensitivity")
    if scale <= 0:
        raise verify.InputError(f"sensitivity = {sensitivity} must be positive. Change its value.")
    weight = cache(lambda score: exp_of_share(eps, _KEPT * score / (2 * scale)))
    rows = []
    for row in table:
        least = min(row)
        total = sum(weights := [weight(score - least) for score in row])
        rows.append([w / total for w in weights])
    return verify.Mechanism(rows)


def _read_scores(scores: Any) -> list[list[Fraction]]:
    table = np.asarray(scores, dtype=object)
    if table.ndim != 2 or not table.size:
        raise verify.InputError(
            f"scores = {scores!r:.60} must be a table with one row for each input and one column "
            "for each output. Write it as in [[1, 0], [0, 1]]."
        )
    require_room(len(table), table.shape[1], MAX_SCORES)
    return [[verify.fraction(score, "a score") for score in row] for row in table]
