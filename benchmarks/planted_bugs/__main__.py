"""Audit each planted bug and its correct twin: python -m benchmarks.planted_bugs

A bug must not pass `assert_private`, and a twin should. The exit code is 1 if a bug passes, a
twin is refuted, or an audit raises.
"""

import argparse
import sys
import time
from collections import Counter

from benchmarks.planted_bugs import CASES

PASSING = ("proved", "supported")


def outcome(case, bug, options):
    start = time.process_time()
    try:
        result = case.audit(bug, **options)
    except Exception as error:
        return "error", f"{type(error).__name__}: {error!s:.80}"
    route = f"{result.samples:,} draws" if hasattr(result, "samples") else "traced"
    return result.verdict, f"{result.verdict}, {route}, {time.process_time() - start:.1f} s"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", default=list(CASES), help="default: all the cases")
    parser.add_argument("--no-trace", action="store_true", help="audit them as black boxes")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    options = {"seed": given.seed} | ({"trace": False} if given.no_trace else {})
    bugs, twins = Counter(), Counter()
    print("| Case | With the bug | Its twin |\n|---|---|---|")
    for name in given.names:
        (bug, one), (twin, other) = (outcome(CASES[name], bug, options) for bug in (True, False))
        bugs[bug] += 1
        twins[twin] += 1
        print(f"| {name} | {one} | {other} |", flush=True)
    print(f"\nBugs: {dict(bugs)}. Twins: {dict(twins)}.")
    return int(bool(bugs.keys() & PASSING or twins["refuted"] or (bugs + twins)["error"]))


if __name__ == "__main__":
    sys.exit(main())
