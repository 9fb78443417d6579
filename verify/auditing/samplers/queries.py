"""The usual neighbouring inputs for a mechanism that takes a vector of query answers.

The patterns are those of Ding, Wang, Wang, Zhang and Kifer, "Detecting Violations of Differential
Privacy" (arXiv 1805.10277, not opened for this), with their mirror images.
"""

import math
import numbers
from typing import Any

from verify.channel.entries import whole
from verify.errors import InputError

MAX_QUERIES = 10_000


def neighbouring_queries(length: int, changed: str = "all", sensitivity: Any = 1) -> dict[str, Any]:
    """The `inputs` and `neighbours` of an audit, as keywords. Answers are 0, 1 or 2 sensitivities.

    Neighbours differ by the sensitivity in "all" of the answers, or in "one", as histograms do.
    """
    if changed not in ("all", "one"):
        raise InputError(f"changed = {changed!r:.60} must be 'all' or 'one'. Change its value.")
    if not isinstance(sensitivity, numbers.Real) or not 0 < float(sensitivity) < math.inf:
        raise InputError(f"sensitivity = {sensitivity!r:.60} must be a number above 0. Change it.")
    patterns = _patterns(whole("length", length, MAX_QUERIES), changed == "all")
    mirrored = [[answers[::-1] for answers in pair] for pair in patterns]
    pairs = dict.fromkeys(
        tuple(sorted(tuple(sensitivity * answer for answer in answers) for answers in pair))
        for pair in patterns + mirrored
    )
    return {
        "inputs": list(dict.fromkeys(x for pair in pairs for x in pair)),
        "neighbours": [*pairs],
    }


def _patterns(length: int, all_change: bool) -> list[list[list[int]]]:
    def step(count: int, first: int, rest: int) -> list[int]:
        return [first] * count + [rest] * (length - count)

    ones, half = [1] * length, length // 2
    pairs = [[ones, step(1, first, 1)] for first in (0, 2)]
    if all_change:
        pairs += [[ones, step(n, first, 2 - first)] for n in (1, half, length) for first in (0, 2)]
        pairs.append([step(half, 1, 0), step(half, 0, 1)])
    return pairs
