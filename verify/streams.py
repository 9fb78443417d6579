"""Standard streams that show control characters as text."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

from verify.terminal import visible


class _VisibleStream:
    """A text stream that passes everything through `visible`."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream

    def write(self, text: str) -> int:
        self.stream.write(visible(text))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


@contextmanager
def visible_output() -> Iterator[None]:
    out: Any = _VisibleStream(sys.stdout)
    errors: Any = _VisibleStream(sys.stderr)
    with redirect_stdout(out), redirect_stderr(errors):
        yield


def raw_stderr() -> TextIO:
    """For a progress bar, which moves the cursor."""
    return sys.stderr.stream if isinstance(sys.stderr, _VisibleStream) else sys.stderr
