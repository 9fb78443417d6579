"""Put a solver's proposals to the checker, and carry on when it turns them down."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from verify.arithmetic import below
from verify.checker.evidence import Evidence
from verify.checker.points import Finding, PointEvidence, keeps_to_the_levels
from verify.errors import Rejected, Undecidable, Undefined
from verify.language.evaluate import Scope
from verify.language.statement import Point
from verify.model.instance import Instance
from verify.reductions.question import questions
from verify.solvers.bounds import propose
from verify.solvers.completion import completed


def offer(evidence: Evidence, instances: Iterable[Instance]) -> list[Scope]:
    """The instances that meet the hypotheses, up to the first counterexample."""
    admitted = []
    for instance in instances:
        with suppress(Rejected):
            admitted.append(evidence.consider(instance))
        if evidence.counterexample:
            break
    return admitted


def try_point(evidence: Evidence, goal: int, point: Point) -> Finding | None:
    """Bound one inequality over all mechanisms at a point, and try the worst case as a witness."""
    question = evidence.questions[goal]
    if point.keys() != set(question.coordinates):
        return None
    with suppress(Rejected, Undecidable, Undefined):
        multipliers, candidates = propose(question, point)
        admitted = offer(evidence, candidates)
        if len(admitted) > 1:
            admitted.sort(key=lambda scope: -below(scope(question.smaller)))
            admitted.sort(key=lambda scope: not keeps_to_the_levels(scope, question, point))
        offered = PointEvidence(goal, point, multipliers)
        return evidence.examine(offered, admitted[0] if admitted else None)
    return None


def try_without_levels(evidence: Evidence, goal: int, point: Point) -> None:
    """Offer the worst case at the point's parameters, whatever values its levels then take."""
    statement, smaller = evidence.statement, evidence.questions[goal].smaller
    (objective,) = questions(replace(statement, goals=(smaller,), is_claim=False))
    parameters = {name: point[name] for name in statement.parameters}
    with suppress(Rejected, Undecidable, Undefined):
        found = (x.with_parameters(parameters) for x in propose(objective, parameters).candidates)
        offer(evidence, (completed(statement, instance) for instance in found))
