"""Walk the tree of a function's random choices, by running it once for each leaf."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

from flint import fmpq

MAX_DRAWS = 500  # in one call
MAX_BRANCHES = 100_000  # of one draw
MAX_PATHS = 200_000  # over all inputs
MAX_STEPS = 4_000_000  # draws and comparisons, over all paths
STATEFUL = "it acts differently on the same draws, so it keeps state or has other randomness"
TOO_MANY = f"it has too many branches (at most {MAX_PATHS:,} paths are followed)"


class Refusal(BaseException):
    """Tracing cannot go on. It passes through the traced function's `except Exception`."""


@dataclass
class _Fork:
    chances: Sequence[fmpq] | int  # a number stands for so many equal chances
    taken: int = 0

    @property
    def is_last(self) -> bool:
        return self.taken + 1 == (c if isinstance(c := self.chances, int) else len(c))


class Walk:
    """The current path: each run replays the last one's choices, but for the final one."""

    def __init__(self) -> None:
        self.refusal: str | None = None
        self.run = self._steps = self._paths = 0
        self._forks: list[_Fork] = []
        self.begin()

    def renew_budget(self) -> None:
        self._steps = self._paths = 0

    def begin(self) -> None:
        self.run += 1
        self.mass, self.rounding = fmpq(1), 0.0  # the path's probability, and its relative error
        self._depth = self._draws = 0

    def refuse(self, reason: str) -> NoReturn:
        """The reason is kept, in case the function swallows the exception."""
        self.refusal = self.refusal or reason
        raise Refusal

    def count_draws(self, count: int) -> None:
        self._draws += count
        self._steps += count
        if self._draws > MAX_DRAWS:
            self.refuse(f"one call makes over {MAX_DRAWS} draws, as a loop with no bound does")
        if self._steps > MAX_STEPS:
            self.refuse(TOO_MANY)

    def fork(self, chances: Sequence[fmpq] | int) -> int:
        """The branch that this run takes. The chances are positive and sum to 1."""
        if self._depth == len(self._forks):
            if (isinstance(chances, int) and chances > MAX_BRANCHES) or self._depth > 4 * MAX_DRAWS:
                self.refuse(TOO_MANY)
            self._forks.append(_Fork(chances))
        fork = self._forks[self._depth]
        if fork.chances != chances:
            self.refuse(STATEFUL)
        self._depth += 1
        self._steps += 1
        self.mass *= fmpq(1, chances) if isinstance(chances, int) else chances[fork.taken]
        return fork.taken

    def weighted(self, weights: Sequence[fmpq]) -> int:
        """An index, with a chance in proportion to its weight."""
        possible, whole = [i for i, weight in enumerate(weights) if weight], sum(weights)
        self._steps += len(weights) // 2
        return possible[self.fork([weights[i] / whole for i in possible])]

    def advance(self) -> bool:
        """After a run, move to the next path. False once the tree is done."""
        if self.refusal or self._depth != len(self._forks):
            self.refuse(STATEFUL)
        self._paths += 1
        if self._paths > MAX_PATHS:
            self.refuse(TOO_MANY)
        while self._forks and self._forks[-1].is_last:
            self._forks.pop()
        if self._forks:
            self._forks[-1].taken += 1
        return bool(self._forks)
