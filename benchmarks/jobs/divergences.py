"""Certified worst cases of f-divergences, beside the same linear program in floats by cvxpy."""

from itertools import permutations

import cvxpy as cp
import numpy as np

import verify
from benchmarks.harness import Job
from benchmarks.jobs.worst_cases import afresh, in_turn
from verify.privacy.cones.pairwise import PairwiseDp


def certified(a, delta, tau):
    given = ["ldp(eps, delta)", "TV(P, Q) <= tau"]
    return float(verify.worst_case("H2(KP, KQ)", given, eps=f"log({a})", delta=delta, tau=tau))


def by_cvxpy(a, delta, tau):
    """Given the worst inputs and the column shapes, and with no certificate."""
    rays = np.array([ray.entries for ray in PairwiseDp(a, delta, 3).rays()]).T
    p, q = np.array([tau, 1 - tau, 0]) @ rays, np.array([0, 1 - tau, tau]) @ rays
    excess = np.array([np.maximum(x - a * z, 0) for x, z in permutations(rays, 2)])
    w = cp.Variable(rays.shape[1], nonneg=True)
    objective = cp.Maximize((np.sqrt(p) - np.sqrt(q)) ** 2 @ w)
    return cp.Problem(objective, [rays @ w == 1, excess @ w <= delta]).solve(cp.HIGHS)


def jobs(rng):
    cases = rng.uniform([2, 0, 0.1], [8, 0.2, 0.9], (200, 3)).round(6).tolist()
    name, peer, theirs = (
        "H² under (ε,δ)-LDP",
        "cvxpy on the column shapes",
        in_turn(by_cvxpy, cases),
    )
    yield Job(f"{name}, one worst case", peer, in_turn(certified, cases), theirs)
    yield Job(f"{name}, one worst case, afresh", peer, in_turn(afresh(certified), cases), theirs)
