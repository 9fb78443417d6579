"""Pause a long proof to look for a counterexample, so that a false claim need not wait for it.

Only a counterexample is kept, so the evidence for a true claim does not depend on the clock.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from verify.checker.evidence import Evidence
from verify.checker.proofs import Unproved
from verify.checker.symbolic.smt import MEANWHILE
from verify.deadline import Deadline
from verify.engine.attempts import offer, try_point
from verify.engine.effort import Effort
from verify.errors import OutOfTime
from verify.solvers.points import designed_points

# Seconds of processor time: before each look, and for it.
_BEFORE_POINTS, _FOR_POINTS = 0.6, 0.15
_BEFORE_SEARCH, _FOR_SEARCH = 1.5, 0.4
_POINTS, _WORK = 100, 1500


class _Refuted(BaseException):
    """On its way out of a proof. No solver's handler of errors can swallow it."""


class EarlyRefutation:
    def __init__(self, evidence: Evidence, goal: int) -> None:
        self.evidence, self.goal = evidence, goal
        self.looks = [
            (Deadline(_BEFORE_POINTS), _FOR_POINTS, self._at_points),
            (Deadline(_BEFORE_SEARCH), _FOR_SEARCH, self._by_search),
        ]

    @contextmanager
    def watching(self) -> Iterator[None]:
        """A proof in this block is paused between two queries, and ended by a counterexample."""
        token = MEANWHILE.set(self._interrupt)
        try:
            yield
        except _Refuted:
            raise Unproved("the claim is false") from None
        finally:
            MEANWHILE.reset(token)

    def look_if_due(self) -> None:
        while self.looks and self.looks[0][0].has_passed and not self.evidence.counterexample:
            own = Evidence(self.evidence.statement)
            _, seconds, look = self.looks.pop(0)
            with suppress(OutOfTime), Deadline(seconds):  # one step can outlast the proof's time
                look(own)
            offer(self.evidence, [own.counterexample.instance] if own.counterexample else [])

    def _at_points(self, own: Evidence) -> None:
        for point in designed_points(own.questions[self.goal], _POINTS, plain=0):
            try_point(own, self.goal, point)
            if own.counterexample:
                break

    def _by_search(self, own: Evidence) -> None:
        from verify.engine.searching import start_search

        for instance in start_search(own, self.goal, Effort()).run(_WORK, _FOR_SEARCH):
            offer(own, [instance])
            if own.counterexample:
                break

    def _interrupt(self) -> None:
        self.look_if_due()
        if self.evidence.counterexample:
            raise _Refuted
