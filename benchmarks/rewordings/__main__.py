"""Reword the catalogue's proved entries, and report each wording that is not proved too."""

import argparse
import random
import re
import time

import verify
from benchmarks.rewordings import Wording, proved_entries, rewordings


def verdict_of(wording: Wording, seconds: float) -> str:
    try:
        return verify.check(wording.claim, wording.given, seconds=seconds).verdict
    except verify.InputError as error:
        return f"refused ({error})"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.rewordings", description=__doc__)
    parser.add_argument("ids", nargs="*", help="the entries; all proved ones if none is named")
    parser.add_argument("--kinds", default="", help="a pattern, such as 'fixed|written'")
    parser.add_argument("--each", type=int, default=100, help="wordings drawn for each entry")
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    options, proved = parser.parse_args(), []
    for theorem in (t for t in proved_entries() if t.id in options.ids or not options.ids):
        wordings = [
            x for x in rewordings(theorem, options.seed) if re.search(options.kinds, x.kind)
        ]
        random.Random(f"{options.seed} {theorem.id}").shuffle(wordings)
        for wording in wordings[: options.each]:
            start = time.process_time()
            verdict = verdict_of(wording, options.seconds)
            seconds = time.process_time() - start
            proved.append(verdict == "proved")
            shown = "" if proved[-1] else f" | {wording.claim} | {'; '.join(wording.given)}"
            print(
                f"{theorem.id:40} {wording.kind:18} {seconds:5.1f} s {verdict}{shown}", flush=True
            )
    print(f"{sum(proved)} of {len(proved)} are proved")
    return int(not all(proved))


if __name__ == "__main__":
    raise SystemExit(main())
