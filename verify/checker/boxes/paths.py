"""Follow both outcomes of each comparison that goes different ways within a box."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from verify.errors import Undecidable

T = TypeVar("T")
MAX_PATHS = 32


class Path:
    def __init__(self, outcomes: list[bool], pending: list[list[bool]]) -> None:
        self._outcomes, self._pending, self._depth = outcomes, pending, 0

    def either(self) -> bool:
        """True now, and False on a later run."""
        if self._depth == len(self._outcomes):
            self._pending.append([*self._outcomes, False])
            self._outcomes.append(True)
        self._depth += 1
        return self._outcomes[self._depth - 1]


def each_path(run: Callable[[Path], T]) -> Iterator[T]:
    """The result of `run` on every path. Each point of the box follows one of them."""
    pending: list[list[bool]] = [[]]
    for _ in range(MAX_PATHS):
        yield run(Path(pending.pop(), pending))
        if not pending:
            return
    raise Undecidable("too many comparisons go both ways in a box")
