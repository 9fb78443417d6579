"""The one way to limit time.

Time is the processor time of the calling thread, so neither a busy machine nor another thread
changes an answer. A loop that can stop with a result asks `has_passed`. Other work runs in a
`with Deadline(seconds)` block, which ends at the first `checkpoint()` after its time, by raising
OutOfTime. Blocks nest, and one deadline can serve several blocks in turn.
"""

import math
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import TracebackType

from verify.errors import OutOfTime

_ACTIVE: ContextVar[tuple["Deadline", ...]] = ContextVar("deadlines", default=())
_CHARGED: ContextVar[float] = ContextVar("charged", default=0.0)


def spent() -> float:
    return time.thread_time() + _CHARGED.get()


def charge(seconds: float) -> None:
    """Count the time that another process worked while this thread waited for it."""
    _CHARGED.set(_CHARGED.get() + seconds)


class _Unwinding(BaseException):
    """On its way to the block whose time has passed. No handler of errors can swallow it."""


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = spent() + seconds
        self._safe_until = time.monotonic() + seconds  # the wall clock is far cheaper to read

    @property
    def left(self) -> float:
        return self._end - spent()

    @property
    def has_passed(self) -> bool:
        if (now := time.monotonic()) < self._safe_until:
            return False
        self._safe_until = now + self.left
        return self._safe_until <= now

    def __enter__(self) -> "Deadline":
        _ACTIVE.set((*_ACTIVE.get(), self))
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        _ACTIVE.set(outer := _ACTIVE.get()[:-1])
        if kind is _Unwinding and not any(deadline.has_passed for deadline in outer):
            raise OutOfTime("the time limit passed") from None


def checkpoint() -> None:
    """End the outermost block whose time has passed. Cheap enough for an inner loop."""
    now = time.monotonic()
    for deadline in _ACTIVE.get():
        if now >= deadline._safe_until and deadline.has_passed:
            raise _Unwinding


def time_left() -> float:
    """Seconds until the first deadline, for a library that takes a limit of its own."""
    return min((deadline.left for deadline in _ACTIVE.get()), default=math.inf)


@contextmanager
def interruptible() -> Iterator[None]:
    """Keep the deadlines inside a library that is written in Python, by a check at each call."""
    previous = sys.gettrace()
    if _ACTIVE.get() and previous is None:  # a debugger keeps its place
        sys.settrace(lambda *event: checkpoint())
    try:
        yield
    finally:
        sys.settrace(previous)
