"""The evidence for a statement as a text that people can read."""

from collections.abc import Iterator

from verify.arithmetic import above
from verify.checker.case import Case
from verify.checker.certificate import described
from verify.errors import Undecidable
from verify.language.parser import parse
from verify.language.syntax import Node, apply, name
from verify.results.document import Block, Line, heading, joined, listed, paragraph, typeset
from verify.results.dual_text import lemma_blocks, point_blocks, short
from verify.results.scope import claim_scope
from verify.results.typical import typical

_ONE_POINT = "This is no proof for all parameters. It shows the bound at one of the points tried."
_DIRECT = (
    "Every entry of K, P and Q is an unknown, and each quantity is written out by its definition. "
    "z3 shows that no entries meet the hypotheses and break the claim."
)


def proof_text(case: Case, trusts: list[str], format: str = "text") -> str:
    closing = paragraph(f"This rests on: {'; '.join(['the lemmas'] * bool(case.lemmas) + trusts)}.")
    return typeset([*_statement(case), *_evidence(case), closing], format)


def _statement(case: Case) -> Iterator[Block]:
    statement = case.statement
    given: list[Line] = [[relation] for text in statement.given for relation in parse(text)]
    given += [
        [apply("==", name(key), parse(value)[0]) if isinstance(value, str) else f"{key} as set"]
        for key, value in statement.settings.items()
    ]
    claimed = joined(([part] for part in parse(statement.text)), " and ")
    yield heading("Claim" if statement.is_claim else "Objective")
    yield paragraph(*claimed, *([", given ", *joined(given, "; ")] if given else []), ".")
    if statement.is_claim:
        yield paragraph(f"Verdict: {case.verdict}. Scope: {claim_scope(case)}.")


def _evidence(case: Case) -> Iterator[Block]:
    if case.counterexample:
        yield from _counterexample(case)
        return
    if case.lemmas:
        yield from (heading("Reduction"), *lemma_blocks(case.lemmas))
    for goal, question in enumerate(case.questions):
        if question.larger and len(case.questions) > 1:
            yield heading(f"Inequality {goal + 1}")
            yield paragraph(
                apply("<" if question.strict else "<=", question.smaller, question.larger)
            )
        yield from (
            _for_all_parameters(case, goal) if goal in case.proofs else _at_a_point(case, goal)
        )


def _for_all_parameters(case: Case, goal: int) -> list[Block]:
    proof = case.proofs[goal]
    method = proof.document["method"]
    account = [text for text in proof.details if isinstance(text, str)]
    if method == "regions" and proof.details and not account:
        from verify.results.region_text import region_blocks

        try:
            return list(region_blocks(proof))
        except Undecidable as error:
            account = [f"The regions are in the certificate. They are not shown here: {error}."]
    return [heading("Proof"), *map(paragraph, account or [_DIRECT] * (method == "direct"))]


def _at_a_point(case: Case, goal: int) -> Iterator[Block]:
    findings, is_claim = case.at(goal), case.statement.is_claim
    highest = max(findings, key=lambda finding: above(finding.upper), default=None)
    if (finding := typical(findings) if is_claim else highest) is None:
        yield paragraph("There is no dual to show.")
        return
    yield heading("Bound")
    if is_claim and finding.question.coordinates:
        yield paragraph(_ONE_POINT)
    yield from point_blocks(finding)
    if finding.question.larger and finding.bound is not None:
        yield paragraph(
            "On the other side, ", apply(">=", finding.question.larger, short(finding.bound)), "."
        )


def _counterexample(case: Case) -> Iterator[Block]:
    scope, goal = case.counterexample, case.broken_goal
    assert scope
    assert goal
    instance = described(case, scope)
    values = {**instance.parameters, **{o: getattr(instance, o) for o in ("K", "P", "Q")}}
    values["counts"] = instance.counts
    yield heading("Counterexample")
    yield listed([apply("==", name(k), _shown(v))] for k, v in values.items() if v is not None)
    sides = ([apply("==", side, short(scope(side)))] for side in goal.args if side.op != "number")
    yield paragraph(
        "It meets every hypothesis and breaks ", goal, ": ", *joined(sides, " and "), "."
    )


def _shown(value: object) -> Node:
    return apply("list", *map(_shown, value)) if isinstance(value, tuple | list) else short(value)
