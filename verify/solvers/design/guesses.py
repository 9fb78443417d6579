"""A linear reward under one cone, in a program with one row for each entry.

Column y is m + w with 0 <= w <= u. Its condition b (m + u) <= m + weights . w holds b in a single
row, which keeps the program sound for HiGHS at large eps. Guesses join only when they would gain.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from verify.arithmetic.binary import exactly
from verify.model.matrices.entries import Floats
from verify.privacy.cones.cone import Cone
from verify.reductions.design.objectives import Loss
from verify.reductions.design.task import loss_name
from verify.solvers.design.budget import Budget, Found
from verify.solvers.design.tangents import as_prices, weighted_costs
from verify.solvers.floats import floats
from verify.solvers.highs import Model, Sparse

_NEGLIGIBLE = 1e-13


class Response(NamedTuple):
    matrix: Floats
    prices: Floats
    prior: Floats  # the least favourable, when the worst input counts


def in_floats(cone: Cone) -> Cone:
    return replace(cone, b=float(cone.b), weights=list(map(float, cone.weights)))


class Guesses:
    """Maximises the total reward, or if `worst` the least row's, when no reward is positive."""

    def __init__(self, cone: Cone, scale: float, worst: bool = False) -> None:
        self.scale, self.worst, self.inputs, self.count = scale or 1.0, worst, cone.inputs, 0
        self.condition = floats([*(-w for w in cone.weights), cone.b - 1, cone.b])
        self.condition /= np.abs(self.condition).max()
        self.model = Model(growing=True)
        self.model.add_rows(np.ones(self.inputs), True)
        if worst:
            self.model.add_rows(np.zeros(self.inputs), False)
            self.model.add_columns([-1.0], Sparse.of(np.repeat([[0.0, -1.0]], self.inputs, axis=1)))

    def add(self, rewards: Floats) -> None:
        k, first = self.inputs, self.model.width
        rewards, every = rewards / self.scale, np.arange(k)
        positions = np.column_stack([every, k + every] if self.worst else [every])
        values = np.column_stack([np.ones(k), -rewards] if self.worst else [np.ones(k)])
        starts = np.append(np.arange(k + 1) * positions.shape[1], 2 * positions.size)
        gains = np.zeros(k + 2) if self.worst else np.append(rewards, [rewards.sum(), 0])
        entries = Sparse(starts, np.tile(positions.ravel(), 2), np.tile(values.ravel(), 2))
        self.model.add_columns(gains, entries)
        used = np.flatnonzero(self.condition)
        below_top = np.column_stack([every, np.full(k, k + 1)]).ravel()
        values = np.append(np.tile([1.0, -1.0], k), self.condition[used])
        rows = Sparse(2 * np.arange(k + 1), first + np.append(below_top, used), values)
        self.model.add_rows(np.zeros(k + 1), False, rows)
        self.count += 1

    def solve(self, budget: Budget) -> Response | None:
        if (solved := self.model.solve(budget.left)) is None:
            return None
        k, parts = self.inputs, solved.values[int(self.worst) :].reshape(self.count, -1).T
        prior = np.maximum(solved.duals[k : 2 * k], 0) if self.worst else np.ones(k)
        return Response(np.maximum(parts[:k] + parts[k], 0), solved.duals[:k] * self.scale, prior)


def best_response(rewards: Floats, cone: Cone, worst: bool, budget: Budget) -> Response | None:
    shift = rewards.max() if worst else rewards.max(axis=1)
    rewards = rewards - np.reshape(shift, (-1, 1))
    guesses, oracle = Guesses(cone, -rewards.min(), worst), in_floats(cone)
    used: list[int] = []
    new, best = _first_guesses(rewards), None
    while new and (best is None or budget.left):
        for y in new:
            guesses.add(rewards[:, y])
        if (response := guesses.solve(budget)) is None:
            break
        used, best = used + new, response
        gains = response.prior[:, None] * rewards - response.prices[:, None]
        new = _gaining(gains / guesses.scale, oracle, used)
    if best is None:
        return None
    matrix = np.zeros_like(rewards)
    matrix[:, used] = best.matrix
    return Response(matrix, best.prices + best.prior * shift, best.prior)


def _first_guesses(rewards: Floats) -> list[int]:
    return np.argsort(-rewards.sum(axis=0))[:4].tolist()


def _gaining(gains: Floats, cone: Cone, used: list[int]) -> list[int]:
    unused = sorted(set(range(gains.shape[1])) - set(used))
    columns = zip(unused, gains[:, unused].T.tolist(), strict=True)
    ranked = sorted(((cone.heaviest(column).dot(column), y) for y, column in columns), reverse=True)
    return [y for gain, y in ranked[: max(4, len(used))] if gain > _NEGLIGIBLE]


def least_loss(loss: Loss, cone: Cone, budget: Budget) -> Found:
    rewards = -weighted_costs(loss)
    if (best := best_response(rewards, cone, not loss.p, budget)) is None:
        return Found({}, [])
    prior = {} if loss.p else {loss_name(x): exactly(mass) for x, mass in enumerate(best.prior)}
    return Found({**as_prices(best.prices), **prior}, [best.matrix])
