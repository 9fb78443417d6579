"""Print the wall time of every command and main function, on a usual input and on a large one.

Each command runs in a new process, so its time includes start-up and the reading of its files.
Functions are timed in this process, after one call has loaded what they need.
"""

import argparse
import contextlib
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import mechanisms
import verify
from benchmarks.harness import duration

_REPEAT_FOR = 0.6  # seconds
_ANSWERED = (0, 1, 3)  # exit codes
_RUN = f"import sys; sys.path[0] = {str(Path(__file__).parents[1])!r}; import verify.__main__"
_RNG = np.random.default_rng()
_TV = "'TV(KP, KQ) <= tanh(eps/2) * TV(P, Q)' --given 'ldp(eps, 0)'"
_PML = "'eta_TV(K)' --given 'pml(1, 1/(2*inputs))'"
_SGD = "--lipschitz 1 --diameter 1 --sigma 3 --step-size 0.1 --eps 2 --smoothness 1"
_PAIR = "--set P=p{n}.csv --set Q=q{n}.csv"
_FIXED = "--set K=K{n}.csv --given 'TV(P, Q) <= 1/4'"


class Row(NamedTuple):
    name: str
    work: Any  # a command line with {n} for the size, or a function from the size to a call
    sizes: tuple[int, ...] = (0,)


COMMANDS = [
    Row("claim, proved", f"claim {_TV} --certificate why.json"),
    Row("recheck of that proof", "recheck why.json"),
    Row("claim, refuted", "claim 'TV(KP, KQ) <= eps/3 * TV(P, Q)' --given 'ldp(eps, 0)'"),
    Row("claim, n stages", "claim 'eta_TV(K) <= 1/2' --given 'ldp(1, 0, steps={n})'", (5, 50)),
    Row("claim, a given n × n K", f"claim 'E(1.1, KP, KQ) <= 1/5' {_FIXED}", (10, 100)),
    Row("worst TV, a given n × n K", f"worst 'TV(KP, KQ)' {_FIXED}", (10, 100)),
    Row("worst KL under LDP", "worst 'KL(KP, KQ)' --given 'ldp(1, 0)' --given 'TV(P, Q) <= 1/4'"),
    Row("worst under PML, n inputs", f"worst {_PML} --set inputs={{n}}", (100, 1000)),
    Row("worst, n points", "worst 'eta_TV(K)' --given 'ldp(eps)' --sweep eps=0:3:{n}", (100, 1000)),
    Row("derive under LDP", "derive 'E(g, KP, KQ)' --given 'ldp(eps, d)' --given 'TV(P, Q) <= t'"),
    Row("derive under PML", "derive 'eta_TV(K)' --given 'pml(eps, c)'"),
    Row("audit, n × n CSV", "audit K{n}.csv --eps 1 --delta 1e-6", (10, 100, 1000)),
    Row("audit, exact geometric", "audit 'mechanisms:truncated_geometric({n}, 1)'", (20, 200)),
    Row("design for KL, n inputs", f"design 'KL(KP, KQ)' --given 'ldp(2, 0)' {_PAIR}", (10, 100)),
    Row("design for MI, n inputs", "design 'MI(P, K)' --given 'ldp(1, 0)' --set P=p{n}.csv",
        (10, 100)),
    Row(
        "design for a loss, n inputs",
        "design 'loss(P, K, L)' --given 'ldp(1, 0)' --set P=p{n}.csv --set L=L{n}.csv",
        (10, 100),
    ),
    Row("sgd, n steps", f"sgd --steps {{n}} {_SGD}", (1000, 10_000)),
    Row("risk two-point, n users", "risk two-point --p 0.6,0.4 --q 0.4,0.6 --eps 1 --users {n}",
        (100, 1000)),
    Row("risk bayes, n users", "risk bayes --eps 0.5 --delta 1e-4 --users {n}", (20, 200)),
    Row("theorems", "theorems"),
    Row("report", "report --out report"),
]  # fmt: skip


def _channel(n: int) -> Any:
    return _RNG.dirichlet(np.full(n, 5.0), n)


def _measured(measure: Callable[[Any], Any]) -> Callable[[int], Any]:
    return lambda n: partial(lambda matrix: measure(verify.Mechanism(matrix)), _channel(n))


def _sweep(n: int) -> Any:
    points = [{"eps": round(eps, 4), "c": 0.05} for eps in _RNG.uniform(0, 3, n)]
    return partial(verify.sweep, "eta_TV(K)", ["pml(eps, c)", "inputs == 8"], points)


def _sampler_audit(n: int) -> Any:
    sampler = mechanisms.randomized_response(n, 1).sample
    return partial(verify.audit, sampler, inputs=range(n), eps=1)


FUNCTIONS = [
    Row("Mechanism.load, n × n CSV", lambda n: partial(verify.Mechanism.load, f"K{n}.csv"),
        (100, 1000)),
    Row("K.delta(1)", _measured(lambda K: K.delta(1)), (100, 1000)),
    Row("K.epsilon(0.01)", _measured(lambda K: K.epsilon(0.01)), (100, 1000)),
    Row("K.pml(1e-4)", _measured(lambda K: K.pml(1e-4)), (100, 1000)),
    Row("K.contraction('TV')", _measured(lambda K: K.contraction("TV")), (100, 1000)),
    Row("K.contraction('KL')", _measured(lambda K: K.contraction("KL")), (100, 1000)),
    Row("K.profile()", _measured(lambda K: K.profile()), (30, 300)),
    Row("sweep, n points", _sweep, (100, 1000)),
    Row("audit of a sampler, n inputs", _sampler_audit, (4, 40)),
]  # fmt: skip


def _write_inputs() -> None:
    for n in (10, 100, 1000):
        np.savetxt(f"K{n}.csv", _channel(n), delimiter=",")
        np.savetxt(f"L{n}.csv", abs(np.subtract.outer(range(n), range(n))), "%d", ",")
        for name in "pq":
            np.savetxt(f"{name}{n}.csv", _RNG.integers(1, 500, n), "%d")


def _python(*arguments: str) -> None:
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=False)
    if done.returncode not in _ANSWERED or "Traceback" in done.stderr:
        raise SystemExit(f"{arguments} failed: {done.stderr}")


def _command(line: str, n: int = 0) -> Callable[[], None]:
    return partial(_python, "-c", _RUN, *shlex.split(line.format(n=n)))


def _seconds(call: Callable[[], Any]) -> float:
    """The least time of a few calls, or of one if it is long."""
    times: list[float] = []
    while sum(times) < _REPEAT_FOR and len(times) < 5:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def _print_table(title: str, rows: list[Row]) -> None:
    print(f"\n| {title} | n | Time |\n|---|---|---|", flush=True)
    for name, work, sizes in rows:
        calls = [_command(work, n) if isinstance(work, str) else work(n) for n in sizes]
        if not isinstance(work, str):
            calls[-1]()
        shown = " / ".join(f"{n:,}" for n in sizes if n)
        print(
            f"| {name} | {shown} | {' / '.join(duration(_seconds(c)) for c in calls)} |", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.commands", description=__doc__)
    parser.add_argument("words", nargs="*", help="only the rows with one of these in their names")
    words = parser.parse_args().words or [""]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        _write_inputs()
        _command(COMMANDS[0].work)()  # writes the certificate, and Python's caches
        ours, bare = _seconds(_command("--help")), _seconds(partial(_python, "-c", "import numpy"))
        print(f"`verify --help`: {duration(ours)}, or {ours / bare:.2f} times `import numpy`.")
        for title, rows in (("Command", COMMANDS), ("Function", FUNCTIONS)):
            _print_table(title, [row for row in rows if any(w in row.name for w in words)])


if __name__ == "__main__":
    main()
