"""The Gaussian kernel on inputs of bounded diameter (Asoodeh, Diaz, Calmon; reconstructed)."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from flint import arb

from verify.applications.arguments import LARGEST, MAX_EPS, positive, target_delta
from verify.applications.balls import precise, refined
from verify.applications.inverse import least_eps, least_sigma
from verify.applications.rounded import Rounded, probability_above
from verify.arithmetic import absolute, log
from verify.arithmetic.balls import ball, normal_tail
from verify.channel.entries import parameter


def cell_masses(tails: Sequence[arb]) -> list[arb]:
    """From the chance of exceeding each edge. The outer cells reach to infinity."""
    return [left - right for left, right in pairwise([arb(1), *tails, arb(0)])]


def theta(eps: arb, r: arb) -> arb:
    """E_gamma, at gamma = e^eps >= 1, between unit Gaussians whose means are r > 0 apart.

    In any dimension the log likelihood ratio is normal with variance r^2, and with mean r^2/2
    under the first law and -r^2/2 under the second. The best event is that it exceeds eps. So
    theta = Q(eps/r - r/2) - gamma Q(eps/r + r/2), for the normal tail Q. It grows with r, as
    adding noise brings the means closer, and it falls with eps.
    """
    return normal_tail(eps / r - r / 2) - eps.exp() * normal_tail(eps / r + r / 2)


def one_minus_theta(eps: arb, r: arb) -> arb:
    """As a sum of positive terms, which stays accurate where theta is next to 1."""
    return normal_tail(r / 2 - eps / r) + eps.exp() * normal_tail(eps / r + r / 2)


@precise
def gaussian_delta(eps: Any, diameter: Any, sigma: Any = 1) -> Rounded:
    """The least delta at which Gaussian noise on inputs of this diameter is (eps, delta)-LDP.

    That is the largest E_gamma between two rows, which the farthest inputs attain.
    """
    level = parameter("eps", eps, "0", MAX_EPS)
    r = parameter("diameter", diameter, "0", LARGEST) / positive("sigma", sigma)
    return probability_above(arb(0) if r == 0 else refined(lambda: theta(ball(level), ball(r))))


@precise
def gaussian_contraction(gamma: Any, diameter: Any, sigma: Any = 1) -> Rounded:
    """eta_gamma of that kernel, for any gamma > 0.

    Below 1, E_gamma(P || Q) = sum (p - gamma q)_+ - (1 - gamma) = gamma E_(1/gamma)(Q || P).
    The factor cancels between output and input, so eta_gamma = eta_(1/gamma).
    """
    eps = absolute(log(parameter("gamma", gamma, "1e-300", "1e300")))
    return gaussian_delta(eps, diameter, sigma)


@precise
def gaussian_epsilon(delta: Any, diameter: Any, sigma: Any = 1) -> float:
    """The least eps at which `gaussian_delta` meets this delta, rounded up."""
    r = ball(positive("diameter", diameter) / positive("sigma", sigma)).upper()
    return least_eps(lambda eps: refined(lambda: theta(eps, r)), target_delta(delta))


@precise
def gaussian_sigma(eps: Any, delta: Any, diameter: Any) -> float:
    """The least noise that makes inputs of this diameter (eps, delta)-LDP, rounded up."""
    level = ball(parameter("eps", eps, "0", MAX_EPS)).lower()
    width = ball(positive("diameter", diameter)).upper()
    return least_sigma(lambda x: refined(lambda: theta(level, width / x)), target_delta(delta))
