"""A law that is known only up to a small mass, as a traced one with noise or long loops is.

If that mass is m in each row, P(B) - gamma Q(B) is within (1 + gamma) m of its true value for every
event B. So a claim is refuted only if it still fails with delta raised by that much, and proved
if it holds with delta lowered by that much. Mass that was cut off stands in the law as an output
of its own input, which is the worst case, so it is in the way of no proof.
"""

import math
from typing import NamedTuple

from flint import fmpq

from verify.arithmetic import Number, above
from verify.model.matrices.peak import binary

# Floats cut off the far tails of noise, and give the outputs near them to within about _TAILS.
_TAILS, _LEAST_SLACK, _MOST_FOR_TAILS = fmpq(1, 2**46), fmpq(1, 2**40), fmpq(1, 2**31)
NEGLIGIBLE = 1e-9  # a claim that fails only on rarer events is supported


class Uncertainty(NamedTuple):
    error: float = 0.0  # the mass that may be on other outputs
    cut: float = 0.0  # the mass that was not followed to its outputs
    least_entry: float = 0.0  # of those that are positive, if the law is a matrix

    def slack(self, gamma: Number) -> fmpq:
        """How far delta may be from its true value."""
        factor = 1 + above(gamma)
        for_tails = max(min(factor * _TAILS, _MOST_FOR_TAILS), _LEAST_SLACK)
        return max(for_tails, min(factor * binary(self.error + self.cut), fmpq(1)))

    @property
    def relative_error(self) -> float:
        """The error as a part of any positive entry."""
        return self.error / self.least_entry if self.least_entry else math.inf
