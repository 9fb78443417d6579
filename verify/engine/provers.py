"""Look for a proof for all parameters, by each method in turn."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, tee
from typing import Any, TypeAlias

from verify.checker.direct import free_shapes
from verify.checker.evidence import Evidence
from verify.checker.induction import cascade_target
from verify.checker.orders import at_every_order
from verify.checker.points import Finding, examine
from verify.checker.proofs import Unproved
from verify.engine.attempts import offer, try_point
from verify.engine.early_refutation import EarlyRefutation
from verify.errors import InputError, Rejected, Undecidable, Undefined
from verify.language.statement import Point
from verify.language.syntax import ONE
from verify.reductions.program import Basis, Program
from verify.reductions.question import Question
from verify.reductions.relaxations import RELAXATIONS, relaxed
from verify.solvers.bounds import propose
from verify.solvers.centres import centres
from verify.solvers.completion import completed
from verify.solvers.invariants import inductions
from verify.solvers.linear import solve
from verify.solvers.subdivision import Subdivision

# The start of a proof, and the hooks through which a solver completes it.
_Attempt: TypeAlias = tuple[dict[str, Any], dict[str, Any]]
_TRIAL_POINTS = 10
_MAX_UNROLLED = 4  # stages of a cascade; the regions multiply with each


def find_basis(program: Program) -> Basis:
    return solve(program).basis


def _attempts(evidence: Evidence, goal: int) -> Iterator[_Attempt]:
    question, hooks = evidence.questions[goal], {"find_basis": find_basis}
    yield from ((document, hooks) for document in inductions(question))
    steps = question.facts.stages[0].times if cascade_target(question) else ONE
    if steps.op != "number" or steps.value > _MAX_UNROLLED:
        return
    plain, weaker = [({"method": "regions"}, hooks)], _by_relaxations(evidence, goal, hooks)
    by_regions, again = tee(chain(plain, weaker) if question.is_exact else chain(weaker, plain))
    yield from by_regions
    if renyi := at_every_order(question):
        yield from (({"method": "orders", "proof": x}, own) for x, own in _attempts(renyi, 0))
    if free_shapes(question.statement):
        yield {"method": "direct"}, {}
    on_pairs = iter(()) if goal in evidence.proofs else _on_pairs(question, hooks)  # seldom tight
    yield from on_pairs if _needs_letters(evidence, goal) else ()
    for document, _ in again:
        from verify.solvers.calculus import find_argument  # which loads NumPy

        yield document | {"method": "calculus"}, hooks | {"find_argument": find_argument}
    yield from on_pairs
    yield from _by_boxes(evidence, goal)


def _needs_letters(evidence: Evidence, goal: int) -> bool:
    """Whether the other reductions are likely to fall short."""
    targets = evidence.questions[goal].targets
    names = {target.reduction.name if target.reduction else None for target in targets}
    return not names or bool(
        evidence.questions[goal].facts.compound or names & {None, "pair problem", "pairs of rows"}
    )


def _on_pairs(question: Question, hooks: dict[str, Any]) -> Iterator[_Attempt]:
    from verify.checker.pairs.routes import ROUTES, subjects

    for route in (route for route in ROUTES if subjects(question, route)):
        from verify.solvers.calculus import find_argument
        from verify.solvers.pair_proofs import propose as choose
        from verify.solvers.pair_proofs.attaining import find_instance

        solvers = {
            "find_argument": find_argument,
            "propose": choose,
            "find_instance": find_instance,
        }
        yield {"method": "pairs", "route": route}, hooks | solvers


def _by_relaxations(evidence: Evidence, goal: int, hooks: dict[str, Any]) -> Iterator[_Attempt]:
    for name, relaxation in RELAXATIONS.items():
        weaker = relaxed(evidence.questions[goal], relaxation)
        if weaker and _suffices_so_far(weaker, evidence.at(goal)):
            yield {"method": "regions", "relaxation": name}, hooks


def _suffices_so_far(question: Question, findings: list[Finding]) -> bool:
    """Whether a weaker bound is still within the claim at the first points."""
    for finding in findings[:_TRIAL_POINTS]:
        with suppress(Rejected, Undecidable, Undefined):
            multipliers = propose(question, finding.point).multipliers
            if not examine(
                question, replace(finding.offered, multipliers=multipliers), None
            ).agrees:
                return False
    return True


def _by_boxes(evidence: Evidence, goal: int) -> Iterator[_Attempt]:
    """Worth trying only if the bound had room to spare at every point so far."""
    if all(finding.holds and not finding.is_attained for finding in evidence.at(goal)):
        yield {"method": "boxes"}, {"guide": Subdivision()}


def try_proofs(
    evidence: Evidence,
    goal: int,
    seconds: float,
    on_pairs: float = 0.0,
    early_refutation: EarlyRefutation | None = None,
) -> list[str]:
    """Why each method failed, unless one succeeds. A failure may point to a counterexample.

    A proof on a pair may take `on_pairs` seconds if that is more, as it samples before it argues.
    """
    _try_points(evidence, goal, centres(evidence.questions[goal]))
    failures, early_refutation = [], early_refutation or EarlyRefutation(evidence, goal)
    for document, hooks in _attempts(evidence, goal):
        early_refutation.look_if_due()
        if evidence.counterexample:
            break
        try:
            with early_refutation.watching():
                allowed = max(seconds, on_pairs) if "propose" in hooks else seconds
                evidence.prove(goal, document, seconds=allowed, **hooks)
        except InputError:  # of a formula that the method built, not of the user's
            failures.append("its formulas grew past the limits")
        except Unproved as failure:
            failures.append(str(failure))
            offer(evidence, (completed(evidence.statement, found) for found in failure.instances))
            _try_points(evidence, goal, failure.points)
        else:
            return []
    return list(dict.fromkeys(failures))


def _try_points(evidence: Evidence, goal: int, points: Iterable[Point]) -> None:
    for point in points:
        if evidence.counterexample:
            break
        try_point(evidence, goal, point)
