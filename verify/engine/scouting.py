"""Interrupt a long proof once, to look at more points, so that a false claim need not wait for it.

Only a counterexample is kept, so the evidence for a true claim does not depend on the clock. z3's
answers are remembered, and the proof soon gets back to where it was.
"""

import time
from typing import Any

from verify.checker.case import Case
from verify.checker.proofs import Unproved
from verify.engine.attempts import offer, try_point
from verify.solvers.points import designed_points

_PATIENCE, _SCOUTING = 1.0, 0.3  # seconds of processor time
_POINTS = 100


class Scout:
    def __init__(self, case: Case, goal: int) -> None:
        self.case, self.goal = case, goal
        self.due: float | None = time.process_time() + _PATIENCE

    def prove(self, document: dict[str, Any], seconds: float, hooks: dict[str, Any]) -> None:
        """As `Case.prove`, except that it may find a counterexample instead."""
        if self.due is not None and seconds > _PATIENCE and document["method"] != "boxes":
            try:
                self.case.prove(self.goal, document, seconds=self._left(), **hooks)
            except Unproved:
                if self._left() > 0:
                    raise
            if self._left() > 0:
                return
            self._look()
        if self.case.counterexample:
            raise Unproved("the claim is false")
        self.case.prove(self.goal, document, seconds=seconds, **hooks)

    def _left(self) -> float:
        return (self.due or 0) - time.process_time()

    def _look(self) -> None:
        own, self.due = Case(self.case.statement), None
        deadline = time.process_time() + _SCOUTING
        for point in designed_points(own.questions[self.goal], _POINTS, plain=0):
            try_point(own, self.goal, point)
            if own.counterexample or time.process_time() > deadline:
                break
        offer(self.case, [own.counterexample.instance] if own.counterexample else [])
