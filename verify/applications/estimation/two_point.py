"""Le Cam's bound and the testing exponent (Asoodeh, Diaz, Calmon; reconstructed).

Users may report in turn, each choosing a mechanism of the class from the earlier reports. Given
those, each report contracts KL(P || Q) by the class's constant. So by the chain rule n reports
have a divergence of at most n * constant * KL(P || Q).
"""

from bisect import bisect_left
from typing import Any

from flint import arb

from verify.applications.arguments import positive
from verify.applications.balls import precise
from verify.applications.estimation.hypotheses import Hypotheses, read_hypotheses
from verify.applications.estimation.limits import (
    MAX_USERS,
    Limits,
    Row,
    constant_rows,
    users_at_least,
)
from verify.applications.estimation.privacy import read_privacy
from verify.applications.rounded import Rounded, nonnegative_below
from verify.arithmetic.balls import ball
from verify.channel.entries import whole
from verify.results.numbers import brief

MAX_EXACT_USERS = 10**7
_BINARY = "the binary mechanism that leans towards the likelier hypothesis, and the best test"


def le_cam(tau: arb, users: int, kl: arb) -> arb:
    """(tau/2)(1 - sqrt(n kl/2)), for parameters 2 tau apart and a divergence kl in each report.

    Any estimate is at least tau from one of the parameters, so its mean error under the two is
    at least tau (1 - TV)/2. Pinsker's inequality bounds TV.
    """
    return tau / 2 * (1 - (users * kl / 2).sqrt()) if kl.is_finite() else arb(0)


def _users_needed(tau: arb, target: arb, kl: arb) -> float:
    """With fewer users, `le_cam` is above the target."""
    slack = 1 - 2 * target / tau
    return users_at_least(2 * slack * slack / kl) if slack > 0 and kl.is_finite() else 0


def _users_enough(reports: Hypotheses, overlap: arb) -> int | None:
    """The fewest users with which the binary mechanism certainly reaches this overlap."""

    def enough(n: int) -> bool:
        return bool(reports.overlap(n) <= overlap) if n else bool(overlap >= 1)

    most = 1
    while not enough(most):
        if most == MAX_EXACT_USERS:
            return None
        most = min(4 * most, MAX_EXACT_USERS)
    return bisect_left(range(most), True, lo=most // 4, key=enough)


@precise
def two_point_risk(
    P: Any,
    Q: Any,
    *,
    users: Any,
    eps: Any,
    delta: Any = 0,
    c: Any = None,
    separation: Any = 1,
    target: Any = None,
) -> Limits:
    """The least mean absolute error when the data come from P or from Q, with equal chances.

    Their parameters are `separation` apart. At 1 the risk is the chance of a wrong answer. The
    minimax risk over any family that holds P and Q is at least as large.
    """
    pair, count = read_hypotheses(P, Q), whole("users", users, MAX_USERS)
    privacy, apart = (
        read_privacy(eps, delta, c, len(pair.first)),
        positive("separation", separation),
    )
    goal = None if target is None else positive("target", target)
    tau, kl = ball(apart / 2), min(pair.kl(), pair.swapped().kl(), key=float)
    divergences = privacy.output_kl(kl)
    paper, sharp = (nonnegative_below(le_cam(tau, count, each)) for each in divergences)
    reports = pair.privatised(privacy)
    achieved = Rounded(tau * reports.overlap(min(count, MAX_EXACT_USERS)), "up")
    rows = constant_rows(privacy, count) | {"risk": Row("risk, by Le Cam", paper, sharp, achieved)}
    if goal is not None:
        few, fewer = (_users_needed(tau, ball(goal), each) for each in divergences)
        enough = _users_enough(reports, ball(2 * goal / apart))
        rows["users_needed"] = Row(f"users for a risk of {brief(goal)}", few, fewer, enough)
    problem = f"P or Q, with parameters {brief(apart)} apart; absolute error; {count} users"
    unused = [f"the concrete test hears only {MAX_EXACT_USERS} users"] * (count > MAX_EXACT_USERS)
    notes = (*privacy.notes, *unused)
    return Limits("least risk", sharp, achieved, problem, str(privacy), _BINARY, rows, notes)


@precise
def error_exponent(P: Any, Q: Any, *, eps: Any, delta: Any = 0, c: Any = None) -> Limits:
    """The best rate at which the chance of missing Q can fall, at a fixed level under P.

    If every user applies K, then by Stein's lemma the rate is KL(KP || KQ), in nats a user.
    """
    pair = read_hypotheses(P, Q)
    privacy = read_privacy(eps, delta, c, len(pair.first))
    kl, achieved = pair.kl(), nonnegative_below(pair.privatised(privacy).kl())
    paper, sharp = (Rounded(bound, "up") for bound in privacy.output_kl(kl))
    rows = constant_rows(privacy, None) | {"exponent": Row("exponent", paper, sharp, achieved)}
    problem = f"test P against Q, with one mechanism for all; KL(P, Q) = {Rounded(kl)}"
    quantity = "best type II error exponent"
    return Limits(quantity, achieved, sharp, problem, str(privacy), _BINARY, rows, privacy.notes)
