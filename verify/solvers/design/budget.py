"""The time that a design may take, and what a solver hands back."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from verify.reductions.program import Multipliers


@dataclass
class Budget:
    seconds: float = 10.0
    seed: int = 0
    advance: Callable[[float], object] = lambda seconds: None  # a progress bar's
    start: float = field(default_factory=time.monotonic)
    shown: float = 0.0

    @property
    def left(self) -> float:
        spent = min(time.monotonic() - self.start, self.seconds)
        self.advance(spent - self.shown)
        self.shown = spent
        return self.seconds - spent

    def part(self, fraction: float) -> "Budget":
        """That much of the time that is left."""
        return Budget(fraction * self.left, self.seed)


class Found(NamedTuple):
    multipliers: Multipliers
    matrices: list[Any]  # for the program's part: rows of rationals, or arrays of floats
