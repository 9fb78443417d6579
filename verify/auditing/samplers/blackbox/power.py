"""What a run that found nothing rules out.

Suppose that one event has probabilities p and q with p > e^(eps + slack) q + d under a pair of
inputs. Let it come up h times in n draws of the first, and g times in m draws of the second. For
any t > 0, exp(n p (1 - e^-t) - t h) and exp(t g - m q (e^t - 1)) are supermartingales. By Ville's
inequality, except with probability 2 e^-c, at all n and m at once,

    p <= (t h + c) / (n (1 - e^-t))    and    q >= (t g - c) / (m (e^t - 1)).

Take t = 3 slack / 4 and a = e^(eps + slack). Then p - a q is at most

    t / (1 - e^-t) * (h/n - a e^-t g/m)  +  c / (n (1 - e^-t))  +  a c / (m (e^t - 1)),

and the bracket is at most the hockey-stick divergence between the two rows of frequencies. So this
bound exceeds d. Only the one worst event matters, so the only union is over the slacks tried.
"""

import math
from typing import NamedTuple

import numpy as np

from verify.auditing.samplers.blackbox.tally import Mask, Tally

POWER = 0.99
TOLERANCE = 0.02  # in delta
_SHARES = (1 / 8, 1 / 4, 1 / 2, 1)  # of the widest slack
_COST = math.log(2 * len(_SHARES) / (1 - POWER))


class Assurance(NamedTuple):
    """The sampler is (epsilon, delta)-private, with confidence POWER."""

    epsilon: float
    delta: float


def widest_slack(eps: float) -> float:
    return max(eps / 4, 0.2)


def assurance(tally: Tally, related: Mask, eps: float, delta: float) -> Assurance | None:
    """The nearest level of privacy that the draws assure, if it is near enough to the claim."""
    for slack in (share * widest_slack(eps) for share in _SHARES):
        bound = _delta_bound(tally, related, eps, slack, delta + TOLERANCE)
        if bound <= delta + TOLERANCE:
            return Assurance(eps + slack, min(bound, 1.0))
    return None


def _delta_bound(tally: Tally, related: Mask, eps: float, slack: float, enough: float) -> float:
    """The bound above, over all pairs. It stops as soon as it is past `enough`."""
    t, a = 0.75 * slack, math.exp(eps + slack)
    rates = tally.counts / tally.draws[:, None]
    scaled, doubt = rates * a * math.exp(-t), a * _COST / (tally.draws * math.expm1(t))
    bound = 0.0
    for x in np.flatnonzero(related.any(axis=1)):
        seen = np.maximum(rates[x] - scaled[related[x]], 0).sum(axis=1)
        first = (t * seen + _COST / tally.draws[x]) / -math.expm1(-t)
        bound = max(bound, float((first + doubt[related[x]]).max()))
        if bound > enough:
            break
    return bound
