"""Trace random programs in two ways, and run them: python -m benchmarks.random_programs

One trace follows every branch with real values. The other keeps values symbolic and merges
branches. Their laws must be equal, and real runs must agree with them. An audit makes the same
check with real runs, but would miss there what a sampler does seldom. So a wrong law counts as
"caught" only if the audit's check of rare branches refuses it.
"""

import argparse
import linecache
import math
import sys
import warnings
from collections import Counter

from benchmarks.program_grammar import HEAD, TAIL, body_of
from verify.auditing.samplers.laws.agreement import require_frequencies
from verify.auditing.samplers.laws.finite import CUT_OFF, row_of
from verify.auditing.samplers.laws.rare_runs import require_rare_outputs
from verify.auditing.samplers.outputs import key_of
from verify.auditing.samplers.sampler import read_sampler
from verify.auditing.samplers.tracing.marginals import Continuous
from verify.auditing.samplers.tracing.real_runs import real_runs
from verify.auditing.samplers.tracing.refusal import Untraceable
from verify.auditing.samplers.tracing.tracer import STRATEGIES, traces
from verify.errors import InputError

CALLS = 300  # for each input
WAYS = [strategy._replace(most_paths=600, most_forks=30) for strategy in STRATEGIES[:2]]
FAILURES = ("wrong", "crashed", "refused needlessly")


def sampler_of(seed):
    source, name, space = HEAD + body_of(seed) + TAIL, f"program {seed}", {"__name__": "program"}
    linecache.cache[name] = len(source), None, source.splitlines(True), name
    exec(compile(source, name, "exec"), space)
    return read_sampler(space["program"], [0, 1])


def trace_of(sampler, strategy):
    """None unless the tracer gives a matrix."""
    try:
        trace = next(traces(sampler, False, [strategy]))
    except InputError:
        return None
    return None if any(isinstance(law, Continuous) for law in trace.marginals.laws) else trace


def passes(check, *arguments):
    try:
        check(*arguments)
    except Untraceable:
        return False
    return True


def are_equal(first, second):
    """Exactly in their outputs, and to within the error of integrals in their masses."""
    keys = (key for key in first.keys() | second.keys() if CUT_OFF not in str(key))
    return all(math.isclose(first.get(k, 0), second.get(k, 0), abs_tol=1e-18) for k in keys)


def compared(seed):
    try:
        with real_runs(sampler := sampler_of(seed)) as outputs:
            counts = [Counter(outputs(x, CALLS, key_of)) for x in (0, 1)]
    except (SyntaxError, InputError):
        return "invalid"
    found = list(filter(None, (trace_of(sampler, strategy) for strategy in WAYS)))
    laws = [[row_of(trace, x).masses for x in (0, 1)] for trace in found]
    rows = (pair for law in laws for pair in zip(counts, law, strict=True))
    is_right = all(passes(require_frequencies, *pair, str) for pair in rows)
    is_right &= len(laws) < 2 or all(map(are_equal, *laws))
    if not all(passes(require_rare_outputs, sampler, trace) for trace in found):
        return "refused needlessly" if is_right else "caught"
    return ("not traced", "traced one way", "equal")[len(laws)] if is_right else "wrong"


def outcome(seed):
    with warnings.catch_warnings(action="ignore"):
        try:
            return compared(seed)
        except Exception:
            return "crashed"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--programs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0, help="of the first program")
    given, counts = parser.parse_args(), Counter()
    for seed in range(given.seed, given.seed + given.programs):
        counts[found := outcome(seed)] += 1
        if found in FAILURES:
            print(f"# seed {seed} {found}\n{body_of(seed)}", flush=True)
    print(dict(counts))
    return int(any(counts[found] for found in FAILURES))


if __name__ == "__main__":
    sys.exit(main())
