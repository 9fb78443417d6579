"""Look for a proof for all parameters, by each method in turn."""

from collections.abc import Iterator
from typing import Any, TypeAlias

from verify.checker.case import Case
from verify.checker.direct import free_shapes
from verify.checker.induction import cascade_target
from verify.checker.proofs import Unproved
from verify.engine.attempts import offer, try_point
from verify.language.syntax import ONE
from verify.reductions.program import Basis, Program
from verify.reductions.question import Question
from verify.solvers.centres import centres
from verify.solvers.completion import completed
from verify.solvers.invariants import inductions
from verify.solvers.linear import solve
from verify.solvers.subdivision import Subdivision

# The start of a proof, and the hooks through which a solver completes it.
_Attempt: TypeAlias = tuple[dict[str, Any], dict[str, Any]]
_MAX_UNROLLED = 4  # stages of a cascade; the regions multiply with each
_WITH_LOGARITHMS = ("KL", "JS", "Renyi", "Df", "MI")


def find_basis(program: Program) -> Basis:
    return solve(program).basis


def _attempts(case: Case, goal: int) -> Iterator[_Attempt]:
    question, hooks = case.questions[goal], {"find_basis": find_basis}
    yield from ((document, hooks) for document in inductions(question))
    steps = question.facts.cascades[0].steps if cascade_target(question) else ONE
    if steps.op != "number" or steps.value > _MAX_UNROLLED:
        return
    boxes_first = _has_logarithms(question)
    yield from _by_boxes(case, goal) if boxes_first else ()
    yield {"method": "regions"}, hooks
    if free_shapes(question.statement):
        yield {"method": "direct"}, {}
    yield from () if boxes_first else _by_boxes(case, goal)


def _has_logarithms(question: Question) -> bool:
    return any(n.op in _WITH_LOGARITHMS for t in question.targets for n in t.formula.walk())


def _by_boxes(case: Case, goal: int) -> Iterator[_Attempt]:
    """Worth trying only if the bound had room to spare at every point so far."""
    if all(finding.holds and not finding.is_attained for finding in case.at(goal)):
        yield {"method": "boxes"}, {"guide": Subdivision(case.questions[goal])}


def try_proofs(case: Case, goal: int, seconds: float) -> list[str]:
    """Why each method failed, unless one succeeds. A failure may point to a counterexample."""
    failures = []
    for point in centres(case.questions[goal]):
        try_point(case, goal, point)
        if case.counterexample:
            return []
    for document, hooks in _attempts(case, goal):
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
    return list(dict.fromkeys(failures))
