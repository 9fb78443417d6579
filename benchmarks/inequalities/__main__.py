"""Prove each inequality, and fail to prove it once it is tightened by one part in 10^12.

python -m benchmarks.inequalities [SET ...]
"""

import sys
import time
from contextlib import suppress

from benchmarks.inequalities import SETS, Inequality, load
from verify.checker.calculus import JSON, check_argument
from verify.checker.proofs import Unproved
from verify.solvers.calculus import find_argument

SECONDS, SECONDS_IF_FALSE = 10, 3


def is_accepted(statement: Inequality, argument: JSON | None) -> bool:
    with suppress(Unproved):
        return bool(argument and check_argument(*statement, argument))
    return False


def main(sets: list[str]) -> None:
    for which in sets:
        times, entries = [], load(which)
        for key, (statement, is_tight) in entries.items():
            start = time.process_time()
            is_proved = is_accepted(statement, argument := find_argument(*statement, SECONDS))
            seconds = time.process_time() - start
            times += [seconds] * is_proved
            print(f"{key:36} {'proved' if is_proved else 'open':6} {seconds:5.2f} s", flush=True)
            if is_tight:
                false = statement.tightened()
                offered = (argument, find_argument(*false, SECONDS_IF_FALSE))
                assert not any(is_accepted(false, one) for one in offered), f"{key} is tight"
        median, most = sorted(times)[len(times) // 2], max(times)
        print(f"{which}: {len(times)} of {len(entries)}; median {median:.2f} s, most {most:.2f} s")


if __name__ == "__main__":
    main(sys.argv[1:] or list(SETS))
