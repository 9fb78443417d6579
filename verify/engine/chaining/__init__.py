"""Find a proof by chaining: replace quantities by their bounds, until what is left can be proved.

The search is breadth first, so the chain is as short as can be. A claim on the way is dropped as
soon as it fails on a sample. The last one is put to the other methods of proof.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from verify.checker.chaining import require_follows
from verify.checker.chaining.steps import Step, further_claim
from verify.checker.evidence import Evidence
from verify.deadline import Deadline
from verify.engine.attempts import try_point
from verify.engine.chaining.bounds import Bounds
from verify.engine.chaining.conversions import conversions
from verify.engine.chaining.rules import Application, Rule, built_in_rules, claim_step, lemma_rules
from verify.engine.chaining.samples import Samples
from verify.engine.provers import try_proofs
from verify.errors import InputError, Rejected, Undecidable
from verify.language.statement import Statement
from verify.language.syntax import INFINITY, ZERO, Node, apply, as_typed
from verify.language.vocabulary import quantities
from verify.reductions.question import Question, signs
from verify.solvers.points import designed_points

_MAX_REWRITES, _MAX_CLAIMS = 5, 400
_POINTS = 6
_GLUE_SECONDS = 1.0


class Claim(NamedTuple):
    """It implies the goal by the applications, even if it holds only under the premises."""

    relation: Node
    applications: Sequence[Application] = ()
    rewrites: int = 0
    premises: Sequence[Node] = ()


def chains(
    question: Question, own_rules: Sequence[Rule], seed: int, deadline: Deadline
) -> Iterator[dict[str, Any]]:
    """Proofs whose steps are each established, and from which the inequality seems to follow."""
    return _chains(question, [*own_rules, *built_in_rules()], seed, deadline)


def _chains(
    question: Question, rules: Sequence[Rule], seed: int, deadline: Deadline
) -> Iterator[dict[str, Any]]:
    for claim in islice(stronger_claims(question, rules, seed), _MAX_CLAIMS):
        if deadline.has_passed:
            return
        if proof := proof_of(question, claim, deadline):
            yield proof


def proof_of(question: Question, claim: Claim, deadline: Deadline) -> dict[str, Any] | None:
    with suppress(Rejected, InputError, Undecidable, ArithmeticError):
        if (steps := _steps(question, claim, deadline)) is not None:
            return {"method": "chaining", "steps": steps}
    return None


def stronger_claims(question: Question, rules: Sequence[Rule], seed: int) -> Iterator[Claim]:
    """An objective is taken as the claim that it is at most infinity."""
    bounds = Bounds(question.statement, rules)
    goal = apply("<" if question.strict else "<=", question.smaller, question.larger or INFINITY)
    queue, seen, samples = deque([Claim(goal)]), {goal}, None
    converted = (Claim(goal, steps, premises=known) for known, steps in conversions(bounds, goal))
    yield from () if question.statement.parameters else converted  # a point settles each
    while queue:
        for claim in _rewritten(queue.popleft(), bounds):
            if claim.relation not in seen:
                samples = samples or Samples(question, seed)
                premises = (p for a in claim.applications for p in a.step.premises)
                if not samples.allow(claim.relation):
                    seen.add(claim.relation)
                elif all(map(samples.allow, premises)):  # else other rules may yet lead to it
                    seen.add(claim.relation)
                    yield claim
                    queue += [claim] * (claim.rewrites < _MAX_REWRITES)
        yield from converted


def _rewritten(claim: Claim, bounds: Bounds) -> Iterator[Claim]:
    """With one quantity replaced, on one side, by a bound that can only make the claim harder.

    Or replaced as a whole, by the premise of a lemma that concludes it.
    """

    def then(relation: Node, applications: Sequence[Application]) -> Claim:
        return Claim(relation, [*claim.applications, *applications], claim.rewrites + 1)

    for position, side in enumerate(claim.relation.args):
        for quantity, sign in dict.fromkeys(signs(side, -1 if position else 1)):
            for formula, applications in bounds.of(quantity, sign > 0):
                sides = list(claim.relation.args)
                with suppress(InputError):
                    sides[position] = side.substitute({quantity.text: formula})
                    yield then(apply(claim.relation.op, *sides), applications)
    if INFINITY not in claim.relation.args:
        yield from (then(*found) for found in bounds.premises_for(claim.relation))


def _steps(question: Question, claim: Claim, deadline: Deadline) -> list[Any] | None:
    """The cheap tests come first: the last claim at a few points, and then the algebra."""
    if (relations := _further_claims(question, claim)) is None:
        return None
    ending = []
    for relation in relations:
        further = Evidence(further_claim(question.statement, relation, *claim.premises))
        if not (_seems_provable(further) and _is_proved(further, deadline)):
            return None
        ending.append(claim_step(further, claim.premises))
    steps: list[Any] = []
    for rule, values, _ in claim.applications:
        if (source := rule.source(lambda statement: _proved(statement, deadline))) is None:
            return None
        steps.append({**source, "with": {key: as_typed(value) for key, value in values.items()}})
    return steps + ending


def _further_claims(question: Question, claim: Claim) -> list[Node] | None:
    """Those with which z3 closes the chain: the last claim, and premises that need calculus."""
    statement, (smaller, larger) = question.statement, claim.relation.args
    known = [application.step for application in claim.applications]
    given = {q for h in statement.hypotheses for q in quantities(h)}
    premises = (premise for step in known for premise in step.premises)
    hard = [p for p in dict.fromkeys(premises) if _is_hard(p) and p not in statement.hypotheses]

    def follows(relations: list[Node]) -> bool:
        with suppress(Rejected, Undecidable):
            require_follows(question, [*known, Step(relations, claim.premises)], _GLUE_SECONDS)
            return True
        return False

    left, right = set(quantities(smaller)), set(quantities(larger))
    if left - right <= given and (left or right <= given) and not claim.premises:
        for relations in [[], *([premise] for premise in hard)]:
            if follows(relations):
                return relations
    is_likely = smaller != larger and _seems_provable(
        Evidence(further_claim(statement, claim.relation, *claim.premises))
    )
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
        for proof in islice(_chains(question, lemma_rules(), 0, deadline), 1):
            evidence.prove(goal, proof)
    return evidence if all(map(evidence.is_established, range(len(evidence.questions)))) else None
