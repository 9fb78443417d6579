"""The comparison: Feldman, Mironov, Talwar and Thakurta's Renyi bound (reconstructed).

For convex smooth losses, amplification by iteration puts the Renyi divergence of order alpha at
most 2 alpha L^2/(k sigma^2), k steps from the changed record, that one included. Let
x = 2 alpha (alpha - 1) L^2/sigma^2 <= 1. Under a random stop, (alpha - 1) times the divergence
is then at most log mean_k e^(x/k) <= (x/n) sum_k (e^(1/k) - 1). That sum is at most 2 log n from
n = 6 on, which gives rho = 4 alpha L^2 log(n)/(n sigma^2). For fewer steps this argument does not
give that rho, and at n = 1 it would be 0.
"""

from flint import arb

from verify.applications.descent.run import Run
from verify.applications.inverse import least
from verify.arithmetic.balls import ball

LEAST_STEPS = 6


def why_not(run: Run) -> str | None:
    """The hypothesis that the run does not meet, if any."""
    needs = {
        "convex smooth losses": run.smoothness is not None,
        "a constant step size and noise": run.is_constant,
        f"at least {LEAST_STEPS} steps": run.steps >= LEAST_STEPS,
    }
    return next((f"it needs {need}" for need, met in needs.items() if not met), None)


def _rate_and_reach(run: Run) -> tuple[arb, arb]:
    """rho / alpha, and the largest alpha - 1 that sigma >= L sqrt(2 alpha (alpha - 1)) allows."""
    square = (run.blocks[0].least_sigma / ball(run.lipschitz)) ** 2
    reach = square / (1 + (1 + 2 * square).sqrt())
    return 4 * arb(run.steps).log() / (run.steps * square), reach.lower()


def plain_delta(run: Run, eps: arb) -> arb:
    """delta = e^((alpha - 1)(rho - eps)), by Markov's inequality, at the best order allowed."""
    rate, reach = _rate_and_reach(run)
    u = ((eps - rate) / (2 * rate)).mid().max(0).min(reach)
    return (u * (rate * (1 + u) - eps)).exp()


def delta(run: Run, eps: arb) -> arb:
    """The same with the further factor (1 - 1/alpha)^(alpha - 1) / alpha.

    That factor is the largest value of (z - e^eps)_+ e^((alpha - 1) eps) / z^alpha over
    likelihood ratios z. The logarithm of the result is convex in u = alpha - 1. Any order
    allowed is valid, and the best is where the slope crosses 0.
    """
    rate, reach = _rate_and_reach(run)

    def descent(u: arb) -> arb:
        return (eps - rate * (1 + 2 * u)).exp() * (1 + 1 / u)

    best = least(descent, arb(1), float(reach) * 1e-12, float(reach))
    u = reach if best is None else reach.min(best)
    return (u * (rate * (1 + u) - eps - (1 / u).log1p())).exp() / (1 + u)
