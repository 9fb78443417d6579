"""Prove an inequality from steps that are each known, with every quantity as an unknown.

On any instance the quantities have some values in their ranges. Those values meet the hypotheses,
and the conclusions of each step whose premises they meet. z3 shows that such values cannot break
the inequality.

A proof may also name *opaque* parts of the inequality, which then are unknowns too. Wherever the
inequality has a value, so has each part, and the unknown ranges over every value, infinite or not.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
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
from verify.language.syntax import ZERO, Node, as_typed, compares_objects
from verify.language.vocabulary import QUANTITIES, quantities
from verify.reductions.question import Question

MAX_STEPS = 40
MAX_OPAQUE = 6


def check(question: Question, document: Mapping[str, Any], seconds: float = SECONDS) -> Proof:
    listed = expect(document.get("steps"), list, "the steps of a proof")
    if len(listed) > MAX_STEPS:
        raise InputError(f"A proof by chaining has {len(listed)} steps; the limit is {MAX_STEPS}.")
    try:
        steps = [read_step(question.statement, expect(step, dict, "a step")) for step in listed]
    except (InputError, Rejected) as error:
        raise Unproved(f"one of its steps fails: {error}") from error
    opaque = _read_opaque(question, document)
    require_follows(question, steps, seconds, opaque)
    proofs = [p for step in steps if step.evidence for p in step.evidence.proofs.values()]
    trusts = dict.fromkeys([smt.TRUST, *(tool for proof in proofs for tool in proof.trusts)])
    lemmas = {name: text for step in steps for name, text in step.lemmas.items()}
    named = {"opaque": list(map(as_typed, opaque))} if opaque else {}
    written = {"method": "chaining", "steps": listed, **named}
    return Proof(written, lemmas, tuple(trusts), details=steps)


def parts(formula: Node) -> Iterator[Node]:
    """Its subformulas, other than those inside a quantity, each before its own."""
    yield formula
    for arg in () if formula.op in QUANTITIES else formula.args:
        yield from parts(arg)


def _read_opaque(question: Question, document: Mapping[str, Any]) -> list[Node]:
    texts = expect(document.get("opaque", []), list, "the opaque parts")
    if len(texts) > MAX_OPAQUE:
        raise InputError(f"A proof has {len(texts)} opaque parts; the limit is {MAX_OPAQUE}.")
    sides = (question.smaller, question.larger or ZERO) if texts else ()
    known = {as_typed(part): part for side in sides for part in parts(side)}
    if not all(expect(text, str, "an opaque part") in known for text in texts):
        raise Unproved("only a part of the inequality can be opaque")
    return [known[text] for text in texts]


def require_follows(
    question: Question, steps: Sequence[Step], seconds: float, opaque: Sequence[Node] = ()
) -> None:
    def follows(branch: Branch) -> None:
        scope = _unknowns(question, steps, branch, opaque)
        failure = violation(question, branch, scope)
        for step in steps:
            with suppress(Undefined):  # in this case the step says nothing
                _assume(step, branch, scope)
        if branch.search(failure) is not None:
            raise Unproved("z3 could not derive the claim from the steps")

    list(each_case(follows, seconds))


def _unknowns(
    question: Question, steps: Sequence[Step], branch: Branch, opaque: Sequence[Node]
) -> Scope:
    """Symbols for the parameters and the quantities, with the hypotheses on them assumed."""
    statement = question.statement
    relations = [r for step in steps for r in (*step.conclusions, *step.premises)]
    used = _quantities([question.smaller, question.larger or ZERO, *relations])
    values = {p: branch.symbol(p, whole=p in statement.integers) for p in statement.parameters}
    scope = Scope(values | {x.text: branch.unknown(x) for x in dict.fromkeys([*used, *opaque])})
    hidden = {part for formula in opaque for part in parts(formula)}
    with branch.reading_the_statement():
        for node in (node for node in powers(question) if node not in hidden):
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
