"""Multipliers and a mechanism for a variance under one class."""

import numpy as np
from threadpoolctl import threadpool_limits

from verify.arithmetic.binary import exactly
from verify.model.matrices.entries import Floats
from verify.model.variance import least_variance
from verify.privacy.cones.pairwise import PairwiseDp
from verify.reductions.design.objectives import Variance
from verify.reductions.design.prices import cone_of
from verify.reductions.design.task import Task
from verify.reductions.design.variance import lists_rays, unbiased_name
from verify.solvers.design.budget import Budget, Found
from verify.solvers.design.repair import on_grid, repaired
from verify.solvers.design.staircases import as_multipliers, float_rays
from verify.solvers.design.tangents import as_prices
from verify.solvers.design.variance.polishing import polished
from verify.solvers.design.variance.pool import Pool, VarianceProblem, among_listed
from verify.solvers.design.variance.relaxation import relaxed
from verify.solvers.design.variance.search import searched
from verify.solvers.floats import floats

_SINGULAR = 1e-6
# Of randomized response, where rounding a singular matrix would spoil its estimates.
_TRACES = (0, 1e-12, 1e-9, 1e-6, 1e-3)


def least_variance_design(variance: Variance, task: Task, budget: Budget) -> Found:
    """On one thread: on a busy machine, BLAS's threads spend the budget waiting for each other."""
    with threadpool_limits(1, "blas"):
        return _design(variance, task, budget)


def _design(variance: Variance, task: Task, budget: Budget) -> Found:
    if len(set(map(tuple, variance.answers))) == 1 or cone_of(task.classes[0]).b == 1:
        return Found({}, [])
    privacy, (mix, queries) = task.classes[0], _independent(floats(variance.answers).T)
    cone, p = cone_of(privacy), floats(variance.p)
    if isinstance(privacy, PairwiseDp) and lists_rays(privacy):
        rays, excesses = float_rays(privacy)
        rays = np.vstack([rays, excesses / float(privacy.delta)])
        pool = among_listed(VarianceProblem(p, queries, cone, len(excesses)), rays, budget)
        duals = pool.solved.duals / np.append(
            np.ones(len(p)), floats([privacy.delta] * len(excesses))
        )
        u, multipliers = pool.solved.u, as_multipliers(privacy, duals)
    elif lists_rays(cone):
        rays = floats([ray.entries for ray in cone.rays()]).T
        pool = among_listed(VarianceProblem(p, queries, cone), rays, budget)
        u, multipliers = pool.solved.u, as_prices(pool.solved.duals)
    else:
        problem = VarianceProblem(p, queries, cone)
        ceiling = problem.solve(problem.response).solved.moment
        u, multipliers = relaxed(variance.p, queries, cone, ceiling, budget.part(0.6))
        pool = searched(problem, budget)
    named = {unbiased_name(*at): exactly(y) for at, y in np.ndenumerate(u @ mix.T) if y}
    return Found({**multipliers, **named}, [_mechanism(pool, queries, variance, task)])


def _independent(queries: Floats) -> tuple[Floats, Floats]:
    """W as orthonormal columns times independent rows, which have the same variance."""
    mix, sizes, rows = np.linalg.svd(queries, full_matrices=False)
    kept = sizes > 1e-13 * sizes[0]
    return mix[:, kept], sizes[kept, None] * rows[kept]


def _mechanism(pool: Pool, queries: Floats, variance: Variance, task: Task) -> Floats:
    k, solved = task.inputs, pool.solved
    used = solved.is_used & (pool.rays[:k] * solved.weights).any(axis=0)
    weights = _fewest(pool.rays[:, used], solved.weights[used], k)
    rays = pool.rays[:, used][:, weights > 0]
    columns = rays * weights[weights > 0]
    if np.linalg.matrix_rank(columns[:k], _SINGULAR) == k:
        return columns[:k]
    matrix = columns[:k] * polished(columns, rays[:k].T @ solved.u, queries)
    response = pool.rays[:k, :k] / pool.rays[:k, :k].max(axis=0)
    offset, tried = floats(variance.p) @ (queries**2).sum(axis=0), []
    for trace in _TRACES:
        mixed = np.hstack([matrix, trace * response]) if trace else matrix
        rows = repaired(on_grid(mixed), task.classes)
        reached = least_variance(variance.p, rows, list(zip(*variance.answers, strict=True)))
        if float(reached) + offset <= solved.moment * (1 + 100 * max(trace, _TRACES[1])):
            return mixed
        tried.append((float(reached), mixed))
    return min(tried, key=lambda both: both[0])[1]


def _fewest(rays: Floats, weights: Floats, inputs: int) -> Floats:
    """Weights with the same information and budgets, on few enough rays to be independent."""
    first, second = np.triu_indices(inputs)
    if len(weights) <= len(first):
        return weights
    moments = np.vstack([rays[first] * rays[second], rays[inputs:]]) * weights
    free, factors = np.linalg.qr(moments.T, mode="complete")[0][:, len(moments) :], 1 + 0 * weights
    for i in range(free.shape[1]):
        move = free[:, i] / abs(free[:, i]).max()
        r = np.argmax(np.where(factors > 0, abs(move) / factors, 0))
        factors = np.maximum(factors - move * (factors[r] / move[r]), 0)
        free -= np.outer(move, free[r] / move[r])
        factors[r] = free[r] = 0
    return weights * factors
