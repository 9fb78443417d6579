"""Run the conjectures under default settings, and report each verdict and its time."""

import argparse
import statistics
import time
from pathlib import Path

import verify
from verify.theorems.catalogue import VERDICTS, Theorem, load

FILES = sorted(Path(__file__).parent.glob("*.toml"))
LIMIT = 5.0  # seconds of processor time, for a refutation


def is_right(theorem: Theorem, verdict: str) -> bool:
    """A true statement may do better than its file expects."""
    expected = theorem.expected.verdict
    if "refuted" in (expected, verdict):
        return verdict == expected
    return VERDICTS.index(verdict) <= VERDICTS.index(expected)


def run(theorem: Theorem, seed: int) -> tuple[bool, float]:
    start = time.process_time()
    result = verify.check(theorem.claim, theorem.given, seed=seed, **theorem.settings)
    seconds = time.process_time() - start
    is_slow = theorem.expected.verdict == "refuted" and seconds > LIMIT
    remark = "WRONG" if not is_right(theorem, result.verdict) else "SLOW" if is_slow else ""
    print(f"{theorem.id:<36} {result.verdict:<10} {seconds:6.2f} s  {remark}", flush=True)
    return not remark, seconds


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.conjectures", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=FILES)
    parser.add_argument("--seed", type=int, default=0)
    options, failures = parser.parse_args(), 0
    for path in options.files:
        passed, times = zip(*(run(theorem, options.seed) for theorem in load(path)), strict=True)
        spread = f"median {statistics.median(times):.2f} s, longest {max(times):.2f} s"
        print(f"{path.name}: {sum(passed)} of {len(passed)} as expected; {spread}\n")
        failures += passed.count(False)
    return int(failures > 0)


if __name__ == "__main__":
    raise SystemExit(main())
