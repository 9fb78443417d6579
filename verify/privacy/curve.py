"""The mechanisms whose contraction curve F_gamma is at most s at t. The class has no word."""

from dataclasses import dataclass
from typing import Any, ClassVar

from verify.arithmetic import Number
from verify.privacy.guarantee import Event, LinearOnEvents


@dataclass(frozen=True)
class WithinCurve(LinearOnEvents):
    forms: ClassVar = {"F(gamma, t, K) <= s": ("gamma", "t", "s")}
    label, preposition = "curve", "on"

    gamma: Number
    t: Number
    s: Number

    def excess_on(self, event: Event, inputs: Number) -> Any:
        """What the event shows for the pair of inputs in `model.channels.curve`."""
        return self.t * (event.top - event.bottom) - (self.gamma - 1) * event.bottom - self.s
