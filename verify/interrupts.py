"""Make sure that Ctrl-C is never lost."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_SOON = 0.05  # seconds


@contextmanager
def held_back() -> Iterator[None]:
    """Deliver Ctrl-C after a short block that would swallow it.

    Python ignores an interruption inside a destructor, and ctypes turns one into another error.
    """
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or not callable(signal.getsignal(signal.SIGINT)):
        yield
        return
    received = []
    previous = signal.signal(signal.SIGINT, lambda number, frame: received.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
        if received:
            signal.raise_signal(signal.SIGINT)


@contextmanager
def never_ignored() -> Iterator[None]:
    """For a command: a Ctrl-C that Python ignores, as in a destructor, is sent again."""
    previous = sys.unraisablehook

    def send_again(ignored: Any) -> None:
        if ignored.exc_type is KeyboardInterrupt:
            threading.Timer(_SOON, os.kill, (os.getpid(), signal.SIGINT)).start()
        else:
            previous(ignored)

    sys.unraisablehook = send_again
    try:
        yield
    finally:
        sys.unraisablehook = previous
