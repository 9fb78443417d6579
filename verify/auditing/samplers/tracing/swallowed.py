"""Notice an error that a symbolic value may have caused, and that the function then caught.

A real run would not have taken the handler's branch.
"""

import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from verify.auditing.samplers.tracing.symbolic.walk import Walk

OF_SYMBOLS = (TypeError, AttributeError, ValueError)


@contextmanager
def no_swallowed_errors(handlers: Collection[int], walk: Walk) -> Iterator[None]:
    """`handlers` has the ids of the code objects that can catch one."""
    seen: list[type] = []

    def notice(frame: FrameType, event: str, argument: Any) -> Any:
        frame.f_trace_lines = False
        has_drawn = walk.last_draw >= walk.first_draw
        if event == "exception" and has_drawn and issubclass(argument[0], OF_SYMBOLS):
            seen.append(argument[0])
        return notice if id(frame.f_code) in handlers else None

    previous = sys.gettrace()
    sys.settrace(notice)
    try:
        yield
    finally:
        sys.settrace(previous)
    if seen:
        walk.refuse(f"it catches a {seen[0].__name__}, which a symbolic draw may have caused")
