"""Pause a long proof once, to look at more points, so that a false claim need not wait for it.

Only a counterexample is kept, so the evidence for a true claim does not depend on the clock.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from verify.checker.evidence import Evidence
from verify.checker.symbolic.smt import MEANWHILE
from verify.deadline import Deadline
from verify.engine.attempts import offer, try_point
from verify.errors import Undecidable
from verify.solvers.points import designed_points

_PATIENCE, _LOOKING = 0.6, 0.15  # seconds of processor time
_POINTS = 100


class EarlyRefutation:
    def __init__(self, evidence: Evidence, goal: int) -> None:
        self.evidence, self.goal = evidence, goal
        self.due, self.has_looked = Deadline(_PATIENCE), False

    @contextmanager
    def watching(self) -> Iterator[None]:
        """A proof in this block is paused between two queries, and ended by a counterexample."""
        token = MEANWHILE.set(self._interrupt)
        try:
            yield
        finally:
            MEANWHILE.reset(token)

    def look_if_due(self) -> None:
        if self.has_looked or not self.due.has_passed:
            return
        own, self.has_looked = Evidence(self.evidence.statement), True
        deadline = Deadline(_LOOKING)
        for point in designed_points(own.questions[self.goal], _POINTS, plain=0):
            try_point(own, self.goal, point)
            if own.counterexample or deadline.has_passed:
                break
        offer(self.evidence, [own.counterexample.instance] if own.counterexample else [])

    def _interrupt(self) -> None:
        self.look_if_due()
        if self.evidence.counterexample:
            raise Undecidable("the claim is false")
