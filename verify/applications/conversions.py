"""From Renyi privacy and zCDP to (eps, delta), by the bound of Canonne, Kamath and Steinke.

The catalogue proves it, as `canonne-kamath-steinke-conversion`. It can be above the optimal
conversion, which `worst_case` finds in far more time.
"""

import math
from typing import Any

import numpy as np
from flint import arb

from verify.applications.arguments import positive, target_delta
from verify.applications.balls import precise
from verify.applications.rounded import Rounded
from verify.arithmetic.balls import ball
from verify.channel.entries import parameter
from verify.channel.grid import is_sequence
from verify.errors import InputError

_MAX_STEPS = 50
_CLOSE = 1e-5  # in log(order - 1); the next error is about its square


@precise
def rdp_epsilon(delta: Any, alpha: Any, rho: Any) -> Rounded:
    """An eps at which every mechanism with these Renyi guarantees meets this delta.

    `alpha` and `rho` are one order and its level, or a list of each. Floats choose the order. If
    the bound of Bretagnolle and Huber keeps the total variation within delta, eps is 0.
    """
    target = ball(target_delta(delta))
    surprise = -target.log()
    orders, levels = _by_position(alpha), _by_position(rho)
    best, least = _best_places(orders, levels, float(surprise))
    excess = positive("alpha - 1", parameter("alpha", orders[best], 1) - 1)
    if 1 - target * target <= (-ball(parameter("rho", levels[least]))).exp():
        return Rounded(arb(0), "up")
    return _epsilon(ball(parameter("rho", levels[best])), ball(excess), surprise)


def _by_position(values: Any) -> Any:
    if not is_sequence(values):
        return [values]
    return values if isinstance(values, np.ndarray) else list(values)


def _best_places(orders: Any, levels: Any, surprise: float) -> tuple[int, int]:
    """Of the order with the least bound, and of the least level."""
    if len(orders) == len(levels) == 1:
        return 0, 0
    try:
        alpha, rho = np.array([orders, levels], float)
    except (TypeError, ValueError):
        alpha = rho = np.empty(0)
    is_curve = alpha.ndim == 1 and len(alpha) > 0
    if not (is_curve and 1 < alpha.min() <= alpha.max() < np.inf and rho.min() >= 0):
        raise InputError(
            f"alpha = {orders!r:.40} and rho = {levels!r:.40} must be lists of as many numbers, "
            "with finite orders above 1 and levels of at least 0. Change them."
        )
    bounds = rho + (surprise - np.log(alpha)) / (alpha - 1) + np.log1p(-1 / alpha)
    return int(bounds.argmin()), int(rho.argmin())


@precise
def zcdp_epsilon(delta: Any, rho: Any) -> Rounded:
    """An eps at which every rho-zCDP mechanism meets this delta: the bound at its best order."""
    level, surprise = ball(positive("rho", rho)), -ball(target_delta(delta)).log()
    excess = arb(_best_excess(float(level), max(float(surprise), 1e-30)))
    return _epsilon(level * (1 + excess), excess, surprise)


def _epsilon(level: arb, excess: arb, surprise: arb) -> Rounded:
    """For a level at the order 1 + excess, and surprise = log(1/delta)."""
    eps = level + (surprise - excess.log1p()) / excess - (1 / excess).log1p()
    return Rounded(eps.max(arb(0)), "up")


def _best_excess(rho: float, surprise: float) -> float:
    """order - 1 where the bound is least. It holds at every order, so floats may choose one.

    There rho x^2 + log(1 + x) = log(1/delta). The left side is convex in log x, and Newton's method
    starts above the root.
    """
    x = math.sqrt(surprise / rho)
    for _ in range(_MAX_STEPS):
        step = (rho * x * x + math.log1p(x) - surprise) / (2 * rho * x * x + x / (1 + x))
        x *= math.exp(-step)
        if step < _CLOSE:
            break
    return x
