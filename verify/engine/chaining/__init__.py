"""Find a proof by chaining: replace quantities by their bounds, until what is left can be proved.

The last claim of a chain is put to the other methods of proof.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import Any

from verify.checker.chaining import require_follows
from verify.checker.chaining.steps import Step, further_claim
from verify.checker.evidence import Evidence
from verify.deadline import Deadline
from verify.engine.attempts import try_point
from verify.engine.chaining.formulas import by_formulas
from verify.engine.chaining.means import with_means
from verify.engine.chaining.rules import Rule, claim_step, lemma_rules
from verify.engine.chaining.stronger import StrongerClaim, stronger_claims
from verify.engine.provers import try_proofs
from verify.errors import InputError, Rejected, Undecidable
from verify.language.statement import Statement
from verify.language.syntax import ZERO, Node, as_typed
from verify.language.vocabulary import quantities
from verify.reductions.question import Question
from verify.solvers.points import designed_points

_MAX_CLAIMS = 400
_POINTS = 6
_GLUE_SECONDS = 1.0


def chains(
    question: Question, own_rules: Sequence[Rule], seed: int, deadline: Deadline
) -> Iterator[dict[str, Any]]:
    """Proofs whose steps are each established, and from which the inequality seems to follow."""
    yield from _proofs(question, by_formulas(question, own_rules, seed), deadline)
    if question.targets or question.levels:
        rules = with_means(question, own_rules)
        yield from _proofs(question, stronger_claims(question, rules, seed), deadline)


def _proofs(
    question: Question, claims: Iterator[StrongerClaim], deadline: Deadline
) -> Iterator[dict[str, Any]]:
    for claim in islice(claims, _MAX_CLAIMS):
        if deadline.has_passed:
            return
        if proof := proof_of(question, claim, deadline):
            yield proof


def proof_of(question: Question, claim: StrongerClaim, deadline: Deadline) -> dict[str, Any] | None:
    with suppress(Rejected, InputError, Undecidable, ArithmeticError):
        if (steps := _steps(question, claim, deadline)) is not None:
            return {
                "method": "chaining",
                "steps": steps,
                "opaque": list(map(as_typed, claim.opaque)),
            }
    return None


def _steps(question: Question, claim: StrongerClaim, deadline: Deadline) -> list[Any] | None:
    """The cheap tests come first: the last claim at a few points, and then the algebra."""

    @cache
    def if_likely(relation: Node) -> Evidence | None:
        further = Evidence(further_claim(question.statement, relation, *claim.premises))
        is_reworded_goal = not claim.applications
        return further if _seems_provable(further) or is_reworded_goal else None

    if (relations := _further_claims(question, claim, if_likely)) is None:
        return None
    ending = []
    for further in map(if_likely, relations):
        if not (further and _is_proved(further, deadline)):
            return None
        ending.append(claim_step(further, claim.premises))
    steps: list[Any] = []
    for rule, values, _ in claim.applications:
        if (source := rule.source(lambda statement: _proved(statement, deadline))) is None:
            return None
        steps.append({**source, "with": {key: as_typed(value) for key, value in values.items()}})
    return steps + ending


def _further_claims(
    question: Question, claim: StrongerClaim, if_likely: Callable[[Node], Evidence | None]
) -> list[Node] | None:
    """Those with which z3 closes the chain: the last claim, and premises that need calculus."""
    statement, (smaller, larger) = question.statement, claim.relation.args
    known = [application.step for application in claim.applications]
    given = {q for h in statement.hypotheses for q in quantities(h)}
    premises = (premise for step in known for premise in step.premises)
    hard = [p for p in dict.fromkeys(premises) if _is_hard(p) and p not in statement.hypotheses]

    def follows(relations: list[Node]) -> bool:
        with suppress(Rejected, Undecidable):
            steps = [*known, Step(relations, claim.premises)]
            require_follows(question, steps, _GLUE_SECONDS, claim.opaque)
            return True
        return False

    left, right = set(quantities(smaller)), set(quantities(larger))
    if left - right <= given and (left or right <= given) and not claim.premises:
        for relations in [[], *([premise] for premise in hard)]:
            if follows(relations):
                return relations
    is_likely = smaller != larger and (not known or if_likely(claim.relation))
    return [claim.relation] if is_likely and follows([claim.relation]) else None


def _is_hard(premise: Node) -> bool:
    """Whether it compares two formulas in the parameters."""
    return not quantities(premise) and all(side.names for side in premise.args)


def _seems_provable(evidence: Evidence) -> bool:
    """Whether a bound over all objects agrees with it at a few points.

    A point encloses each side by itself, which says nothing if both have the one quantity.
    """
    for goal, question in enumerate(evidence.questions):
        if len(found := quantities(question.smaller)) == 1 and found == quantities(
            question.larger or ZERO
        ):
            return True
        for point in islice(designed_points(question, 4 * _POINTS), _POINTS):
            finding = try_point(evidence, goal, point)
            if evidence.counterexample or (finding and not finding.agrees):
                return False
    return bool(evidence.findings)


def _is_proved(evidence: Evidence, deadline: Deadline) -> bool:
    goals = range(len(evidence.questions))
    for goal in goals:
        if not evidence.is_established(goal) and not deadline.has_passed:
            try_proofs(evidence, goal, deadline.left / 2)
    return all(map(evidence.is_established, goals))


def _proved(statement: Statement, deadline: Deadline) -> Evidence | None:
    evidence = Evidence(statement)
    if not all(question.coordinates for question in evidence.questions):
        _seems_provable(evidence)  # the one point is its proof
    if _is_proved(evidence, deadline):
        return evidence
    for goal, question in enumerate(evidence.questions):  # by the lemmas alone, so that this ends
        claims = stronger_claims(question, lemma_rules(), 0)
        for proof in islice(_proofs(question, claims, deadline), 1):
            evidence.prove(goal, proof)
    return evidence if all(map(evidence.is_established, range(len(evidence.questions)))) else None
