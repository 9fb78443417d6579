"""The evidence for a statement as a text that people can read."""

from collections.abc import Iterator
from typing import Any

from verify.arithmetic import above, is_infinite
from verify.checker.evidence import Evidence
from verify.checker.points import Finding
from verify.checker.proofs import SECONDS
from verify.deadline import Deadline
from verify.errors import Undecidable
from verify.language.parser import parse
from verify.language.statement import Statement
from verify.language.syntax import Node, apply, name
from verify.lazy import late
from verify.results.certificate import described
from verify.results.document import Block, heading, joined, listed, paragraph, stated
from verify.results.dual_text import Notation, lemma_blocks, short
from verify.results.latex import chained
from verify.results.scope import claim_scope
from verify.results.typesetting import typeset
from verify.results.typical import typical

_composition_blocks = late("verify.results.composition_text", "composition_blocks")
_deciding = late("verify.results.deciding", "at_a_point")
_pair_blocks = late("verify.results.pair_text", "pair_blocks")
_priced_blocks = late("verify.results.information_text", "priced_blocks")
_ONE_POINT = "This is no proof for all parameters. It shows the bound at one of the points tried."
_DIRECT = (
    "Every entry of each mechanism and distribution is an unknown, and each quantity is written "
    "out by its definition. z3 shows that no entries meet the hypotheses and break the claim."
)


def proof_text(evidence: Evidence, trusts: list[str], format: str = "text") -> str:
    closing = paragraph(
        f"This rests on: {'; '.join(['the lemmas'] * bool(evidence.lemmas) + trusts)}."
    )
    return typeset([*_statement(evidence), *_evidence(evidence), closing], format)


def hypotheses_of(statement: Statement) -> list[str | Node]:
    """As they were given, and then the names that were set."""
    fixed = [
        apply("==", name(key), parse(value)[0]) if isinstance(value, str) else f"{key} as set"
        for key, value in statement.settings.items()
    ]
    return [*(chained(parse(text)) for text in statement.given), *fixed]


def _statement(evidence: Evidence) -> Iterator[Block]:
    statement = evidence.statement
    given = joined(([part] for part in hypotheses_of(statement)), "; ")
    yield heading("Claim" if statement.is_claim else "Objective")
    yield stated(chained(parse(statement.text)), *([", given ", *given] if given else []), ".")
    if statement.is_claim:
        yield paragraph(f"Verdict: {evidence.verdict}. Scope: {claim_scope(evidence)}.")


def _evidence(evidence: Evidence) -> Iterator[Block]:
    if evidence.counterexample:
        yield from _counterexample(evidence)
        return
    lemmas = evidence.lemmas
    if len(evidence.proofs) == len(evidence.questions):  # the points then only show a gap
        lemmas = {key: text for x in evidence.proofs.values() for key, text in x.lemmas.items()}
    if lemmas:
        yield from (heading("Reduction"), *lemma_blocks(lemmas))
    yield from _of_each_inequality(evidence)


def _of_each_inequality(evidence: Evidence) -> Iterator[Block]:
    for goal, question in enumerate(evidence.questions):
        if question.larger and len(evidence.questions) > 1:
            yield heading(f"Inequality {goal + 1}")
            yield paragraph(
                apply("<" if question.strict else "<=", question.smaller, question.larger)
            )
        if _is_by_composition(evidence, goal):
            yield from _composition_blocks(question)
        yield from (
            _for_all_parameters(evidence, goal)
            if goal in evidence.proofs
            else _at_a_point(evidence, goal)
        )


def _is_by_composition(evidence: Evidence, goal: int) -> bool:
    proof = evidence.proofs.get(goal)
    is_chained = proof and proof.document["method"] in ("chaining", "ceiling")
    lemmas = (proof or evidence.questions[goal]).lemmas
    return bool({"additivity", "dominating-pairs"} & lemmas.keys()) and not is_chained


def _for_all_parameters(evidence: Evidence, goal: int) -> list[Block]:
    proof = evidence.proofs[goal]
    method = proof.document["method"]
    account = [text for text in proof.details if isinstance(text, str)]
    if method == "chaining":
        from verify.results.chain_text import chain_blocks

        return list(chain_blocks(proof, evidence, _of_each_inequality))
    if method == "ceiling":
        (claim,) = proof.details
        return [
            paragraph("The upper bound is ", claim.statement.goals[0], "."),
            *_of_each_inequality(claim),
        ]
    if method == "orders":
        (members,) = proof.details
        added = members.statement.hypotheses[len(evidence.statement.hypotheses) :]
        return [
            paragraph(
                "The left side is a supremum. By its definition, it is enough that ",
                members.statement.goals[0],
                " wherever:",
            ),
            listed([relation] for relation in added),
            *_of_each_inequality(members),
        ]
    if method == "calculus":
        from verify.results.calculus.cases import calculus_blocks

        return list(calculus_blocks(proof))
    if method == "pairs":
        from verify.results.calculus.pairs import attained_blocks, pair_proof_blocks

        return [*pair_proof_blocks(proof), *attained_blocks(evidence.questions[goal], proof)]
    if method == "regions" and proof.details and not account:
        from verify.results.region_text import region_blocks

        try:
            with Deadline(SECONDS):
                return list(region_blocks(proof))
        except Undecidable as error:
            account = [f"The regions are in the certificate. They are not shown here: {error}."]
    if method == "induction":
        from verify.results.region_text import step_blocks

        return [heading("Proof"), *map(paragraph, account), *step_blocks(proof)]
    return [heading("Proof"), *map(paragraph, account or [_DIRECT] * (method == "direct"))]


def _at_a_point(evidence: Evidence, goal: int) -> Iterator[Block]:
    findings, is_claim = evidence.at(goal), evidence.statement.is_claim
    highest = max(findings, key=lambda finding: above(finding.upper), default=None)
    if (finding := typical(findings) if is_claim else highest) is None:
        yield paragraph("There is no dual to show.")
        return
    yield heading("Bound")
    if is_claim and finding.question.coordinates:
        yield paragraph(_ONE_POINT)
    yield from _point_blocks(finding)
    if finding.question.larger and finding.question.larger.op != "number":
        yield paragraph(
            "On the other side, ", apply(">=", finding.question.larger, short(finding.bound)), "."
        )
    if is_claim and not finding.agrees:
        yield paragraph("This bound is too weak to settle the claim, even at this point.")


def _counterexample(evidence: Evidence) -> Iterator[Block]:
    scope, goal = evidence.counterexample, evidence.broken_goal
    assert scope
    assert goal
    instance = described(evidence, scope)
    values = {**instance.parameters, **instance.objects}
    values["counts"] = instance.counts
    yield heading("Counterexample")
    yield listed([apply("==", name(k), _shown(v))] for k, v in values.items() if v is not None)
    left, right = (short(scope(side)) for side in goal.args)
    is_as_typed = [part.op for part in parse(evidence.statement.text)] == [goal.op]
    yield paragraph(
        "It meets every hypothesis and breaks ", "the claim" if is_as_typed else goal,
        ": the left side is ", left, " and the right side is ", right, ".",
    )  # fmt: skip


def _shown(value: Any) -> Node:
    return apply("list", *map(_shown, value)) if isinstance(value, tuple | list) else short(value)


def _point_blocks(finding: Finding) -> Iterator[Block]:
    question, point = finding.question, finding.point
    if point:
        values = [[apply("==", parse(key)[0], short(value))] for key, value in point.items()]
        yield paragraph("Let ", *joined(values, ", "), ".")
    for dual in _deciding(finding):
        if problem := getattr(dual.program, "problem", None):
            yield from _pair_blocks(problem, dual)
        elif not dual.program.constraints and not is_infinite(dual.bound):
            yield from _priced_blocks(dual)
        elif dual.program.constraints:
            yield from Notation(question.statement.parameters).sum_of_constraints(dual)
    yield paragraph("So ", apply("<=", question.smaller, short(finding.upper)), ".")
