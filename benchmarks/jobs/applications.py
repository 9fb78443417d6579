"""Gaussian noise and composition with rigorous bounds, beside dp-accounting's floats."""

from functools import partial

import numpy as np
from dp_accounting import get_epsilon_gaussian, get_sigma_gaussian
from dp_accounting.pld import common, privacy_loss_distribution, privacy_loss_mechanism
from dp_accounting.rdp.rdp_privacy_accountant import DEFAULT_RDP_ORDERS, compute_epsilon

from benchmarks.harness import Job
from benchmarks.jobs.pairs import from_zcdp
from verify.applications import (
    compose,
    gaussian_delta,
    gaussian_epsilon,
    gaussian_sigma,
    rdp_epsilon,
    zcdp_epsilon,
)


def agree(ours, theirs):
    return bool(np.allclose(ours, theirs, rtol=1e-5, atol=0))


def each(function, points):
    return [float(function(*point)) for point in points]


def peer_delta(eps, sigma):
    return privacy_loss_mechanism.GaussianPrivacyLoss(sigma).get_delta_for_epsilon(eps)


def peer_composition(eps, delta, uses, total_eps):
    """On a grid of width eps, which loses nothing and is the peer's fastest."""
    one = privacy_loss_distribution.from_privacy_parameters(
        common.DifferentialPrivacyParameters(eps, delta), value_discretization_interval=eps
    )
    return one.self_compose(uses).get_delta_for_epsilon(total_eps)


def jobs(rng):
    def job(name, ours, theirs, points):
        sides = (partial(each, side, points) for side in (ours, theirs))
        return Job(name, "dp-accounting", *sides, agree)

    levels = rng.uniform(0.5, 4, (20, 2)).round(3).tolist()
    targets = [(x, 10.0 ** -int(rng.integers(4, 12))) for x, _ in levels]
    yield job("Gaussian δ(ε), 20 points", lambda e, s: gaussian_delta(e, 1, s), peer_delta, levels)
    yield job(
        "Gaussian ε(δ), 20 points",
        lambda sigma, delta: gaussian_epsilon(delta, 1, sigma),
        get_epsilon_gaussian,
        targets,
    )
    yield job(
        "Gaussian σ(ε, δ), 20 points",
        lambda eps, delta: gaussian_sigma(eps, delta, 1),
        get_sigma_gaussian,
        targets,
    )
    yield Job(
        "ε(δ) from zCDP, 20 points",
        "dp-accounting",
        partial(each, lambda rho, delta: zcdp_epsilon(delta, rho), targets),
        partial(each, from_zcdp, targets),
        lambda ours, theirs: all(
            0.99 * y < x < y + 1e-9 for x, y in zip(ours, theirs, strict=True)
        ),
    )
    yield job(
        "ε(δ) from one Rényi order, 20 points",
        lambda level, delta: rdp_epsilon(delta, 3, level),
        lambda level, delta: compute_epsilon([3], [level], delta)[0],
        targets,
    )
    orders = np.array(DEFAULT_RDP_ORDERS, float)
    yield job(
        f"ε(δ) from Rényi levels at {len(orders)} orders, 20 points",
        lambda levels, delta: rdp_epsilon(delta, orders, levels),
        lambda levels, delta: compute_epsilon(orders, levels, delta)[0],
        [(np.log(np.cosh(x * orders / 2000) + x * orders / 10), delta) for x, delta in targets],
    )
    for uses, eps in [(30, 1 / 2), (3000, 1 / 32), (10**6, 1 / 1024)]:
        total = round(uses * eps**2 / 2 + rng.uniform(2, 3) * eps * uses**0.5, 2)
        point = eps, 1e-12, uses, total
        yield job(f"Optimal composition, {uses} uses", compose, peer_composition, [point])
