"""Certified worst pairs and conversions, from the text of the question to both bounds.

The grid has 4,000 likelihood ratios and bounds from below only, with no proof.
dp-accounting's conversions from Renyi divergences are formulas that are not optimal, so ours must
be at most those. Its Gaussian conversion is the optimal one.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.optimize import linprog

import verify
from benchmarks.harness import Job
from benchmarks.jobs.worst_cases import in_turn

_RATIOS = np.exp(np.linspace(-9, 9, 4000))
P, Q = _RATIOS / (1 + _RATIOS), 1 / (1 + _RATIOS)
_ORDERS = [1 + k / 10 for k in range(1, 100)] + list(range(11, 64)) + [128, 256, 512, 1024]


def kl(p, q):
    return p * np.log(p / q)


def worst(objective, given, *levels):
    return float(verify.worst_case(objective, [g.format(*levels) for g in given]).upper)


def on_a_grid(terms, *levels):
    objective, limits, bounds = terms(*levels)
    found = linprog(-objective, limits, bounds, [P, Q], [1, 1])
    return -found.fun


PROBLEMS = {
    "TV under KL both ways": (
        ("TV(P, Q)", ["KL(P, Q) <= {0}", "KL(Q, P) <= {1}"]),
        (0.5, 0.3),
        lambda a, b: (np.maximum(P - Q, 0), [kl(P, Q), kl(Q, P)], [a, b]),
    ),
    "E₂ under two Rényi orders": (
        ("E(2, P, Q)", ["Renyi(2, P, Q) <= {0}", "Renyi(4, P, Q) <= {1}"]),
        (0.5, 0.8),
        lambda a, b: (np.maximum(P - 2 * Q, 0), [P**2 / Q, P**4 / Q**3], np.exp([a, 3 * b])),
    ),
    "JS under H² and χ²": (
        ("JS(P, Q)", ["H2(P, Q) <= {0}", "chi2(P, Q) <= {1}"]),
        (0.3, 0.8),
        lambda a, b: (
            (kl(P, 0.5) + kl(Q, 0.5)) / 2,
            [(P**0.5 - Q**0.5) ** 2, P**2 / Q],
            [a, 1 + b],
        ),
    ),
}


def from_renyi(orders, level, delta=1e-5):
    from dp_accounting.rdp.rdp_privacy_accountant import compute_epsilon

    return compute_epsilon(orders, [level * (a if orders[1:] else 1) for a in orders], delta)[0]


from_zcdp = partial(from_renyi, _ORDERS)


def from_gaussian(mu):
    from dp_accounting.gaussian_mechanism import get_epsilon_gaussian

    return get_epsilon_gaussian(1 / mu, 1e-5)


CONVERSIONS = {
    "rdp(3, {0})": partial(from_renyi, [3]),
    "zcdp({0})": from_zcdp,
    "gdp({0})": from_gaussian,
}


def jobs(rng: np.random.Generator) -> Iterator[Job]:
    for name, (question, levels, terms) in PROBLEMS.items():
        cases = (rng.uniform(0.9, 1.1, (200, 2)) * levels).round(6).tolist()
        sides = in_turn(partial(worst, *question), cases), in_turn(partial(on_a_grid, terms), cases)
        yield Job(name, "HiGHS on a grid", *sides, partial(np.isclose, rtol=1e-3))
    for guarantee, theirs in CONVERSIONS.items():
        cases = rng.uniform(0.5, 1.5, (200, 1)).round(6).tolist()
        ours = partial(worst, "Dmax(KP, KQ, 1e-5)", [guarantee])
        sides = in_turn(ours, cases), in_turn(theirs, cases)
        name = f"ε(δ) from {guarantee.partition('(')[0]}"
        yield Job(name, "dp-accounting", *sides, lambda x, y: 0.9 * y <= x <= y * (1 + 1e-6))
