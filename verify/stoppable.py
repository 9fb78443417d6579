"""Call a function in another process, which is ended if the call overruns.

This is for compiled code that may heed neither a time limit nor Ctrl-C. The process is started at
the first call and serves the later ones, one at a time.
"""

import atexit
import faulthandler
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from verify.deadline import charge
from verify.errors import Undecidable

T = TypeVar("T")


def call(seconds: float, function: Callable[..., T], *arguments: Any) -> T:
    """`seconds` are on the clock. The processor time counts towards the caller's deadlines."""
    if _worker(os.getpid()).poll() is not None:  # a terminal's Ctrl-C ends an idle one too
        _end(_worker(os.getpid()))
    worker, started = _worker(os.getpid()), time.monotonic()
    assert worker.stdin
    assert worker.stdout
    try:
        pickle.dump((seconds, function, arguments), worker.stdin)
        worker.stdin.flush()
        result, used = pickle.load(worker.stdout)
    except (EOFError, OSError, pickle.UnpicklingError) as error:
        _end(worker)
        charge(time.monotonic() - started)
        raise Undecidable("a solver did not stop at its time limit, and was ended") from error
    except BaseException:
        _end(worker)  # or the next call would take this one's answer for its own
        raise
    charge(used)
    return result


@cache
def _worker(_parent: int) -> subprocess.Popen[bytes]:
    worker = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
    )
    atexit.register(_end, worker)
    return worker


def _end(worker: subprocess.Popen[bytes]) -> None:
    _worker.cache_clear()
    atexit.unregister(_end)
    worker.kill()
    worker.communicate()


def _serve() -> None:
    """The watchdog ends this process even if its parent is gone."""
    while True:
        seconds, function, arguments = pickle.load(sys.stdin.buffer)
        faulthandler.dump_traceback_later(seconds, exit=True)
        started = time.process_time()
        result = function(*arguments)
        faulthandler.cancel_dump_traceback_later()
        pickle.dump((result, time.process_time() - started), sys.stdout.buffer)
        sys.stdout.flush()


if __name__ == "__main__":
    _serve()
