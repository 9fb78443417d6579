"""Prove an inequality from steps that are each known, with every quantity as an unknown.

On any instance the quantities have some values in their ranges. Those values meet the hypotheses,
and the conclusions of each step whose premises they meet. z3 shows that such values cannot break
the inequality.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from verify.arithmetic import is_infinite
from verify.checker.chaining.steps import Step, read_step
from verify.checker.exact_text import expect
from verify.checker.proofs import SECONDS, Proof, Unproved
from verify.checker.regions import powers, violation
from verify.checker.symbolic import smt
from verify.checker.symbolic.cases import Branch, each_case
from verify.checker.symbolic.logic import all_of, implies
from verify.checker.symbolic.term import as_logic
from verify.errors import InputError, Rejected, Undefined
from verify.language.evaluate import Scope
from verify.language.syntax import ZERO, Node, compares_objects
from verify.language.vocabulary import quantities
from verify.reductions.question import Question

MAX_STEPS = 40


def check(question: Question, document: Mapping[str, Any], seconds: float = SECONDS) -> Proof:
    listed = expect(document.get("steps"), list, "the steps of a proof")
    if len(listed) > MAX_STEPS:
        raise InputError(f"A proof by chaining has {len(listed)} steps; the limit is {MAX_STEPS}.")
    try:
        steps = [read_step(question.statement, expect(step, dict, "a step")) for step in listed]
    except (InputError, Rejected) as error:
        raise Unproved(f"one of its steps fails: {error}") from error
    require_follows(question, steps, seconds)
    proofs = [p for step in steps if step.evidence for p in step.evidence.proofs.values()]
    trusts = dict.fromkeys([smt.TRUST, *(tool for proof in proofs for tool in proof.trusts)])
    lemmas = {name: text for step in steps for name, text in step.lemmas.items()}
    return Proof({"method": "chaining", "steps": listed}, lemmas, tuple(trusts), details=steps)


def require_follows(question: Question, steps: Sequence[Step], seconds: float) -> None:
    def follows(branch: Branch) -> None:
        scope = _unknowns(question, steps, branch)
        failure = violation(question, branch, scope)
        for step in steps:
            with suppress(Undefined):  # in this case the step says nothing
                _assume(step, branch, scope)
        if branch.search(failure) is not None:
            raise Unproved("z3 could not derive the claim from the steps")

    list(each_case(follows, seconds))


def _unknowns(question: Question, steps: Sequence[Step], branch: Branch) -> Scope:
    """Symbols for the parameters and the quantities, with the hypotheses on them assumed."""
    statement = question.statement
    relations = [r for step in steps for r in (*step.conclusions, *step.premises)]
    used = _quantities([question.smaller, question.larger or ZERO, *relations])
    values = {p: branch.symbol(p, whole=p in statement.integers) for p in statement.parameters}
    scope = Scope(values | {quantity.text: branch.unknown(quantity) for quantity in used})
    with branch.reading_the_statement():
        for node in powers(question):
            scope(node)
        for hypothesis in statement.hypotheses:
            if not compares_objects(hypothesis) and set(quantities(hypothesis)) <= set(used):
                branch.assume(scope.truth(hypothesis))
    return scope


def _quantities(formulas: Iterable[Node]) -> list[Node]:
    return list(dict.fromkeys(quantity for formula in formulas for quantity in quantities(formula)))


def _assume(step: Step, branch: Branch, scope: Scope) -> None:
    if any(is_infinite(scope(formula)) for formula in step.finite):
        return
    premises = all_of([as_logic(scope.truth(premise)) for premise in step.premises])
    conclusions = all_of([as_logic(scope.truth(relation)) for relation in step.conclusions])
    branch.assume(implies(premises, conclusions))
