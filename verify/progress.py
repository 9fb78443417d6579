"""A progress bar, shown only on a terminal and only once the work has taken a moment."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from verify.streams import raw_stderr


@contextmanager
def progress(label: str, total: float | None) -> Iterator[Callable[[float], object]]:
    """Yields a function that advances the bar by an amount."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda amount: None
        return
    from tqdm import tqdm

    layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}" if total else None
    with tqdm(
        desc=label, total=total, delay=1, leave=False, bar_format=layout, file=raw_stderr()
    ) as bar:
        yield bar.update
