"""Multipliers for the semidefinite relaxation, by Newton's method on a barrier.

The prices and the products' multipliers give a quadratic form A in (s, m), linearly. Let B be its
least value over m. The best U with U U^T <= B has tr(W U) = tr sqrt(W B W^T), so what is left is
to maximise 2 tr sqrt(W B W^T) - sum of prices, which is concave, where A is positive definite.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from flint import fmpq

from verify.arithmetic.binary import exactly
from verify.model.matrices.entries import Floats
from verify.privacy.cones.cone import Cone
from verify.reductions.design.copositive import covers, products
from verify.reductions.program import Multipliers
from verify.solvers.design.budget import Budget
from verify.solvers.design.tangents import as_prices
from verify.solvers.floats import floats

_MARGINS = (1e-8, 1e-6, 1e-4, 1e-2)  # by which U shrinks, to leave the checker a definite form
_SHRINK, _CLOSE = 0.2, 1e-5  # how fast the barrier falls, and to what part of the bound
_MOST_STEPS = 30  # for each barrier


@dataclass(frozen=True)
class _Problem:
    """A = sum of y_i sym(left_i right_i^T). The prices come first, and the other y are positive."""

    queries: Floats
    left: Floats
    right: Floats

    @property
    def inputs(self) -> int:
        return self.queries.shape[1]

    def form(self, y: Floats) -> Floats:
        half = (self.left.T * y) @ self.right / 2
        return half + half.T

    def spectrum(self, form: Floats) -> tuple[Floats, Floats, Floats]:
        """The map from s to the best (s, m), and the eigenpairs of sqrt(W B W^T)."""
        lift = np.vstack([np.eye(self.inputs), -form[-1, :-1] / form[-1, -1]])
        root = self.queries @ np.linalg.cholesky(lift.T @ form @ lift)
        return lift, *np.linalg.svd(root, full_matrices=False)[:2]

    def value(self, y: Floats, barrier: float) -> float:
        try:
            logs = 2 * np.log(np.linalg.cholesky(form := self.form(y)).diagonal()).sum()
            bound = 2 * self.spectrum(form)[2].sum() - y[: self.inputs].sum()
        except np.linalg.LinAlgError:
            return -np.inf
        total = bound + barrier * (logs + np.log(y[self.inputs :]).sum())
        return float(np.nan_to_num(total, nan=-np.inf))

    def newton(self, y: Floats, barrier: float) -> tuple[Floats, float]:
        """The step, and the rise that it promises."""
        form, k = self.form(y), self.inputs
        slope, curvature = self._bound_derivatives(form)
        left, right = (np.linalg.solve(np.linalg.cholesky(form), x.T) for x in self.sides)
        mixed = left.T @ right
        slope += barrier * mixed.diagonal() + np.append(-np.ones(k), barrier / y[k:])
        curvature += barrier / 2 * (mixed * mixed.T + (left.T @ left) * (right.T @ right))
        curvature += np.diag(np.append(np.zeros(k), barrier / y[k:] ** 2))
        scale = 1 / np.sqrt(curvature.diagonal())
        step = scale * np.linalg.solve(curvature * np.outer(scale, scale), slope * scale)
        return step, float(step @ slope)

    @property
    def sides(self) -> tuple[Floats, Floats]:
        return self.left, self.right

    def _bound_derivatives(self, form: Floats) -> tuple[Floats, Floats]:
        """The gradient of 2 tr sqrt(W B W^T), and minus its Hessian."""
        lift, vectors, roots = self.spectrum(form)
        turn = lift @ self.queries.T @ vectors / np.sqrt(roots)
        left, right = self.left @ turn, self.right @ turn
        a, b = np.triu_indices(len(roots))
        changes = left[:, a] * right[:, b] + left[:, b] * right[:, a]
        changes *= np.sqrt((1 + (a != b)) / (roots[a] + roots[b])) / 2
        tilts = (left * self.right[:, -1:] + right * self.left[:, -1:]) / 2
        return (left * right).sum(axis=1), changes @ changes.T + 2 * tilts @ tilts.T / form[-1, -1]


def relaxed(
    prior: Sequence[fmpq], queries: Floats, cone: Cone, ceiling: float, budget: Budget
) -> tuple[Floats, Multipliers]:
    """U for independent queries, and the other multipliers. They hold wherever this stops.

    `ceiling` is some mechanism's tr(W J^-1 W^T), which sets the first barrier.
    """
    (names, *sides), p, k = zip(*products(prior, cone), strict=True), floats(prior), len(prior)
    left = np.vstack([np.eye(k, k + 1), -floats(sides[0])])
    problem = _Problem(queries, left, np.vstack([[np.append(p, 0)] * k, floats(sides[1])]))
    gap, offset = ceiling, p @ (queries**2).sum(axis=0)
    if (y := _start(problem, p)) is None:
        return 0 * queries.T, {}
    while budget.left and gap > _CLOSE * max(problem.value(y, 0) - offset, _CLOSE * offset):
        y, gap = _centred(problem, y, gap / len(y), budget), gap * _SHRINK
    lift, vectors, roots = problem.spectrum(form := problem.form(y))
    u = lift.T @ form @ lift @ queries.T @ (vectors / roots) @ vectors.T
    prices, named = list(map(exactly, y[:k])), dict(zip(names, map(exactly, y[k:]), strict=True))
    for shrunk in (u * (1 - margin) for margin in _MARGINS):
        if covers(prior, [list(map(exactly, row)) for row in shrunk], cone, prices, named):
            break
    return shrunk, {**as_prices(y[:k]), **named}


def _start(problem: _Problem, p: Floats) -> Floats | None:
    """A definite form, mostly from prices like the prior and each entry's limits, best scaled."""
    k, kinds = len(p), len(problem.left) // len(p) - 1
    for faint, price, least in product((1e-3, 1e-6, 1e-9), *[4.0 ** np.arange(12)] * 2):
        multipliers = np.outer(p + faint / k, [1, faint / k, least, faint][:kinds])
        y = np.append(price * p, multipliers)
        if np.isfinite(problem.value(y, 1.0)):
            return y * (problem.spectrum(problem.form(y))[2].sum() / price) ** 2
    return None


def _centred(problem: _Problem, y: Floats, barrier: float, budget: Budget) -> Floats:
    for _ in range(_MOST_STEPS):
        if not budget.left:
            break
        (step, promised), value = problem.newton(y, barrier), problem.value(y, barrier)
        lengths = (
            t
            for t in 0.5 ** np.arange(30)
            if problem.value(y + t * step, barrier) > value + t * promised / 4
        )
        y = y + (length := next(lengths, 0)) * step
        if promised < barrier or not length:
            break
    return y
