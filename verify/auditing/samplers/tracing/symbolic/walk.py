"""Walk the tree of a function's random choices, by running it once for each leaf.

A draw is a whole number, uniform on range(size) and independent of all others. A float from
`random()` is such a draw, of size 2^53, divided by its size. A run does not choose its draws. It
narrows each to an interval, only as far as the function's branches need. So the paths partition
the draws, and on each path they are still independent and uniform on their intervals.
"""

import math
import threading
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NoReturn, TypeAlias

from flint import fmpq

GRID = 2**53
MAX_DRAWS = 100_000  # in one call
MAX_BRANCHES = 100_000  # of one draw
_LEAST_MASS = fmpq(1, 2**70)
STATEFUL = "it acts differently on the same draws, so it keeps state or has other randomness"
TOO_MANY = "it has too many branches to follow"
UNSET_DRAW = 1  # what np.empty leaves in an array depends on it, and nothing may look at it
UNSET_MEMORY = "it may use entries of an array that were never set"

Edges: TypeAlias = Sequence[Any]  # from 0 up to a draw's size; fractions only if the draw is ideal
Interval: TypeAlias = tuple[Any, Any]


class Refusal(BaseException):
    """Tracing cannot go on. It passes through the traced function's `except Exception`."""


class PathEnd(BaseException):
    """The rest of this path is known already, impossible, or too unlikely to follow."""


@dataclass
class _Fork:
    width: int
    question: Any
    taken: int = 0


class Walk:
    """The current path: each run replays the last one's choices, but for the final one.

    With `defers`, a discrete value stays symbolic until a branch needs it. With `ideal`, a
    uniform float is a real number. With `cuts`, a path is left once it is very unlikely.
    """

    def __init__(self, ideal: bool, defers: bool, most_forks: int, cuts: bool) -> None:
        self.ideal, self.defers = ideal, defers
        self._most_forks, self._cuts = most_forks, cuts
        self.refusal: str | None = None
        self.has_tails = False  # noise that is unbounded in theory was cut off, as floats cut it
        self.is_approximate = False  # some draw's law is known only to within rounding
        self.derived: dict[Any, Any] = {}  # results of operations, which hold on every path
        self.rules: list[Any] = [None]  # arrays hold positions in this list
        self.unmergeable: set[int] = set()
        self.last_draw = UNSET_DRAW
        self.forks: list[_Fork] = []
        self.begin()

    def begin(self) -> None:
        self.mass = fmpq(1)
        self.intervals: dict[int, Interval] = {}
        self.sizes: dict[int, int] = {}
        self.narrowed: list[int] = []  # the draw at each fork, or 0 for a comparison of noise
        self.continuous: set[int] = set()  # draws that are now taken as real noise
        self.order: Any = None
        self.loops: list[tuple[Any, fmpq]] = []  # the loop bodies entered, and the mass there
        self.repeats: Any = None  # the one that this path came back to
        self.is_cut = self.is_impossible = False
        self.merging = 0  # the site of the `if` whose branches are being merged
        self.journal: list[Any] = []
        self.first_draw = self.last_draw + 1

    def refuse(self, reason: str) -> NoReturn:
        """The reason is kept, in case the function swallows the exception."""
        self.refusal = self.refusal or reason
        raise Refusal

    def draw(self, count: int = 1) -> int:
        """The first of so many new draws."""
        self.last_draw += count
        if self.last_draw - self.first_draw > MAX_DRAWS:
            self.refuse(f"one call makes over {MAX_DRAWS:,} draws")
        return self.last_draw - count + 1

    def fork(self, width: int, question: Any, draw: int = 0) -> int:
        """The branch that this run takes. A replay must ask the same question."""
        depth = len(self.narrowed)
        if depth == len(self.forks):
            if self.mass < _LEAST_MASS and self._cuts:
                self.cut_off()
            if width > MAX_BRANCHES or depth >= self._most_forks or self.mass < _LEAST_MASS:
                self.refuse(TOO_MANY)
            self.forks.append(_Fork(width, question))
        fork = self.forks[depth]
        if fork.width != width or (fork.question is not question and fork.question != question):
            self.refuse(STATEFUL)
        self.narrowed.append(draw)
        return fork.taken

    def cut_off(self) -> NoReturn:
        self.is_cut = self.has_tails = True
        raise PathEnd

    def interval(self, draw: int, size: int) -> Interval:
        if draw < self.first_draw:
            self.refuse(UNSET_MEMORY if draw == UNSET_DRAW else "it keeps a draw between calls")
        return self.intervals.get(draw) or (0, size)

    def narrow(self, draw: int, edges: Edges) -> int:
        """The cell between two edges in which the draw lies on this path."""
        low, high = self.interval(draw, edges[-1])
        first, last = bisect_right(edges, low) - 1, bisect_left(edges, high)
        if last - first == 1:
            return first
        if draw in self.continuous:
            self.refuse("it branches on one draw both alone and in a sum with others")
        cell = first + self.fork(last - first, edges, draw)
        start, stop = max(edges[cell], low), min(edges[cell + 1], high)
        self.mass *= fmpq(stop - start) / (high - low)
        self.intervals[draw], self.sizes[draw] = (start, stop), edges[-1]
        return cell

    def share_of_tree(self) -> float:
        """How much of the tree this path is, if all branches are alike."""
        return 1 / math.prod([fork.width for fork in self.forks])

    def advance(self) -> bool:
        """After a run, move to the next path. False once the tree is done."""
        if self.refusal or len(self.narrowed) != len(self.forks):
            self.refuse(STATEFUL)
        while self.forks and self.forks[-1].taken + 1 == self.forks[-1].width:
            self.forks.pop()
        if self.forks:
            self.forks[-1].taken += 1
        return bool(self.forks)


class Stray(Walk):
    """Real values on one path after another, which `pick` chooses whatever their probability."""

    def __init__(self, ideal: bool, pick: Callable[[int], int]) -> None:
        super().__init__(ideal, False, 0, False)
        self._pick = pick

    def fork(self, width: int, question: Any, draw: int = 0) -> int:
        self.narrowed.append(draw)
        return self._pick(width) if len(self.narrowed) < MAX_BRANCHES // 10 else self.cut_off()


class _Active(threading.local):
    walk: Any = None  # other threads, and calls after the trace, get the real generators


ACTIVE = _Active()


@contextmanager
def walking(walk: Walk) -> Iterator[None]:
    ACTIVE.walk = walk
    try:
        yield
    finally:
        ACTIVE.walk = None


def current() -> Walk:
    if ACTIVE.walk is None:
        raise RuntimeError("A traced draw was kept after its audit. Build the sampler afresh.")
    return ACTIVE.walk
