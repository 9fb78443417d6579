"""Show control characters in users' text as text, so that a terminal does not obey them."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

# All controls but tab and newline, and the marks that turn the direction of writing.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def visible(text: str) -> str:
    return _CONTROL.sub(lambda control: ascii(control[0])[1:-1], text)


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
