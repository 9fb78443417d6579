"""Time both sides of a job, each in a process of its own, and compare their answers."""

import multiprocessing
import resource
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

_REPEAT_FOR = 1.0  # seconds
_LONG, _LONG_BESIDE_IMPORTS = 2, 10  # seconds; such a first call is the only one
_MOST_RUNS = 200


def close(ours: Any, theirs: Any) -> bool:
    return bool(np.allclose(ours, theirs, rtol=1e-6, atol=1e-7))


@dataclass(frozen=True)
class Job:
    """`ours` and `theirs` do the whole job afresh on every call, and return plain numbers."""

    name: str
    peer: str
    ours: Callable[[], Any]
    theirs: Callable[[], Any]
    agree: Callable[[Any, Any], bool] = close


class Timing(NamedTuple):
    seconds: float
    megabytes: float  # the process's peak, with its imports and the inputs
    answer: Any


def _repeat(work: Callable[[], Any]) -> Timing:
    """The median time. The first call loads and compiles, and counts only if it is long."""
    times: list[float] = []
    modules = len(sys.modules)
    while len(times) < 2 or (sum(times[1:]) < _REPEAT_FOR and len(times) < _MOST_RUNS):
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
        if times[0] > (_LONG if len(sys.modules) == modules else _LONG_BESIDE_IMPORTS):
            break
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return Timing(statistics.median(times[1:] or times), peak, answer)


@lru_cache(maxsize=4)
def measure(work: Callable[[], Any]) -> Timing:
    """A peer that stands beside several jobs in a row is timed once."""
    return in_a_child(lambda: _repeat(work))


def in_a_child(work: Callable[[], Any]) -> Any:
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(work()))
    child.start()
    sender.close()
    answer = receiver.recv()
    child.join()
    return answer


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


HEADER = "| Job | Ours | Peer | Peer's time | Ratio | Peak MB, ours / peer |\n" + "|---" * 6 + "|"


def row(job: Job) -> str:
    ours, theirs = measure(job.ours), measure(job.theirs)
    if not job.agree(ours.answer, theirs.answer):
        raise ValueError(f"the answers disagree: {ours.answer} and {theirs.answer}")
    ratio = theirs.seconds / ours.seconds
    cells = [job.name, duration(ours.seconds), job.peer, duration(theirs.seconds)]
    cells.append(f"{ratio:.2g}×" if ratio < 1 else f"{ratio:.{1 if ratio < 100 else 0}f}×")
    return f"| {' | '.join(cells)} | {ours.megabytes:.0f} / {theirs.megabytes:.0f} |"
