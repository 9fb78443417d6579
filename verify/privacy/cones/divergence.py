"""A limit on any f-divergence between two rows, with linear constraints that it implies.

The term phi(p, q) is convex and homogeneous, so it is at least each of its tangent planes. Take
the one at p = q away from phi and from the others. What is left of phi is at least 0 and at least
each line u p + v q, and its sum over the outputs has a budget. That is the form of (eps, delta)-DP,
whose one line is p - a q. The lines describe a slightly larger class, as a bound needs.
"""

from dataclasses import dataclass
from functools import cached_property

from flint import fmpq

from verify.arithmetic import above, below
from verify.model.divergences import Term
from verify.privacy.cones.pairwise import BetweenRows, Line

_ONE = fmpq(1)
_STEP = fmpq(1, 2**100)
_STEEPEST = 10**7  # of a line that a solver in floating point can use
# Where the tangents touch: how far the likelihood ratio is above 1, in units of `_spread`.
_TOUCHING = [*(fmpq(6, 5) ** n for n in range(-9, 13)), *(fmpq(2) ** n for n in range(4, 11))]


@dataclass(frozen=True)
class RowDivergence(BetweenRows):
    """The sum over the outputs of term(K(y|x), K(y|z)) is at most `limit`, for all x and z."""

    term: Term
    limit: fmpq
    inputs: int
    edges = None

    @cached_property
    def budget(self) -> fmpq:
        return self.limit - sum(self._tangent(_ONE))

    @property
    def delta(self) -> fmpq:
        return min(self.budget, _ONE)

    @cached_property
    def lines(self) -> list[Line]:
        """Scaled so that their budget, `delta`, is at most 1."""
        (u0, v0), scale = self._tangent(_ONE), max(self.budget, _ONE)
        ratios = (1 + self._spread * distance for distance in _TOUCHING)
        tangents = (self._tangent(ratio**sign) for ratio in ratios for sign in (1, -1))
        lines = (((u - u0) / scale, (v - v0) / scale) for u, v in tangents)
        return [line for line in lines if max(map(abs, line)) < _STEEPEST]

    @cached_property
    def _spread(self) -> fmpq:
        """About the largest ratio of a binary randomized response in the class, less 1."""

        def fits(ratio: fmpq) -> bool:
            level = (self.term(ratio, _ONE) + self.term(_ONE, ratio)) / (1 + ratio)
            return bool(below(level) <= self.limit)

        return next((d for n in range(12, -24, -1) if fits(1 + (d := fmpq(2) ** n))), _STEP)

    def _tangent(self, ratio: fmpq) -> Line:
        """A line below f(t) = term(t, 1), from the chord over one short step to the right.

        Outside that step f is above the chord's line. Inside it, f is above the line of the
        chord over the step before, which is lower by at most the second difference of f.
        """
        before, at, after = (self.term(ratio + n * _STEP, _ONE) for n in (-1, 0, 1))
        slope = (after - at) / _STEP
        return below(slope), below(at - slope * ratio) - above(after - 2 * at + before)
