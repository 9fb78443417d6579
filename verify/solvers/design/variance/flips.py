"""Rays that gain at given prices, by moving one input at a time into or out of the high set."""

import numpy as np

from verify.model.matrices.entries import Floats
from verify.privacy.cones.cone import Cone
from verify.solvers.floats import floats


def on_sets(cone: Cone, sets: Floats) -> Floats:
    """The ray over each set, as a column. A set is a row of 0s and 1s."""
    lows = _lows(cone, sets @ floats(cone.weights))
    return lows + (1 - lows) * sets.T


def _lows(cone: Cone, weights: Floats) -> Floats:
    return np.where(weights < float(cone.b), (float(cone.b) - weights) / (1 - weights), 0)


def climbed(cone: Cone, p: Floats, u: Floats, prices: Floats, sets: Floats) -> Floats:
    """From each set, a local maximum of |u^T z|^2 - prices . z, where z is its ray of mass 1."""
    form = u @ u.T - (np.outer(prices, p) + np.outer(p, prices)) / 2
    linear = np.column_stack([floats(cone.weights), p, form.sum(axis=1)])
    sets, moving = sets.copy(), np.arange(len(sets))
    for _ in range(len(p)):
        best = _gains(cone, form, linear, sets[moving]).argmax(axis=1)
        moving, best = moving[best < len(p)], best[best < len(p)]
        sets[moving, best] = 1 - sets[moving, best]
    return sets


def _gains(cone: Cone, form: Floats, linear: Floats, sets: Floats) -> Floats:
    """The gain of each set after each flip, and last with no flip."""
    signs, pulls = np.pad(1 - 2 * sets, ((0, 0), (0, 1))), sets @ form
    changes = np.pad(2 * pulls + signs[:, :-1] * form.diagonal(), ((0, 0), (0, 1)))
    square = (pulls * sets).sum(axis=1, keepdims=True) + signs * changes
    weight, mass, cross = ((sets @ v)[:, None] + signs * np.append(v, 0) for v in linear.T)
    low = _lows(cone, weight)
    value = low**2 * form.sum() + 2 * low * (1 - low) * cross + (1 - low) ** 2 * square
    return np.nan_to_num(value / (low + (1 - low) * mass) ** 2, nan=-np.inf, posinf=-np.inf)
