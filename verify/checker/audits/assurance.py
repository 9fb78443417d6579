"""The level of privacy that the draws show: an upper confidence bound over all pairs and events.

Suppose that the sampler is not (log a, d)-private. Then some one event S has probabilities p and q
with p - a q > d under a pair of inputs. Let it come up h times in n draws of the first and g times
in n draws of the second. For 0 < r < 1, put s = -log(1 - r) and t = log(1 + a r). A draw of the
first has E exp(-s 1_S) <= exp(-r p), and one of the second has E exp(t 1_S) <= exp(a r q). So
exp(n r (p - a q) - s h + t g) is a supermartingale. By Ville's inequality, except with probability
e^-c for each r that is tried, at all n at once,

    p - a q  <=  (c + s h - t g) / (n r).

The sampler is assured once, for every pair and every event, some r makes the right side at most d.
That can only be wrong if it is wrong for S, so there is no union over pairs or events.

A round may draw some inputs more often than others. Their draws then get weights w <= 1 that give
every input the same total. By Jensen's inequality E X^w <= (E X)^w, so all the above still holds.

Levels are tried from the weakest on, until one fails. To report a false level, the first false one
must pass, so the levels cost no union either.
"""

import math
from itertools import takewhile
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from verify.model.matrices.entries import Floats

Mask: TypeAlias = NDArray[np.bool_]
_RATES = 0.8 / 2 ** np.arange(16)[:, None, None]  # r above
_SLACKS = (1, 1 / 2, 1 / 4)  # as parts of the tolerance in eps
_CHUNK = 20_000  # pairs times outputs


class Assurance(NamedTuple):
    """The sampler is (epsilon, delta)-private, with this confidence."""

    epsilon: float
    delta: float
    confidence: float


def assurance(
    counts: Floats | None, related: Mask, eps: float, goal: Assurance
) -> Assurance | None:
    """The goal if the draws show it, or a level between it and the claimed eps."""
    levels = (goal._replace(epsilon=eps + slack * (goal.epsilon - eps)) for slack in _SLACKS)
    return min(takewhile(lambda level: _is_assured(counts, related, level), levels), default=None)


def _is_assured(counts: Floats | None, related: Mask, level: Assurance) -> bool:
    if level.delta >= 1 or counts is None:
        return level.delta >= 1
    pairs = np.argwhere(related)
    chunks = np.array_split(pairs, min(len(pairs), 1 + len(pairs) * counts.shape[1] // _CHUNK))
    return all(_bounds_hold(counts[chunk[:, 0]], counts[chunk[:, 1]], level) for chunk in chunks)


def _bounds_hold(first: Floats, second: Floats, level: Assurance) -> bool:
    """Whether each event has an r that bounds it. The counts are by pair and output.

    The bound is a sum of one term for each output in the event. Call an output cleared if one r
    bounds every event that holds it. It can then be left out, which may clear others.
    """
    cost = math.log(len(_RATES) / (1 - level.confidence))
    room = first.sum(axis=1, keepdims=True) * _RATES * level.delta - cost
    terms = -np.log1p(-_RATES) * first - np.log1p(math.exp(level.epsilon) * _RATES) * second
    positive, negative = terms.clip(min=0), terms.clip(max=0)
    remaining = np.ones(first.shape, bool)
    while True:
        spare = room - (positive * remaining).sum(axis=2, keepdims=True)
        cleared = remaining & (negative <= spare).any(axis=0)
        if not cleared.any():
            return bool((spare >= 0).any(axis=0).all())
        remaining &= ~cleared
