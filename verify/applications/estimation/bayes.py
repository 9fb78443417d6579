"""Two lower bounds on Bayes risk (Asoodeh, Diaz, Calmon; reconstructed).

The parameter is uniform on [0, 1], each user privatises one Bernoulli sample without seeing the
other reports, and the loss is absolute. By Markov's inequality the risk is at least
z (1 - P(loss <= z)) for every z. A guess that ignores the data has P(loss <= z) <= L(z) = 2z.
"""

from typing import Any

from flint import arb

from verify.applications.balls import precise
from verify.applications.estimation import bernoulli
from verify.applications.estimation.limits import Limits, Row, constant_rows
from verify.applications.estimation.privacy import read_privacy
from verify.applications.estimation.users import phi_n, sharp_hockey_stick, sharp_kl
from verify.applications.rounded import Rounded, nonnegative_below
from verify.arithmetic.balls import ball
from verify.channel.entries import whole

MAX_BAYES_USERS = "5000"


def by_mutual_information(information: arb) -> arb:
    """sup over z of z (1 - (I + log 2)/log(1/L(z))), for the reports' mutual information I.

    That is data processing on the event {loss <= z}, as in Fano's inequality. With B = I + log 2
    and u = log(1/L(z)) it is e^-u (1 - B/u)/2, which is largest where u^2 = B u + B.
    """
    budget = information + arb(2).log()
    u = (budget + (budget * (budget + 4)).sqrt()) / 2
    return (-u).exp() * (1 - budget / u) / 2


def by_hockey_stick(information: arb, gamma: arb) -> arb:
    """sup over z of z (1 - I_gamma - gamma L(z)) = (1 - I_gamma)^2/(8 gamma).

    By the definition of E_gamma, P(loss <= z) <= I_gamma + gamma L(z) for the reports' I_gamma.
    """
    return (1 - information) * (1 - information) / (8 * gamma)


@precise
def bayes_risk(*, users: Any, eps: Any, delta: Any = 0, c: Any = None) -> Limits:
    """Both bounds for a coin of uniform bias, beside the exact risk of the private BSC.

    Each information is a mean of divergences, so the users' channel contracts it by its own
    coefficient. The paper takes phi_n for both, and delta for E_gamma with one LDP user.
    """
    privacy, count = read_privacy(eps, delta, c, 2), whole("users", users, MAX_BAYES_USERS)
    gamma, phi = ball(privacy.eps).exp(), phi_n(privacy, count)
    kappa = ball(privacy.delta) if count == 1 and c is None else phi
    mutual = bernoulli.mutual_information(count)
    hockey = bernoulli.hockey_stick_information(count, gamma)
    first = [by_mutual_information(x * mutual) for x in (phi, sharp_kl(privacy, count))]
    second = [
        by_hockey_stick(x * hockey, gamma) for x in (kappa, sharp_hockey_stick(privacy, count))
    ]
    achieved = Rounded(bernoulli.binary_risk(count, privacy.lean), "up")
    lows = [nonnegative_below(bound) for bound in first + second]
    rows = constant_rows(privacy, count) | {
        "mutual_information": Row("risk, by mutual information", lows[0], lows[1], achieved),
        "hockey_stick": Row("risk, by E_gamma information", lows[2], lows[3], achieved),
    }
    problem = f"a coin's bias, uniform on [0, 1]; absolute error; {count} users with one toss each"
    described = problem, str(privacy), "the least noisy private BSC, and the posterior median"
    return Limits("least Bayes risk", max(lows), achieved, *described, rows, privacy.notes)
