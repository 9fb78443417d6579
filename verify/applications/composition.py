"""Optimal composition (Kairouz, Oh, Viswanath, arXiv 1311.0776; reconstructed)."""

from typing import Any

from flint import arb

from verify.applications.arguments import LARGEST, MAX_EPS
from verify.applications.balls import at_least_once, precise, refined
from verify.applications.binomial import at_most
from verify.applications.rounded import Rounded, probability_above
from verify.arithmetic import Number, ceiling
from verify.arithmetic.balls import ball
from verify.channel.entries import parameter, whole

MAX_USES = "1e8"


@precise
def compose(eps: Any, delta: Any, uses: Any, total_eps: Any) -> Rounded:
    """The least delta at `total_eps` for any `uses` mechanisms, each (eps, delta)-LDP."""
    level, leak = parameter("eps", eps, "0", MAX_EPS), parameter("delta", delta, "0", "1")
    count, total = whole("uses", uses, MAX_USES), parameter("total_eps", total_eps, "0", LARGEST)
    return probability_above(composed(level, leak, count, total))


def composed(eps: Number, delta: Number, uses: int, total_eps: Number) -> arb:
    """Two rows of each mechanism are a post-processing of the quaternary pair, so it is the worst.

    It reveals its input with chance delta, and otherwise lies with chance 1/(1 + e^eps). If no
    use reveals, l lies give the log likelihood ratio (uses - 2l) eps. The best event holds every
    output that reveals, and those whose ratio exceeds `total_eps`.
    """
    most_lies = -1 if total_eps >= uses * eps else int(ceiling((uses - total_eps / eps) / 2)) - 1

    def compute() -> arb:
        revealed = at_least_once(ball(delta), uses)
        if most_lies < 0:
            return revealed
        lie, truth = (1 / (1 + ball(sign * eps).exp()) for sign in (1, -1))
        first, second = at_most(most_lies, uses, lie, truth), at_most(most_lies, uses, truth, lie)
        return revealed + (1 - revealed) * (first - ball(total_eps).exp() * second)

    return refined(compute)
