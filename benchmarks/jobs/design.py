"""Certified designs, beside the full programs in HiGHS and cvxpy, and beside libqif."""

from functools import partial
from itertools import permutations, product

import cvxpy as cp
import numpy as np
import qif
from scipy.optimize import linprog
from scipy.special import rel_entr

import verify
from benchmarks.harness import Job

KL, MI, VARIANCE = "KL(KP, KQ)", "MI(P, K)", "variance(P, K)"


def certified(objective, eps, delta=0, gap=1e-9, **data):
    found = verify.design(objective, [f"ldp({eps}, {delta})"], **data)
    if found.gap > gap:
        raise SystemExit(f"{objective}: the gap is {found.gap}, and the job asks for {gap}")
    return float(found.value)


def terms(columns, P, Q=None):
    if Q is None:
        return P @ rel_entr(columns, P @ columns)
    return rel_entr(P @ columns, Q @ columns)


def staircase(eps, P, Q=None):
    """Kairouz, Oh and Viswanath's program, with a column for every set of inputs."""
    sets = np.arange(2 ** len(P)) >> np.arange(len(P))[:, None] & 1
    columns = np.where(sets, 1, np.exp(-eps))
    # The quickest settings found. The defaults take three times as long, or far more.
    tuned = {"method": "highs-ipm" if Q is None else "highs-ds", "options": {"presolve": False}}
    return -linprog(-terms(columns, P, Q), A_eq=columns, b_eq=np.ones(len(P)), **tuned).fun


def all_powers(eps, delta, P, Q):
    """Its counterpart with delta: a column for every vector of zeros and powers of e^-eps."""
    k = len(P)
    columns = np.array(list(product([0, *np.exp(-eps * np.arange(k))], repeat=k))).T
    columns = columns[:, columns.max(axis=0) == 1]
    pairs = permutations(columns, 2)
    excesses = [np.maximum(mine - np.exp(eps) * theirs, 0) for mine, theirs in pairs]
    limits = [delta] * len(excesses)
    return -linprog(-terms(columns, P, Q), excesses, limits, columns, np.ones(k)).fun


def convex_program(eps, P):
    """The least variance, with a weight for every set of inputs."""
    k = len(P)
    columns = np.where(np.arange(1, 2**k) >> np.arange(k)[:, None] & 1, 1, np.exp(-eps))
    squares = (columns[:, None] * columns / (P @ columns)).reshape(k * k, -1)
    w = cp.Variable(columns.shape[1], nonneg=True)
    moment = cp.matrix_frac(np.eye(k), cp.reshape(squares @ w, (k, k), order="C"))
    return cp.Problem(cp.Minimize(moment), [columns @ w == 1]).solve(cp.CLARABEL) - 1


def libqif(eps, P, L):
    best = qif.mechanism.d_privacy.min_loss_given_d(
        P, L.shape[1], lambda x, z: eps * (x != z), lambda x, y: L[x, y]
    )
    return P @ (best * L).sum(axis=1)


def jobs(rng):
    def drawn(k, names):
        return dict(zip(names, rng.dirichlet(np.ones(k), size=len(names)), strict=True))

    def nearly(ours, theirs):
        return abs(ours - theirs) < 1e-4 * ours

    def both_positive(ours, theirs):
        """The two sides solve different sizes. Ours has checked its own gap."""
        return ours > 0 and theirs > 0

    for objective, names, small, large, gap in [
        (KL, "PQ", 16, 500, 1e-9),
        (MI, "P", 18, 100, 1e-6),
    ]:
        eps, data = round(rng.uniform(1, 4), 2), drawn(small, names)
        peer = partial(staircase, eps, **data)
        ours = partial(certified, objective, eps, **data)
        yield Job(f"Design for {objective}, {small} inputs", "staircase LP", ours, peer)
        ours = partial(certified, objective, eps, gap=gap, **drawn(large, names))
        name = f"Design for {objective}, {large} inputs, to a gap of {gap:g}"
        yield Job(name, f"staircase LP, {small} inputs", ours, peer, both_positive)
    distances = np.abs(np.subtract.outer(np.arange(64.0), range(64)))
    for name, costs in [("absolute error", distances), ("random costs", rng.random((64, 64)))]:
        eps, data = round(rng.uniform(1, 4), 2), drawn(64, "P") | {"L": costs}
        ours, peer = partial(certified, "loss(P, K, L)", eps, **data), partial(libqif, eps, **data)
        yield Job(f"Design for {name}, 64 inputs", "libqif", ours, peer)
    data = {"eps": 1, "delta": 0.05, **drawn(6, "PQ")}
    ours, peer = partial(certified, KL, **data), partial(all_powers, **data)
    yield Job(f"Design for {KL} with δ, 6 inputs", "LP over all powers", ours, peer)
    data = {"eps": round(rng.uniform(0.5, 2), 2), **drawn(12, "P")}
    ours, peer = partial(certified, VARIANCE, **data), partial(convex_program, **data)
    yield Job(f"Design for {VARIANCE}, 12 inputs", "cvxpy's matrix_frac", ours, peer, nearly)
    ours = partial(certified, VARIANCE, data["eps"], gap=0.02, **drawn(64, "P"))
    name = f"Design for {VARIANCE}, 64 inputs, to a gap of 0.02"
    yield Job(name, "cvxpy's matrix_frac, 12 inputs", ours, peer, both_positive)
