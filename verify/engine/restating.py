"""Prove an inequality from a plainer wording of it, and of the hypotheses.

The reductions and the rules read a quantity that stands alone on its side. The plainer claim gets
the usual attempts, and is then the one step of a chain.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from verify.checker.evidence import Evidence
from verify.deadline import Deadline
from verify.engine.attempts import offer
from verify.engine.goals import Goal, goals_of, work_through
from verify.errors import InputError, OutOfTime, Rejected, Undecidable
from verify.language.syntax import Node, apply, as_typed
from verify.language.vocabulary import QUANTITIES, quantities
from verify.reductions.question import Question

_GLUE_SECONDS = 1.0


def chain_plainly(goal: Goal) -> None:
    """A chain is looked for only once, in the plainer wording if there is one."""
    if not goal.evidence.is_established(goal.goal):
        from verify.engine.chaining.plain_forms import simplified

        claim, premises = simplified(typed := _inequality(goal)), _premises(goal)
        if not ((premises or claim != typed) and _tried(goal, claim, premises)):
            goal.chain()


def prove_solved(goal: Goal) -> None:
    if not goal.evidence.is_established(goal.goal):
        from verify.engine.chaining.plain_forms import isolated, simplified

        if (claim := isolated(plain := simplified(_inequality(goal)))) != plain:
            with suppress(OutOfTime), Deadline(goal.effort.seconds / 2):
                _tried(goal, claim, _premises(goal))


def _inequality(goal: Goal) -> Node:
    question = goal.evidence.questions[goal.goal]
    assert question.larger
    return apply("<" if question.strict else "<=", question.smaller, question.larger)


def _premises(goal: Goal) -> list[Node]:
    """The plainer form of each hypothesis on quantities that has one."""
    from verify.engine.chaining.plain_forms import isolated, simplified

    hypotheses = goal.evidence.statement.hypotheses
    forms = (isolated(simplified(h)) for h in hypotheses if quantities(h))
    return [form for form in dict.fromkeys(forms) if form not in hypotheses]


def _tried(goal: Goal, claim: Node, premises: Sequence[Node]) -> bool:
    """Whether the claim implies the inequality, and so was worked on."""
    from verify.checker.chaining.steps import further_claim
    from verify.engine.chaining.rules import claim_step

    question = goal.evidence.questions[goal.goal]
    with suppress(Rejected, InputError):
        plainer = Evidence(further_claim(question.statement, claim, *premises))
        if (opaque := _opaque_parts(question, claim, premises)) is None:
            return False
        stages = Goal.try_first_points, Goal.prove_briefly, Goal.chain, Goal.prove_unchained
        work_through(goals_of(plainer, goal.effort), *stages)
        if plainer.counterexample:
            offer(goal.evidence, [plainer.counterexample.instance])
        elif plainer.is_established(0):
            steps = [claim_step(plainer, premises)]
            proof = {"method": "chaining", "steps": steps, "opaque": list(map(as_typed, opaque))}
            goal.evidence.prove(goal.goal, proof, seconds=goal.effort.seconds)
            goal.was_hurried = False  # the typed wording is not worth a patient second try
        return True
    return False


def _opaque_parts(question: Question, claim: Node, premises: Sequence[Node]) -> list[Node] | None:
    """Those with which z3 derives the inequality from the claim. The more, the easier for it."""
    from verify.checker.chaining import MAX_OPAQUE, parts, require_follows
    from verify.checker.chaining.steps import Step

    assert question.larger
    own = {*parts(question.smaller), *parts(question.larger)}
    shared = _outermost(claim, own.__contains__)
    in_parameters = _outermost(claim, lambda part: part in own and not quantities(part))
    for found in dict.fromkeys([tuple(shared), tuple(in_parameters), ()]):
        opaque = list(dict.fromkeys(found))[:MAX_OPAQUE]
        with suppress(Rejected, Undecidable, ArithmeticError):
            require_follows(question, [Step([claim], premises)], _GLUE_SECONDS, opaque)
            return opaque
    return None


def _outermost(formula: Node, is_wanted: Callable[[Node], bool]) -> Iterator[Node]:
    for arg in (arg for arg in formula.args if arg.args and arg.op not in QUANTITIES):
        yield from [arg] if is_wanted(arg) else _outermost(arg, is_wanted)
