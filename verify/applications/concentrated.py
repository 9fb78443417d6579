"""From zCDP to (eps, delta), by the bound of Canonne, Kamath and Steinke.

The catalogue proves it, as `canonne-kamath-steinke-conversion`. It can be above the optimal
conversion, which `worst_case` finds in far more time.
"""

import math
from typing import Any

from flint import arb

from verify.applications.arguments import positive, target_delta
from verify.applications.balls import ball, precise
from verify.applications.rounded import Rounded

_MAX_STEPS = 50
_CLOSE = 1e-5  # in log(order - 1); the next error is about its square


@precise
def zcdp_epsilon(delta: Any, rho: Any) -> Rounded:
    """An eps at which every rho-zCDP mechanism meets this delta: the bound at its best order."""
    level, surprise = ball(positive("rho", rho)), -ball(target_delta(delta)).log()
    excess = arb(_best_excess(float(level), max(float(surprise), 1e-30)))
    eps = level * (1 + excess) + (surprise - excess.log1p()) / excess - (1 / excess).log1p()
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
