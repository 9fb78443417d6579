"""The loss of many unlike factors, enclosed on the multiples of a step h.

From above, each atom is split between its two neighbours on the lattice so that the mean of e^-L
stays the same. (1 - e^(eps - L))_+ is convex in e^-L, so that can only raise it (Doroshenko et
al., Connect the Dots, arXiv 2207.04380; not opened). From below, outputs are grouped by the sum
of their rounded losses, which is a post-processing, and P and Q of each group are followed. Both
errors are of second order in h. All terms are nonnegative, so rounding is relative.
"""

import math
from collections.abc import Sequence

import numpy as np

from verify.checker.audits.losses import Atoms, summed
from verify.model.matrices.entries import ULP, Floats, Indices

_NEGLIGIBLE = 1e-40  # a cell with less mass may be dropped
_DROPPED = 1e-25  # more than all such cells together
_FLOOR = 1e-200  # added to Q, for what underflows
_TAIL = -math.log(_NEGLIGIBLE)


def convolved(factors: Sequence[Atoms], points: int, side: int) -> Atoms:
    """Like `summed`, with about that many atoms."""
    rounded = [summed([factor], side) for factor in factors]
    finite = [Atoms(x.loss[x.loss < np.inf], x.mass[x.loss < np.inf]) for x in rounded]
    if not all(len(x.loss) for x in finite):
        return Atoms(np.array([np.inf]), np.ones(1))
    error = (2 * sum(len(x.loss) for x in factors) + 16 * len(factors)) * 2 * ULP
    step = _step(finite, points)
    loss, mass = _from_above(finite, step) if side > 0 else _from_below(finite, step, error)
    unmatched = 0.0
    for factor in factors:
        unmatched += (1 - unmatched) * factor.mass[factor.loss == np.inf].sum()
    mass = np.append(mass, unmatched + _DROPPED * (side > 0))
    return Atoms(np.append(loss, np.inf), mass * (1 + side * error))


def _step(factors: Sequence[Atoms], points: int) -> float:
    """Bernstein's inequality says how far the cells that matter spread.

    Any step is sound if its multiples are exact floats. So it has few digits, and is not tiny
    beside the losses.
    """
    ranges = [float(np.ptp(x.loss)) for x in factors]
    variance = sum(x.mass @ (x.loss - x.mass @ x.loss) ** 2 for x in factors)
    width = min(sum(ranges), 2 * math.sqrt(2 * _TAIL * variance) + 4 / 3 * _TAIL * max(ranges))
    size = sum(np.abs(x.loss).max() for x in factors)
    mantissa, exponent = math.frexp(max(width / points, 1e-12 * size, 1e-20))
    return math.ldexp(math.ceil(16 * mantissa) / 16, exponent)


def _from_above(factors: Sequence[Atoms], step: float) -> Atoms:
    kernels = []
    for loss, mass in factors:
        cells = np.floor(loss / step)
        up = np.clip(np.expm1(cells * step - loss) / np.expm1(-step) * (1 + 16 * ULP), 0, 1)
        kernels.append(_gathered(np.r_[cells, cells + 1], [np.r_[mass * (1 - up), mass * up]]))
    cells, (mass,) = _convolution(kernels)
    return Atoms(cells * step, mass)


def _from_below(factors: Sequence[Atoms], step: float, error: float) -> Atoms:
    """The second row is Q times e^(cell h), which stays near P however large the loss is."""
    kernels = []
    for loss, mass in factors:
        cells = np.round(loss / step)
        kernels.append(_gathered(cells, [mass, mass * np.exp(cells * step - loss) + _FLOOR]))
    cells, (p, q) = _convolution(kernels)
    with np.errstate(divide="ignore"):
        shift = np.log(p / q)
    doubt = 3 * error + 8 * ULP * (np.abs(cells * step) + np.abs(shift) + len(factors) * step)
    return Atoms(cells * step + shift - doubt, p)


def _gathered(cells: Floats, rows: Sequence[Floats]) -> tuple[Indices, Floats]:
    found, inverse = np.unique(cells.astype(np.intp), return_inverse=True)
    masses = np.array([np.bincount(inverse, row) for row in rows], float)
    kept = masses[0] >= min(_NEGLIGIBLE, masses[0].max())
    return found[kept], masses[:, kept]


def _convolution(kernels: Sequence[tuple[Indices, Floats]]) -> tuple[Indices, Floats]:
    start, state = 0, np.ones((len(kernels[0][1]), 1))
    for cells, masses in kernels:
        following = np.zeros((len(state), state.shape[1] + cells[-1] - cells[0]))
        following[1:] = _FLOOR
        for offset, mass in zip((cells - cells[0]).tolist(), masses.T, strict=True):
            following[:, offset : offset + state.shape[1]] += state * mass[:, None]
        kept = following[0] >= _NEGLIGIBLE
        first, last = int(kept.argmax()), len(kept) - int(kept[::-1].argmax())
        start, state = start + cells[0] + first, following[:, first:last]
    return start + np.arange(state.shape[1]), state
