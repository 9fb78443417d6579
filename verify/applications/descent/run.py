"""The algorithm that the guarantees speak of."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from flint import arb

from verify.applications.descent.schedules import Schedule
from verify.arithmetic import Number
from verify.arithmetic.balls import ball
from verify.errors import InputError
from verify.results.numbers import brief

SINGLE_STEPS = 1000  # a run of up to this length is followed step by step
_BLOCKS_PER_E_FOLD = 100  # in a longer one, a block is 1/100 as long as all before it


class Stretch(NamedTuple):
    """Consecutive steps, with the extremes of the schedules on them."""

    length: int
    least_step: arb
    largest_step: arb
    least_sigma: arb
    largest_sigma: arb


@dataclass(frozen=True)
class Run:
    """W_t = project(W_(t-1) - eta_t (gradient_t(W_(t-1)) + sigma_t Z_t)), for t = 1, ..., steps.

    Z_t is standard normal, and the projection is onto a closed convex set of this diameter that
    holds W_0. Record t is read at step t only, and gradients have norm at most `lipschitz`.
    With a `smoothness`, every loss is also convex with a gradient of that Lipschitz constant.
    """

    steps: int
    lipschitz: Number
    diameter: Number
    step_size: Schedule
    sigma: Schedule
    smoothness: Number | None = None

    def __post_init__(self) -> None:
        if self.smoothness is None:
            return
        if (largest := self.step_size.largest(self.steps)) * self.smoothness > 2:
            raise InputError(
                f"The step size {brief(largest)} is above 2/smoothness = "
                f"{brief(2 / self.smoothness)}, where the smooth form does not hold. Lower it, or "
                "leave out the smoothness to get the Lipschitz form."
            )

    @property
    def is_constant(self) -> bool:
        return self.step_size.is_constant and self.sigma.is_constant

    def block(self, start: int, end: int) -> Stretch:
        return Stretch(
            end - start + 1, *self.step_size.over(start, end), *self.sigma.over(start, end)
        )

    def blocks_from(self, start: int) -> Iterator[Stretch]:
        while start <= self.steps:
            extra = 0 if self.steps <= SINGLE_STEPS else start // _BLOCKS_PER_E_FOLD
            end = self.steps if self.is_constant else min(start + extra, self.steps)
            yield self.block(start, end)
            start = end + 1

    @cached_property
    def blocks(self) -> tuple[Stretch, ...]:
        return tuple(self.blocks_from(1))

    def sensitivity(self, block: Stretch) -> arb:
        """How far a record can move a step's mean, in units of its noise: 2 eta L/(eta sigma).

        It is an exact ball that is at least the true value, as is `spread`.
        """
        return (2 * ball(self.lipschitz) / block.least_sigma).upper()

    def spread(self, block: Stretch) -> arb:
        """The diameter of the means w - eta gradient(w) over the domain, in units of the noise.

        Two means differ by at most the domain's diameter plus 2 eta L. For a convex beta-smooth
        loss the gradient is 1/beta-cocoercive, so with eta <= 2/beta the map expands no distance
        and 2 eta L drops out.
        """
        domain = ball(self.diameter) / (block.least_step * block.least_sigma)
        return (domain + (self.sensitivity(block) if self.smoothness is None else 0)).upper()
