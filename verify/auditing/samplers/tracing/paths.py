"""Walk the tree of a function's random choices, by running it once for each leaf."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

from flint import fmpq

MAX_DRAWS = 500  # in one call
MAX_BRANCHES = 100_000  # of one draw
MAX_PATHS = 200_000  # over all inputs
MAX_STEPS = 4_000_000  # draws and comparisons, over all paths
_TRIAL_PATHS = 5_000
STATEFUL = "it acts differently on the same draws, so it keeps state or has other randomness"
TOO_MANY = f"it has too many branches (at most {MAX_PATHS:,} paths are followed)"


class Refusal(BaseException):
    """Tracing cannot go on. It passes through the traced function's `except Exception`."""


@dataclass
class _Fork:
    chances: Sequence[fmpq] | int  # a number stands for so many equal chances
    taken: int = 0

    @property
    def width(self) -> int:
        return self.chances if isinstance(self.chances, int) else len(self.chances)


class Walk:
    """The current path: each run replays the last one's choices, but for the final one."""

    def __init__(self, trees: int) -> None:
        self.refusal: str | None = None
        self.run, self._trees = 0, trees
        self.renew_budget()
        self._forks: list[_Fork] = []
        self.begin()

    def renew_budget(self) -> None:
        self._steps = self._paths = 0
        self._covered = 0.0  # how many of the trees are done, if their branches are alike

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

    def _count_path(self) -> None:
        """Give up at the limit, or as soon as the paths so far point to far more than it."""
        self._paths += 1
        self._covered += 1 / math.prod([fork.width for fork in self._forks])
        is_hopeless = self._paths * self._trees > 3 * MAX_PATHS * self._covered
        if self._paths > (_TRIAL_PATHS if is_hopeless else MAX_PATHS):
            self.refuse(TOO_MANY)

    def advance(self) -> bool:
        """After a run, move to the next path. False once the tree is done."""
        if self.refusal or self._depth != len(self._forks):
            self.refuse(STATEFUL)
        self._count_path()
        while self._forks and self._forks[-1].taken + 1 == self._forks[-1].width:
            self._forks.pop()
        if self._forks:
            self._forks[-1].taken += 1
        return bool(self._forks)
