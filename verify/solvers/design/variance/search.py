"""Too many rays to list: rounds of local search, with cheap multiplicative updates between."""

import numpy as np

from verify.model.matrices.entries import Floats
from verify.solvers.design.budget import Budget
from verify.solvers.design.variance.flips import climbed, on_sets
from verify.solvers.design.variance.pool import Pool, VarianceProblem
from verify.solvers.design.variance.weights import Weighted

_PER_INPUT, _MOST_RAYS = 16, 1200  # in the pool
_UPDATES = 12  # in a round
_PATIENCE, _STALLED = 6, 2e-4  # the rounds in which the objective must fall by that much
_MOST_SOLVED = 400  # rays, up to which a round finds the best weights


def searched(problem: VarianceProblem, budget: Budget) -> Pool:
    rng, most = np.random.default_rng(budget.seed), min(_PER_INPUT * len(problem.p), _MOST_RAYS)
    best = pool = problem.solve(problem.response)
    moments = [np.inf] * _PATIENCE
    while budget.left and best.solved.moment < moments[-_PATIENCE] * (1 - _STALLED):
        moments.append(best.solved.moment)
        pool = _joined(problem, pool, _gaining(problem, pool, most // 4, rng), most)
        best = pool if pool.solved.moment < best.solved.moment else best
    return best


def _joined(problem: VarianceProblem, pool: Pool, new: Floats, most: int) -> Pool:
    """Randomized response, the heaviest rays in use and the new ones, with their weights."""
    k, weights = len(problem.p), pool.solved.weights
    heaviest = k + np.argsort(-weights[k:])[: most - new.shape[1]]
    kept = np.append(np.arange(k), heaviest[pool.solved.is_used[heaviest]])
    rays = np.hstack([pool.rays[:, kept], new])
    if rays.shape[1] <= _MOST_SOLVED:
        return problem.solve(rays)
    weights = np.append(weights[kept], np.full(new.shape[1], 0.5 / len(weights)))
    return Pool(rays, _updated(rays, problem.queries, weights))


def _gaining(problem: VarianceProblem, pool: Pool, count: int, rng: np.random.Generator) -> Floats:
    """Rays that are not in the pool, climbed to from random sets of all sizes."""
    starts = rng.random((count, len(problem.p))) < rng.random((count, 1)) ** 2
    sets = climbed(problem.cone, problem.p, pool.solved.u, pool.solved.duals, 1.0 * starts)
    rays = problem.of_mass_one(on_sets(problem.cone, sets))
    known = {ray.tobytes() for ray in pool.rays.T.astype(np.float32)}
    places = {ray.tobytes(): i for i, ray in enumerate(rays.T.astype(np.float32))}
    return rays[:, [i for key, i in places.items() if key not in known]]


def _updated(rays: Floats, queries: Floats, weights: Floats) -> Weighted:
    """Each weight grows with its ray's term over its price, the terms' linear regression."""
    for _ in range(_UPDATES):
        weights, inverse = _balanced(rays, weights, 2)
        terms = ((queries @ inverse @ rays) ** 2).sum(axis=0)
        prices = inverse @ (rays @ (weights * terms))
        weights = weights * np.clip(terms / abs(prices @ rays), 0.25, 4) ** 0.75
    weights, inverse = _balanced(rays, np.maximum(weights, 1e-12), 8)
    u, is_stochastic = inverse @ queries.T, abs(rays @ weights - 1).max() < 1e-9
    moment = np.trace(queries @ u) if is_stochastic else np.inf
    return Weighted(weights, moment, u, prices, weights > 1e-9)


def _balanced(rays: Floats, weights: Floats, steps: int) -> tuple[Floats, Floats]:
    """Nearby weights whose rows sum to 1, by Newton's method, and the inverse information."""
    for _ in range(steps):
        inverse = np.linalg.inv((rays * weights) @ rays.T)
        weights = weights * np.exp(np.clip(inverse @ (1 - rays @ weights) @ rays, -1, 1))
    return weights, inverse
