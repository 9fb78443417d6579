"""Time limits, Ctrl-C and threads."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from flint import ctx

import verify
from verify.deadline import Deadline, checkpoint, interruptible
from verify.engine import effort
from verify.errors import OutOfTime, Undecidable
from verify.interrupts import held_back
from verify.solvers.design.budget import Found


def spin():
    while True:
        with suppress(Exception):
            checkpoint()


def test_no_handler_swallows_a_deadline():
    with pytest.raises(OutOfTime), Deadline(0.01):
        spin()


def test_an_inner_deadline_leaves_the_outer_block_running():
    with Deadline(60) as outer:
        with pytest.raises(OutOfTime), Deadline(0):
            spin()
        checkpoint()
    assert not outer.has_passed


def test_an_outer_deadline_passes_through_inner_blocks():
    def retry():
        while True:
            with suppress(Undecidable), Deadline(0.001):
                spin()

    with pytest.raises(OutOfTime), Deadline(0.02):
        retry()


def test_waiting_costs_no_time():
    deadline = Deadline(0.02)
    time.sleep(0.05)
    assert not deadline.has_passed


def test_code_without_checkpoints_can_be_ended():
    with pytest.raises(OutOfTime), Deadline(0.01), interruptible():
        any(map(lambda _: False, iter(int, 1)))  # noqa: C417


def test_a_question_that_runs_out_of_time_says_so(monkeypatch):
    monkeypatch.setattr(effort, "_GRACE", 0)
    claim = verify.check("KL(KP, KQ) <= eps^2", "ldp(eps)", seconds=1e-6)
    worst = verify.worst_case("KL(KP, KQ)", "ldp(1)", seconds=1e-6)
    derived = verify.derive("TV(KP, KQ)", "ldp(eps)", seconds=1e-6)
    assert (claim.verdict, worst.upper, derived.formula) == ("undecided", None, None)
    assert all("time" in repr(result) for result in (claim, worst, derived))


def test_a_huge_polynomial_is_never_multiplied_out():
    result = verify.check("(((u + v + w + s + 2)^7 + u)^7 + v)^8 >= -1", seconds=0.1)
    assert result.verdict != "refuted"


def test_ctrl_c_is_delivered_after_a_block_that_would_swallow_it():
    def swallow():
        with held_back(), suppress(BaseException):
            signal.raise_signal(signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        swallow()
    signal.signal(signal.SIGINT, previous)


INTERRUPTED_IN_A_DESTRUCTOR = """
import signal, sys, time, verify
from verify.cli.main import main

class Swallows:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)

def recheck(file):
    Swallows()
    time.sleep(30)

signal.signal(signal.SIGINT, signal.default_int_handler)
verify.recheck = recheck
sys.exit(main(["recheck", "why.json"]))
"""


@pytest.mark.skipif(os.name != "posix", reason="signals")
def test_the_command_ends_even_if_a_destructor_is_interrupted():
    command = [sys.executable, "-c", INTERRUPTED_IN_A_DESTRUCTOR]
    assert subprocess.run(command, capture_output=True, check=False).returncode == 130


def test_threads_can_prove_side_by_side():
    def prove(k):
        claim = f"E({k}, KP, KQ) <= max(0, (e^eps - {k})/(e^eps + 1)) + log({k})*t^2"
        return verify.check(claim, "ldp(eps)").verdict

    precision, interval = ctx.prec, sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert set(pool.map(prove, range(2, 10))) == {"proved"}
    finally:
        sys.setswitchinterval(interval)
    assert ctx.prec == precision


def test_a_design_takes_no_more_time_than_its_question_has(monkeypatch):
    budgets = []

    def solver(variance, task, budget):
        budgets.append(budget.seconds)
        return Found({}, [])

    monkeypatch.setattr("verify.solvers.design.least_variance_design", solver)
    verify.worst_case("-variance([1/4, 3/4], K)", "ldp(1, 0)", seconds=0.01)
    assert 0 < max(budgets) < 3 * 0.01 + 2
