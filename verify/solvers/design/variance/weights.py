"""The best weights for given columns, by a primal-dual interior-point method.

With each column z scaled to mass 1, its weight w is the probability of its output, and the
information is J = sum w z z^T. The method minimises tr(W J^-1 W^T), which is convex in w.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verify.model.matrices.entries import Floats

_MOST_STEPS = 120
_LOST = 1e3  # times the least error yet, at which rounding has taken over
_TO_BOUNDARY = 0.95


class Weighted(NamedTuple):
    weights: Floats
    moment: float  # tr(W J^-1 W^T)
    u: Floats  # J^-1 W^T: the estimate for a column z is u^T z
    duals: Floats
    is_used: NDArray[np.bool_]


def best_weights(columns: Floats, queries: Floats, rows: Floats, tolerance: float) -> Weighted:
    """Subject to rows @ weights = 1. The columns must span all directions."""
    ceilings, count = 1 / rows.max(axis=0), rows.shape[1]
    weights, duals = ceilings / (rows @ ceilings).max(), np.zeros(len(rows))
    slacks, centring = _derivatives(columns, queries, weights)[0] / count / weights, 0.5
    best, least = None, np.inf
    for _ in range(_MOST_STEPS):
        moment, u, gains, curvature = _derivatives(columns, queries, weights)
        residual, margins = 1 - rows @ weights, duals @ rows - gains
        gap = weights @ abs(margins) + max(-(margins * ceilings).min(), 0)
        if (error := gap / moment + abs(residual).max()) < least or best is None:
            is_used = weights * moment > slacks * ceilings**2
            best, least = Weighted(weights, moment, u, duals, is_used), error
        if not tolerance < error < _LOST * least:
            break
        is_centred = gap < 3 * weights @ slacks
        pull = (centring if is_centred else 1) * (weights @ slacks) / count / weights
        curvature[np.diag_indices(count)] += slacks / weights
        step, change = _newton(curvature, rows, pull - margins, residual)
        rise = pull - slacks - slacks / weights * step
        length = _TO_BOUNDARY / max(*(-step / weights), *(-rise / slacks), _TO_BOUNDARY)
        weights, slacks = weights + length * step, slacks + length * rise
        duals, centring = duals + length * change, max(0.1, (1 - length) ** 2)
    assert best
    return best


def _derivatives(
    columns: Floats, queries: Floats, weights: Floats
) -> tuple[float, Floats, Floats, Floats]:
    """The objective, J^-1 W^T, minus the gradient and the Hessian, from a square root of J."""
    whitening = np.linalg.inv(np.linalg.qr((columns * np.sqrt(weights)).T, mode="r"))
    white, asked = whitening.T @ columns, queries @ whitening
    estimates = asked @ white
    curvature = white.T @ white
    curvature *= 2 * estimates.T @ estimates
    return (asked**2).sum(), whitening @ asked.T, (estimates**2).sum(axis=0), curvature


def _newton(
    curvature: Floats, rows: Floats, slope: Floats, residual: Floats
) -> tuple[Floats, Floats]:
    """The changes of the weights and of the duals, from a scaled system."""
    scale = 1 / np.sqrt(curvature.diagonal())
    border, triangle = np.linalg.qr((rows * scale).T)
    system = np.block([[curvature * np.outer(scale, scale), border], [border.T, 0 * triangle]])
    solved = np.linalg.solve(
        system, np.append(slope * scale, np.linalg.solve(triangle.T, residual))
    )
    return solved[: len(slope)] * scale, np.linalg.solve(triangle, solved[len(slope) :])
