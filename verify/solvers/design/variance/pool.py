"""Column generation: the best weights on a pool of rays, whose multipliers price the other rays."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from verify.model.matrices.entries import Floats
from verify.privacy.cones.cone import Cone
from verify.solvers.design.budget import Budget
from verify.solvers.design.variance.flips import on_sets
from verify.solvers.design.variance.weights import Weighted, best_weights

_ROUGH, _FINE = 1e-6, 1e-13
_FAINT = 1e-9  # added to a ray that has no mass


class Pool(NamedTuple):
    rays: Floats
    solved: Weighted

    def gains(self, rays: Floats) -> Floats:
        """What each ray of mass 1 would gain, relative to the objective."""
        u, duals = self.solved.u, self.solved.duals
        return (((u.T @ rays[: len(u)]) ** 2).sum(axis=0) - duals @ rays) / self.solved.moment


@dataclass(frozen=True)
class VarianceProblem:
    """A ray is a column: its entries, and then the part that it takes of each budget."""

    p: Floats
    queries: Floats
    cone: Cone
    budgets: int = 0

    def of_mass_one(self, rays: Floats) -> Floats:
        rays, k = rays.copy(), len(self.p)
        rays[:k] += _FAINT * (self.p @ rays[:k] == 0)
        return rays / (self.p @ rays[:k])

    @property
    def response(self) -> Floats:
        """The rays of randomized response."""
        rays = on_sets(self.cone, np.eye(len(self.p)))
        return self.of_mass_one(np.pad(rays, ((0, self.budgets), (0, 0))))

    def solve(self, rays: Floats, tolerance: float = _FINE) -> Pool:
        """Randomized response comes first in every pool, and keeps it feasible and of full rank."""
        k = len(self.p)
        rays = np.hstack([self.response, rays, np.eye(len(rays))[:, k:]])
        first = np.unique(rays.round(13), axis=1, return_index=True)[1]
        rays = rays[:, np.sort(first)]
        return Pool(rays, best_weights(rays[:k], self.queries, rays, tolerance))


def among_listed(problem: VarianceProblem, rays: Floats, budget: Budget) -> Pool:
    """The optimum, if there is time."""
    rays = problem.of_mass_one(rays)
    chosen, before = np.zeros(rays.shape[1], dtype=bool), np.inf
    for tolerance in (_ROUGH, _FINE):
        pool = problem.solve(rays[:, chosen], tolerance)
        while budget.left:
            gains = pool.gains(rays)
            best = np.argsort(np.where(chosen, np.inf, -gains))[: 4 * len(rays)]
            if not (best := best[~chosen[best] & (gains[best] > 10 * tolerance)]).size:
                break
            if pool.solved.moment < before * (1 - _ROUGH):  # so that no pool comes back
                chosen &= gains > -gains.max() / 2
            chosen[best], before = True, pool.solved.moment
            pool = problem.solve(rays[:, chosen], tolerance)
    return pool
