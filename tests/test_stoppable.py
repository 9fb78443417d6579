"""A call that overruns is ended, and its time is counted."""

import math
import os
import signal
import time

import pytest

import verify
from verify import stoppable
from verify.deadline import Deadline
from verify.errors import Undecidable


def test_an_overrun_ends_the_process_and_the_next_call_gets_another():
    first, deadline = stoppable.call(30, os.getpid), Deadline(0.05)
    assert first == stoppable.call(30, os.getpid) != os.getpid()
    with pytest.raises(Undecidable, match="did not stop"):
        stoppable.call(0.1, time.sleep, 600)
    assert deadline.left < 0
    assert stoppable.call(30, os.getpid) != first
    assert stoppable.call(30, math.comb, 5, 2) == 10


def test_a_call_after_an_interrupted_one_gets_its_own_answer(monkeypatch):
    def interrupt(stream):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(stoppable.pickle, "load", interrupt)
        with pytest.raises(KeyboardInterrupt):
            stoppable.call(30, math.comb, 4, 2)
    assert stoppable.call(30, math.comb, 5, 2) == 10


@pytest.mark.skipif(not hasattr(os, "waitid"), reason="needs a wait that leaves the status")
def test_a_process_that_was_ended_while_idle_is_replaced():
    os.kill(first := stoppable.call(30, os.getpid), signal.SIGTERM)
    os.waitid(os.P_PID, first, os.WEXITED | os.WNOWAIT)
    assert stoppable.call(30, os.getpid) != first


def test_high_powers_are_proved_and_refuted_there():
    result = verify.check("t^(1/63) <= 1 + t", "t >= 0")
    assert result.verdict == verify.recheck(result.certificate).verdict == "proved"
    assert verify.check("(t^19 - 3)^2 >= 1e-30", "t >= 0").verdict == "refuted"


def test_a_question_on_which_z3_heeds_no_limit_gets_an_answer():
    result = verify.check("t*s <= e + t^47 + s^53", ["t >= 0", "s >= 0"], seconds=0.3)
    assert result.verdict != "refuted"
