"""Map over tasks in this process, in several through joblib, or on a Dask cluster."""

import gc
import numbers
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from typing import TypeAlias, TypeVar

from verify.errors import InputError, WorkerLost

T = TypeVar("T")
R = TypeVar("R")
# A number of processes, -1 for one on each core, or the address of a Dask scheduler.
Jobs: TypeAlias = int | str
MAX_JOBS = 1024
_LOST = "A worker was lost, perhaps for lack of memory."


def checked(jobs: Jobs) -> Jobs:
    if isinstance(jobs, str) and ":" in jobs:
        return jobs
    count = int(jobs) if isinstance(jobs, str) and jobs.removeprefix("-").isdecimal() else jobs
    if not isinstance(count, numbers.Integral) or not (count == -1 or 1 <= int(count) <= MAX_JOBS):
        raise InputError(
            f"jobs = {jobs!r} must be a number of processes up to {MAX_JOBS}, -1 for every core, "
            "or a Dask scheduler's address such as 'tcp://localhost:8786'. Change its value."
        )
    return int(count)


def ordered_map(work: Callable[[T], R], tasks: Iterable[T], jobs: Jobs = 1) -> Iterator[R]:
    """The results in the tasks' order, each as soon as it is ready."""
    jobs = checked(jobs)
    if jobs == 1:
        return map(work, tasks)
    if isinstance(jobs, str):
        return _on_cluster(work, tasks, jobs)
    return _in_processes(work, tasks, jobs)


def _in_processes(work: Callable[[T], R], tasks: Iterable[T], jobs: int) -> Iterator[R]:
    from joblib import Parallel, delayed

    calls = (delayed(_in_a_worker)(work, task, os.getpid(), gc.get_threshold()) for task in tasks)
    try:
        yield from Parallel(n_jobs=jobs, return_as="generator")(calls)
    except BrokenExecutor as error:
        raise WorkerLost(_LOST) from error


def _in_a_worker(work: Callable[[T], R], task: T, caller: int, thresholds: tuple[int, ...]) -> R:
    """What outlives a task is mostly caches, so no later search for cycles looks at it."""
    if os.getpid() == caller:  # on one core joblib starts no process
        return work(task)
    gc.set_threshold(*thresholds)
    try:
        return work(task)
    finally:
        gc.collect()
        gc.freeze()


def _on_cluster(work: Callable[[T], R], tasks: Iterable[T], address: str) -> Iterator[R]:
    """joblib's Dask backend cannot hand results over one by one, so this uses the client."""
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise InputError(
            f"jobs = '{address}' needs Dask. Install the extra: pip install '.[dask]'."
        ) from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at '{address}'. Check the address.") from error
    try:
        with client:
            for future in client.map(work, list(tasks), pure=False):
                yield future.result()
    except (KilledWorker, CancelledError) as error:
        raise WorkerLost(_LOST) from error
