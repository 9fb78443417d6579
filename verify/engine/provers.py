"""Look for a proof for all parameters, by each method in turn."""

from collections.abc import Iterator
from typing import Any

from verify.checker.case import Case
from verify.checker.direct import free_shapes
from verify.checker.proofs import Unproved
from verify.engine.attempts import offer, try_point
from verify.reductions.program import Basis, Program
from verify.reductions.question import Question
from verify.solvers.completion import completed
from verify.solvers.linear import solve


def find_basis(program: Program) -> Basis:
    return solve(program).basis


def _attempts(question: Question) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """The start of a proof, and the hooks through which a solver completes it."""
    yield {"method": "regions"}, {"find_basis": find_basis}
    if free_shapes(question.statement):
        yield {"method": "direct"}, {}


def try_proofs(case: Case, goal: int, seconds: float) -> list[str]:
    """Why each method failed, unless one succeeds. A failure may point to a counterexample."""
    failures = []
    for document, hooks in _attempts(case.questions[goal]):
        try:
            case.prove(goal, document, seconds=seconds, **hooks)
        except Unproved as failure:
            failures.append(str(failure))
            offer(case, (completed(case.statement, found) for found in failure.instances))
            for point in failure.points:
                try_point(case, goal, point)
            if case.counterexample:
                break
        else:
            for point in case.proofs[goal].slack_at:
                try_point(case, goal, point)
            return []
    return failures
