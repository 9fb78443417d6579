"""FLINT has one working precision for the whole process, so threads take turns with it."""

import threading

from flint import ctx

PRECISION_LOCK = threading.RLock()


class working_precision:
    """A class, since a generator would cost more than most of the blocks that it serves."""

    def __init__(self, bits: int) -> None:
        self.bits = bits

    def __enter__(self) -> None:
        PRECISION_LOCK.acquire()
        self.saved, ctx.prec = ctx.prec, self.bits

    def __exit__(self, *error: object) -> None:
        ctx.prec = self.saved
        PRECISION_LOCK.release()
