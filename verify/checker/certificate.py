"""Check a certificate: versioned JSON with a statement as it was typed, and the evidence for it."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from verify.checker.evidence import Evidence
from verify.checker.exact_text import Decoder, expect
from verify.errors import InputError, Rejected, Undecidable
from verify.language.reader import read_claim, read_objective

FORMAT = "privacy-verify certificate"
VERSION = 1
MAX_POINTS = 5_000


def read_statement(document: Mapping[str, Any]) -> Evidence:
    """No evidence yet, for the statement that a certificate is about."""
    if document.get("format") != FORMAT:
        raise InputError(
            f"This is not a certificate: its 'format' must be '{FORMAT}'. "
            "Write one with `verify claim ... --certificate FILE`."
        )
    if document.get("version") != VERSION:
        raise InputError(
            f"The certificate has version {document.get('version')!r:.20}, and this release "
            f"reads version {VERSION}. Upgrade privacy-verify."
        )
    question = expect(document.get("question"), str, "the question")
    if question not in ("claim", "worst case"):
        raise InputError(f"The question is '{question[:40]}', not 'claim' or 'worst case'.")
    given = expect(document.get("given"), list, "the hypotheses")
    return Evidence(
        (read_claim if question == "claim" else read_objective)(
            expect(document.get("statement"), str, "the statement"),
            [expect(hypothesis, str, "a hypothesis") for hypothesis in given],
            expect(document.get("set", {}), dict, "the settings"),
        )
    )


def replay(evidence: Evidence, document: Mapping[str, Any]) -> None:
    """Check the evidence. Raises Rejected unless it yields the stated conclusion."""
    decoder = Decoder()
    present(evidence, document, decoder)
    if evidence.statement.is_claim:
        _check_verdict(evidence, document)
    else:
        _check_bounds(evidence, document, decoder)
    if missing := [name for name in evidence.lemmas if name not in _lemma_names(document)]:
        raise Rejected(f"it rests on lemmas that it does not name: {', '.join(missing)}")


def present(evidence: Evidence, document: Mapping[str, Any], decoder: Decoder) -> None:
    """Check each piece of evidence, whatever then follows from it."""
    points = expect(document.get("points", []), list, "the points")
    if len(points) > MAX_POINTS:
        raise InputError(f"The certificate has {len(points)} points; the limit is {MAX_POINTS}.")
    evidence.is_cut_short = document.get("verdict") == "undecided"
    if document.get("witness") is not None:
        evidence.consider(decoder.instance(document["witness"], evidence.statement))
    for point in points:
        _replay_point(evidence, expect(point, dict, "a point"), decoder)
    for proof in expect(document.get("proofs", []), list, "the proofs"):
        goal = expect(expect(proof, dict, "a proof").get("goal"), int, "a proof's goal")
        evidence.prove(goal, {key: value for key, value in proof.items() if key != "goal"})


def _lemma_names(document: Mapping[str, Any]) -> list[Any]:
    return expect(document.get("lemmas"), list, "the lemmas")


def _replay_point(evidence: Evidence, document: Mapping[str, Any], decoder: Decoder) -> None:
    from verify.checker.points import PointEvidence

    multipliers = {
        target: [decoder.named(table) for table in expect(tables, list, "a target's multipliers")]
        for target, tables in expect(document.get("multipliers"), dict, "the multipliers").items()
    }
    offered = document.get("witness")
    witnessed = (
        None
        if offered is None
        else evidence.consider(decoder.instance(offered, evidence.statement))
    )
    goal = expect(document.get("goal"), int, "a point's goal")
    evidence.examine(PointEvidence(goal, decoder.named(document.get("at")), multipliers), witnessed)


def _check_verdict(evidence: Evidence, document: Mapping[str, Any]) -> None:
    stated = expect(document.get("verdict"), str, "the verdict")
    if evidence.verdict == "undecided":
        raise Rejected("its evidence establishes nothing")
    if stated != evidence.verdict:
        raise Rejected(f"it says '{stated[:20]}', and its evidence gives '{evidence.verdict}'")
    if document.get("tight") is not None and document["tight"] is not evidence.tight:
        raise Rejected("its evidence does not establish what it says about tightness")


def _check_bounds(evidence: Evidence, document: Mapping[str, Any], decoder: Decoder) -> None:
    if document.get("lower") is None and document.get("upper") is None:
        raise Rejected("it states no bound")
    for side, found, sign in (("lower", evidence.lower, -1), ("upper", evidence.upper, 1)):
        if document.get(side) is not None:
            stated = decoder.number(document[side], infinite=True)
            with suppress(Undecidable):
                if found is not None and sign * found <= sign * stated:
                    continue
            raise Rejected(f"its evidence does not establish its {side} bound")
