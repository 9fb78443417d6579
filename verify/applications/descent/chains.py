"""The truth for a run in one dimension, with each iterate rounded to a grid.

Rounding to a grid in the domain is a post-processing of the projection, so every guarantee that
comes from contraction covers this chain too, and its laws are finite vectors. Floats search for
the worst losses, and ball arithmetic then evaluates the ones found.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from flint import arb, arb_mat, fmpq
from numpy.typing import NDArray

from verify.applications.descent.run import Run
from verify.applications.gaussian import cell_masses
from verify.applications.products import hockey_stick
from verify.arithmetic import Number, below
from verify.arithmetic.balls import ball, normal_tail

Array: TypeAlias = NDArray[np.float64]
Gradient: TypeAlias = tuple[fmpq, ...]  # a loss, by its derivative at each point, in units of L
_CENTRES = [fmpq(k, 8) for k in range(1, 8)]
_erfc = np.vectorize(math.erfc, otypes=[float])


class Attack(NamedTuple):
    """Record 1 is the linear loss of slope L in one run and -L in the other."""

    start: int
    later: tuple[int, ...]  # the loss of each later step, by its place in `Chain.losses`


@dataclass(frozen=True)
class Chain:
    run: Run
    points: int = 17
    rounds_down: bool = False  # in `kernel`; otherwise to the nearest point

    @cached_property
    def losses(self) -> list[Gradient]:
        """Linear losses, then Huber losses if all must be convex and smooth, or else peaks."""
        places = [fmpq(k, self.points - 1) for k in range(self.points)]
        linear = [(fmpq(slope, 2),) * self.points for slope in (2, -2, 0, 1, -1)]
        if self.run.smoothness is None:
            return linear + [tuple(fmpq(1 if x < b else -1) for x in places) for b in _CENTRES]
        curvature = below(self.run.smoothness * self.run.diameter / self.run.lipschitz)
        return linear + [tuple(_clipped(curvature * (x - b)) for x in places) for b in _CENTRES]

    def _scales(self, step: int) -> tuple[arb, arb]:
        """The grid's spacing and the largest move, in units of the noise."""
        block = self.run.block(step, step)
        spacing = ball(self.run.diameter) / (self.points - 1)
        sigma = block.least_sigma
        return spacing / (block.least_step * sigma), ball(self.run.lipschitz) / sigma

    def _for_each_step(self, build: Callable[[int], Any]) -> list[Any]:
        if self.run.is_constant:
            return [build(1)] * self.run.steps
        return [build(step) for step in range(1, self.run.steps + 1)]

    @cached_property
    def float_kernels(self) -> list[Array]:
        """For each step, the transition matrix of every loss."""
        slopes = np.array([[float(slope) for slope in loss] for loss in self.losses])
        offsets = np.arange(self.points - 1) + 0.5 - np.arange(self.points)[:, None]

        def kernels(step: int) -> Array:
            spacing, move = map(float, self._scales(step))
            above = _erfc((spacing * offsets + move * slopes[:, :, None]) / math.sqrt(2)) / 2
            return -np.diff(above, prepend=1.0, append=0.0)

        return self._for_each_step(kernels)

    @cached_property
    def _ball_kernels(self) -> list[dict[Gradient, arb_mat]]:
        return self._for_each_step(lambda step: {})

    def kernel(self, step: int, loss: Gradient) -> arb_mat:
        known = self._ball_kernels[step - 1]
        if loss not in known:
            spacing, move = self._scales(step)
            drift = spacing / 2 if self.rounds_down else 0
            tails = {slope: _Tails(spacing, move * slope + drift) for slope in set(loss)}
            edges = range(self.points - 1)
            rows = ([tails[slope][j - i] for j in edges] for i, slope in enumerate(loss))
            known[loss] = arb_mat([cell_masses(row) for row in rows])
        return known[loss]

    def law(self, start: int, kernels: Sequence[arb_mat], weights: Sequence[Number]) -> list[arb]:
        """The law of W_T, where T is step t with chance weights[t - 1]."""
        now = arb_mat([[int(point == start) for point in range(self.points)]])
        released = now * 0
        for kernel, weight in zip(kernels, weights, strict=True):
            now *= kernel
            released += now * arb(weight)
        return list(released.entries())

    def divergence(self, eps: arb, attack: Attack, weights: Sequence[Number]) -> arb:
        later = [self.kernel(t, self.losses[k]) for t, k in enumerate(attack.later, start=2)]
        first, second = (
            self.law(attack.start, [self.kernel(1, loss), *later], weights)
            for loss in self.losses[:2]
        )
        return hockey_stick(eps.exp(), list(zip(first, second, strict=True)))


class _Tails(dict[int, arb]):
    """The chance of landing above the cell that is so many places from the present one."""

    def __init__(self, spacing: arb, shift: arb) -> None:
        self.spacing, self.shift = spacing, shift

    def __missing__(self, places: int) -> arb:
        self[places] = normal_tail(self.spacing * (places + 0.5) + self.shift)
        return self[places]


def _clipped(slope: fmpq) -> fmpq:
    return max(fmpq(-1), min(slope, fmpq(1)))
