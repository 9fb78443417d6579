"""Print a table of ratios: with one thread on both sides, and then two where we use them."""

import argparse
import importlib
import os
import pkgutil
import secrets
import subprocess
import sys
import time

from benchmarks import jobs

TOPICS = [module.name for module in pkgutil.iter_modules(jobs.__path__)]
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS")


def run(topics: list[str], threads: int, seed: int) -> list[str]:
    """The jobs that failed. One failure does not cost the rest of a long run."""
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(threads)))  # before NumPy loads
    import numpy as np

    from benchmarks.harness import HEADER, row

    failed = []
    for topic in topics:
        module = importlib.import_module(f"benchmarks.jobs.{topic}")
        if listed := getattr(module, "jobs" if threads == 1 else "threaded_jobs", None):
            print(f"\n{topic}, {threads} thread(s), seed {seed}\n\n{HEADER}", flush=True)
            start = time.perf_counter()
            for job in listed(np.random.default_rng(seed)):
                try:
                    print(row(job), flush=True)
                except (EOFError, ValueError) as error:  # a side stopped, or the answers disagree
                    failed.append(f"{job.name}: {error!r}")
            print(f"\n{topic} took {time.perf_counter() - start:.0f} s", flush=True)
    return failed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("topics", nargs="*", help=f"any of: {', '.join(TOPICS)}")
    parser.add_argument("--threads", type=int, help="only this number of threads")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    options = parser.parse_args()
    if options.threads:
        sys.exit("\n".join(run(options.topics or TOPICS, options.threads, options.seed)) or 0)
    command = [sys.executable, "-m", "benchmarks", *options.topics, f"--seed={options.seed}"]
    sys.exit(max(abs(subprocess.call([*command, f"--threads={count}"])) for count in (1, 2)))
