"""An enclosed maximum, with the rows and the event at which it is reached."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from verify.arithmetic import INF, Number, log, maximum
from verify.arithmetic.binary import exactly
from verify.model.matrices.entries import Indices


class RatioTest(NamedTuple):
    """The outputs with p > gamma q, or with `ties` also those with p = gamma q > 0.

    An infinite gamma stands for p > q = 0. `masses` are P and Q of the event, if known exactly.
    """

    gamma: Number
    ties: bool = False
    masses: tuple[fmpq, fmpq] | None = None


@dataclass(frozen=True, eq=False)
class Peak:
    """The true value lies in [low, high], and `rows` and `event` reach at least `low`."""

    low: Number
    high: Number
    rows: tuple[int, ...] = ()
    event: Indices = field(default_factory=lambda: np.empty(0, np.intp))
    test: RatioTest | None = None  # stands for an event that is too large to list

    @property
    def is_exact(self) -> bool:
        return self.low is self.high or (type(self.low) is fmpq and bool(self.low == self.high))

    def mapped(self, increasing: Any) -> "Peak":
        low = increasing(self.low)
        return replace(self, low=low, high=low if self.is_exact else increasing(self.high))

    def logarithm(self) -> "Peak":
        """Of a ratio that is known to be at least 1."""
        return self.mapped(lambda ratio: log(maximum(ratio, 1)))


def binary(value: float) -> Number:
    """The exact value of a float, which may be infinite."""
    return INF if value == np.inf else exactly(value)
