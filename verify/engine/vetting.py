"""Refuse a question that is bad input for a reason that only solvers can find."""

from collections.abc import Iterator
from contextlib import contextmanager

from verify.checker.evidence import Evidence
from verify.engine.coverage import refuse_uncovered
from verify.engine.effort import Effort


@contextmanager
def vetted(evidence: Evidence, effort: Effort) -> Iterator[None]:
    """Test before the work. With no example yet that may meet the hypotheses nowhere, so test
    again if the work finds one."""
    had_example = evidence.example is not None
    _refuse_bad_input(evidence, effort)
    yield
    if evidence.example and not had_example:
        _refuse_bad_input(evidence, effort)


def _refuse_bad_input(evidence: Evidence, effort: Effort) -> None:
    """Without its example the evidence gives no verdict, should the time run out in here."""
    if evidence.counterexample:
        return
    example, evidence.example = evidence.example, None
    refuse_uncovered(evidence.statement, effort, example)
    if example is None:
        from verify.engine.contradictions import refuse_contradiction

        refuse_contradiction(evidence.statement)
    evidence.example = example
