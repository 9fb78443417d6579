"""Distributions of the privacy loss L = log(p / q) under p, in floats, from both sides.

E_gamma is the mean of (1 - e^(eps - L))_+ for eps = log(gamma), and that rises with each loss and
each mass. So losses and masses that were rounded down bound it from below, and likewise from
above. Independent coordinates add their losses and multiply their masses. NumPy's exp, expm1 and
log are taken to be within 4 units in the last place.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from flint import arb

from verify.arithmetic.precision import working_precision
from verify.checker.audits.letters import Letters
from verify.model.factors import types
from verify.model.matrices.entries import ULP, Floats, Indices

UNDERFLOW = 1e-290  # more than all that is lost or gained below the least float


class Atoms(NamedTuple):
    """Along the last axis. A loss may be infinite."""

    loss: Floats
    mass: Floats


@dataclass(frozen=True, eq=False)
class Losses:
    """Several distributions end to end. Their masses have room for the rounding in `excess`."""

    loss: Floats
    mass: Floats
    starts: Indices

    def excess(self, eps: float) -> Floats:
        return np.add.reduceat(self.mass * -np.expm1(np.minimum(eps - self.loss, 0)), self.starts)

    def mixture(self, positions: Sequence[int], weights: Floats) -> "Losses":
        ends = [self.starts[i + 1] if i + 1 < len(self.starts) else None for i in positions]
        spans = [slice(self.starts[i], end) for i, end in zip(positions, ends, strict=True)]
        mass = np.concatenate([self.mass[s] * w for s, w in zip(spans, weights, strict=True)])
        return Losses(np.concatenate([self.loss[s] for s in spans]), mass, np.zeros(1, np.intp))


def end_to_end(parts: Sequence[Atoms], side: int) -> Losses:
    """`side` is -1 for lower bounds and 1 for upper ones."""
    sizes = np.concatenate([np.full(x.loss.shape[:-1], x.loss.shape[-1]).ravel() for x in parts])
    loss, mass = (np.concatenate([part[k].ravel() for part in parts]) for k in (0, 1))
    return Losses(loss, mass * (1 + side * (sizes.max() + 16) * ULP), np.cumsum(sizes) - sizes)


def atoms_of(letters: Letters, n: int) -> Atoms:
    """Of n copies. Each float is within ULP of its size, and a loss within 1e-25 more."""
    with working_precision(128):
        found = list(types([(arb(p), arb(q)) for p, q in letters], n))
        losses = [np.inf if q.is_zero() else float((p / q).log()) for p, q in found]
    return Atoms(np.array(losses), np.array([float(p) for p, _ in found]))


def summed(factors: Sequence[Atoms], side: int) -> Atoms:
    """The loss of independent factors, with every atom rounded toward that side."""
    loss, mass = factors[0]
    for other in factors[1:]:
        loss = (loss[..., :, None] + other.loss[..., None, :]).reshape(*loss.shape[:-1], -1)
        mass = (mass[..., :, None] * other.mass[..., None, :]).reshape(loss.shape)
    size = sum(np.abs(x.loss).max(initial=0, where=x.loss < np.inf) for x in factors)
    error = (2 * len(factors) + 2) * ULP
    return Atoms(loss + side * (error * size + len(factors) * 1e-25), mass * (1 + side * error))
