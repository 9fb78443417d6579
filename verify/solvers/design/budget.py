"""The time that a design may take, and what a solver hands back."""

from collections.abc import Callable
from typing import Any, NamedTuple

from verify.deadline import Deadline
from verify.reductions.program import Multipliers


class Budget:
    """A deadline, with the seed of the search and the function that advances a progress bar."""

    def __init__(
        self, seconds: float, seed: int = 0, advance: Callable[[float], object] = lambda by: None
    ) -> None:
        self.seconds, self.seed, self._advance = seconds, seed, advance
        self._deadline, self._shown = Deadline(seconds), seconds

    @property
    def left(self) -> float:
        left = max(self._deadline.left, 0.0)
        self._advance(self._shown - left)
        self._shown = left
        return left

    def part(self, fraction: float) -> "Budget":
        """That much of the time that is left."""
        return Budget(fraction * self.left, self.seed)


class Found(NamedTuple):
    multipliers: Multipliers
    matrices: list[Any]  # for the program's part: rows of rationals, or arrays of floats
