"""An objective in floating point: its value on a matrix, and its tangents at the columns."""

import numpy as np
from flint import fmpq

from verify.arithmetic import below
from verify.arithmetic.binary import exactly
from verify.model.divergences import Term
from verify.model.matrices.entries import Floats
from verify.reductions.design.objectives import Divergence, Loss, Objective, Separable, Variance
from verify.reductions.program import Multipliers
from verify.reductions.rays import row_name
from verify.solvers.estimates import float_variance
from verify.solvers.floats import floats

_EDGE = fmpq(1, 10**14)  # a tangent may be vertical at the very end
_TINY = 1e-14


def as_prices(prices: Floats) -> Multipliers:
    return {row_name(x): exactly(price) for x, price in enumerate(prices)}


def weighted_costs(loss: Loss) -> Floats:
    """Each row times its input's mass, if there is a prior."""
    return floats(loss.costs) * (floats(loss.p)[:, None] if loss.p else 1)


def value(objective: Objective, matrix: Floats) -> float:
    if isinstance(objective, Variance):
        return -float_variance(floats(objective.p), matrix, floats(objective.answers))
    if not isinstance(objective, Loss):
        return float(column_terms(objective, matrix).sum())
    losses = (matrix * floats(objective.costs)).sum(axis=1)
    return -float(losses @ floats(objective.p) if objective.p else losses.max())


def column_terms(objective: Separable, matrix: Floats) -> Floats:
    masses = floats(objective.p) @ matrix
    if isinstance(objective, Divergence):
        others = floats(objective.q) @ matrix
        return floats(list(map(objective.term, masses.tolist(), others.tolist())))
    lifts = np.divide(matrix, masses, out=np.ones_like(matrix), where=matrix * masses > 0)
    return floats(objective.p) @ (matrix * np.log(lifts))


def tangents(objective: Separable, matrix: Floats) -> Floats:
    """For each column, rewards g with g . s at most the term of s, and equal at that column."""
    p = floats(objective.p)
    masses = np.maximum(p @ matrix, 1e-300)
    if not isinstance(objective, Divergence):
        return p[:, None] * np.log(np.maximum(matrix / masses, _TINY))
    q = floats(objective.q)
    slopes = [tangent(objective.term, exactly(t)) for t in masses / (masses + q @ matrix)]
    return np.column_stack([p, q]) @ floats(slopes).T


def tangent(term: Term, t: fmpq) -> tuple[fmpq, fmpq]:
    """The gradient of the term at (t, 1 - t), very nearly."""
    t = min(max(t, _EDGE), 1 - _EDGE)
    step = fmpq(1, 2**120)
    left, right = (below(term(x, 1 - x)) for x in (t - step, t + step))
    slope = (right - left) / (2 * step)
    at_zero = (left + right) / 2 - slope * t
    return at_zero + slope, at_zero
