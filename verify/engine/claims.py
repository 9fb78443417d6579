"""Settle a claim: a few points first, then a proof, then more points, then a search."""

from collections.abc import Iterator
from itertools import islice

from verify.checker.case import Case
from verify.engine.attempts import try_point
from verify.engine.effort import Effort
from verify.language.statement import Point, Statement
from verify.results.claim import ClaimResult
from verify.solvers.points import designed_points

_FIRST_POINTS = 10
_POINTS_FOR_A_GAP = 30


def settle_claim(statement: Statement, effort: Effort) -> ClaimResult:
    case = Case(statement)
    streams = [designed_points(q, effort.points, effort.seed) for q in case.questions]
    for goal, stream in enumerate(streams):
        _try_points(case, goal, islice(stream, _FIRST_POINTS))
    if not case.example and not case.counterexample:
        from verify.engine.contradictions import refuse_contradiction

        refuse_contradiction(statement)
    notes = []
    for goal, stream in enumerate(streams):
        if not case.counterexample and not case.is_established(goal):
            from verify.engine.provers import try_proofs

            notes += try_proofs(case, goal, effort.seconds)
        if goal not in case.proofs or not case.example:
            _try_points(case, goal, stream)
        elif not case.proofs[goal].tight:
            _try_points(case, goal, islice(stream, _POINTS_FOR_A_GAP))
    return ClaimResult(case, notes if case.verdict in ("supported", "undecided") else ())


def _try_points(case: Case, goal: int, points: Iterator[Point]) -> None:
    while not case.counterexample and (point := next(points, None)) is not None:
        try_point(case, goal, point)
