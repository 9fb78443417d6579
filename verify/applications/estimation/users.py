"""Many users at once: the contraction of a product of private mechanisms."""

from typing import Any

from flint import arb, fmpq

from verify.applications.arguments import LARGEST
from verify.applications.balls import at_least_once, precise, refined
from verify.applications.composition import composed
from verify.applications.estimation.limits import Limits, Row
from verify.applications.estimation.privacy import Privacy, read_privacy, upper_bound
from verify.applications.products import (
    hockey_stick,
    product,
    quaternary_pair,
    symmetric_kl_contraction,
)
from verify.applications.rounded import Rounded, nonnegative_below, probability_above
from verify.arithmetic import Number
from verify.arithmetic.balls import ball
from verify.channel.entries import parameter, whole
from verify.results.numbers import brief

MAX_COUNTED_USERS = "1e5"


def phi_n(privacy: Privacy, users: int) -> arb:
    """1 - (1 - phi)^n bounds the contraction of every f-divergence by n users (reconstructed).

    Couple each user's two reports so that they differ with chance at most eta_TV <= phi. That
    bounds the TV between two rows of the product, and eta_TV bounds every other coefficient.
    """
    return at_least_once(ball(privacy.paper), users)


def sharp_kl(privacy: Privacy, users: int) -> arb:
    """eta_KL of n users. Under LDP the product of quaternary mechanisms is the worst.

    Under PML this is the bound 1 - (1 - eta_KL)^n: an erasure channel that reveals with chance
    eta_KL is less noisy than each user's, and that order is kept by products.
    """
    if privacy.c is not None:
        return at_least_once(ball(privacy.sharp), users)

    def counted() -> arb:
        pair = quaternary_pair(ball(privacy.eps), ball(privacy.delta))
        return symmetric_kl_contraction(product(pair, users))

    return at_least_once(ball(privacy.delta), users) if privacy.eps == 0 else refined(counted)


def sharp_hockey_stick(privacy: Privacy, users: int) -> arb:
    """eta_gamma of n users at gamma = e^eps. For several users under PML, a bound by eta_TV."""
    if privacy.c is None:
        return composed(privacy.eps, privacy.delta, users, privacy.eps)
    if users == 1:
        return ball(upper_bound(privacy.worst("eta(e^eps, K)")))
    return at_least_once(ball(upper_bound(privacy.total_variation)), users)


@precise
def many_users(*, users: Any, eps: Any, delta: Any = 0, total_eps: Any = None) -> Limits:
    """How much n LDP mechanisms reveal together, as contraction and as a delta at `total_eps`."""
    privacy, count = read_privacy(eps, delta, None, None), whole("users", users, MAX_COUNTED_USERS)
    total = privacy.eps if total_eps is None else parameter("total_eps", total_eps, "0", LARGEST)
    paper, kl = probability_above(phi_n(privacy, count)), sharp_kl(privacy, count)
    extremal = product(quaternary_pair(ball(privacy.eps), ball(privacy.delta)), count)

    def row(label: str, level: Number) -> tuple[Row, Rounded, Rounded]:
        sharp = probability_above(composed(privacy.eps, privacy.delta, count, level))
        reached = nonnegative_below(hockey_stick(ball(level).exp(), extremal))
        return Row(label, paper, sharp, reached), reached, sharp

    at_total, lower, upper = row(f"delta at eps = {brief(total)}", total)
    rows = {
        "tv": row("contraction of TV", fmpq(0))[0],
        "kl": Row("contraction of KL", paper, probability_above(kl), nonnegative_below(kl)),
        "delta": at_total,
    }
    problem = f"{count} mechanisms, one for each user or all on one user's data"
    mechanism = "the product of quaternary mechanisms, counted by types"
    return Limits(f"worst {at_total.label}", lower, upper, problem, str(privacy), mechanism, rows)
