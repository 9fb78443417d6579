"""Follow both outcomes of each comparison that goes different ways within a box."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from verify.errors import Undecidable

T = TypeVar("T")
MAX_PATHS = 32


class BoxPath:
    def __init__(self, outcomes: list[Any], pending: list[list[Any]]) -> None:
        self._outcomes, self._pending, self._depth = outcomes, pending, 0

    def either(self) -> bool:
        """True now, and False on a later run."""
        if self._depth == len(self._outcomes):
            self._pending.append([*self._outcomes, False])
        return self.settled(True)

    def settled(self, offered: T) -> T:
        """What the first run to come this far was offered. Later runs must compare the same."""
        if self._depth == len(self._outcomes):
            self._outcomes.append(offered)
        kept: T = self._outcomes[self._depth]
        self._depth += 1
        return kept


def each_path(run: Callable[[BoxPath], T]) -> Iterator[T]:
    """The result of `run` on every path. Each point of the box follows one of them."""
    pending: list[list[Any]] = [[]]
    for _ in range(MAX_PATHS):
        yield run(BoxPath(pending.pop(), pending))
        if not pending:
            return
    raise Undecidable("too many comparisons go both ways in a box")
