"""A coin whose bias is uniform on [0, 1], tossed n times. The count of heads is uniform too."""

import numpy as np
from flint import arb, fmpq

from verify.applications.balls import refined
from verify.applications.binomial import at_least, mass
from verify.applications.inverse import least
from verify.arithmetic import rational

_MEDIAN_GRID = 4096


def mutual_information(n: int) -> arb:
    """H(count) - H(count | bias), where one toss has a mean entropy of 1/2."""
    mean_log_ways = sum(arb.bin_uiui(n, k).log() for k in range(n + 1)) / (n + 1)
    return arb(n + 1).log() + mean_log_ways - arb(n) / 2


def hockey_stick_information(n: int, gamma: arb) -> arb:
    """E_gamma between the joint law and the product: the mean of integral (posterior - gamma)_+.

    By symmetry, the parts to the right of the posteriors' modes add up to those to the left.
    """
    return 2 * sum(_excess_left_of_mode(k, n, gamma) for k in range(1, n + 1)) / (n + 1)


def _excess_left_of_mode(k: int, n: int, gamma: arb) -> arb:
    """The posterior rises through gamma between `low` and `high`, and stays up to the mode."""

    def posterior(x: arb) -> arb:
        return (n + 1) * mass(k, n, x, 1 - x)

    def below(x: arb) -> arb:
        return at_least(k + 1, n + 1, x, 1 - x)

    mode = arb(fmpq(k, n))
    crossing = least(lambda x: 1 / posterior(x), 1 / gamma, 1e-3 / n, k / n)
    high = mode if crossing is None else mode.min(crossing)
    low = high * (1 - 1e-7) if posterior(high * (1 - 1e-7)) < gamma else arb(0)
    sliver = ((high - low) * (posterior(high) - gamma).max(0)).union(0)
    return sliver + (0 if crossing is None else below(mode) - below(high) - gamma * (mode - high))


def binary_risk(n: int, lean: fmpq) -> arb:
    """The mean absolute error of the posterior median, when each toss passes a BSC.

    The BSC flips with chance (1 - lean)/2. The medians are floats, and the risk of the estimator
    that returns them is exact. It exceeds the Bayes risk only in the second order.
    """
    if lean == 0:
        return arb(0.25)
    flip = (1 - lean) / 2
    guesses = [flip + lean * _median(k, n, float(flip), float(lean)) for k in range(n // 2 + 1)]

    def compute() -> arb:
        errors = (_error(k, n, flip, guess) * (2 - (2 * k == n)) for k, guess in enumerate(guesses))
        return sum(errors) / (lean * lean)

    return refined(compute)


def _median(k: int, n: int, flip: float, lean: float) -> fmpq:
    edges = np.linspace(0, 1, _MEDIAN_GRID + 1)
    heads = flip + lean * (edges[:-1] + edges[1:]) / 2
    likelihood = k * np.log(heads) + (n - k) * np.log1p(-heads)
    cumulative = np.append(0, np.exp(likelihood - likelihood.max()).cumsum())
    return rational(float(np.interp(cumulative[-1] / 2, cumulative, edges)))


def _error(k: int, n: int, flip: fmpq, guess: fmpq) -> arb:
    """The integral of |u - guess| P(k heads | u), over the reported bias u in [flip, 1 - flip]."""

    def primitive(u: fmpq) -> arb:
        p, q = arb(u), arb(1 - u)
        tail = at_least(k + 1, n + 1, p, q)
        moment = (tail - q * mass(k + 1, n + 1, p, q)) * (k + 1) / (n + 2)
        return (moment - guess * tail) / (n + 1)

    return primitive(flip) + primitive(1 - flip) - 2 * primitive(guess)
