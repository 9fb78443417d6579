"""Certificates: versioned JSON that holds a statement as it was typed, and the evidence for it."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from verify.arithmetic import Interval, above, below, to_text
from verify.checker.evidence import Evidence
from verify.checker.exact_text import Decoder, encode, encode_instance, expect
from verify.errors import InputError, Rejected, Undecidable
from verify.language.evaluate import Scope
from verify.language.reader import read_claim, read_objective
from verify.model.instance import Instance

if TYPE_CHECKING:
    from verify.checker.points import Finding

FORMAT = "privacy-verify certificate"
VERSION = 1
MAX_POINTS = 5_000
_MAX_DEFINITION = 200  # characters; a longer value is left for the reader to compute


def described(evidence: Evidence, scope: Scope) -> Instance:
    """An admitted instance, with the value of every name in the statement."""
    values = {key: scope(formula) for key, formula in evidence.statement.definitions.items()}
    shown = {
        key: value
        for key, value in values.items()
        if not isinstance(value, Interval) and len(to_text(value)) <= _MAX_DEFINITION
    }
    return scope.instance.with_parameters({**shown, **scope.values})


def write(evidence: Evidence, every_point: bool = False) -> dict[str, Any]:
    statement, witness = evidence.statement, evidence.counterexample or evidence.example
    document = {
        "format": FORMAT,
        "version": VERSION,
        "question": "claim" if statement.is_claim else "worst case",
        "statement": statement.text,
        "given": list(statement.given),
        "set": dict(statement.settings),
        **_conclusion(evidence),
        "lemmas": sorted(evidence.lemmas),
        "witness": witness and encode_instance(described(evidence, witness)),
    }
    if evidence.counterexample:
        return document
    proofs = [{"goal": goal, **proof.document} for goal, proof in evidence.proofs.items()]
    findings = evidence.findings if every_point else _needed(evidence)
    return document | {"points": list(map(_write_point, findings)), "proofs": proofs}


def _conclusion(evidence: Evidence) -> dict[str, Any]:
    if evidence.statement.is_claim:
        return {"verdict": evidence.verdict, "tight": evidence.tight}
    lower, upper = evidence.lower, evidence.upper
    return {
        "lower": None if lower is None else to_text(below(lower)),
        "upper": None if upper is None else to_text(above(upper)),
    }


def _needed(evidence: Evidence) -> list[Finding]:
    """A goal with a proof needs no point but its widest gap, or those that show it tight."""
    gaps = [f for f in evidence.findings if f.gap is not None] if evidence.proofs else []
    widest = max(gaps, key=lambda finding: finding.gap or 0, default=None)
    if evidence.verdict != "proved" and evidence.tight:
        return evidence.findings
    settled = {goal for goal, proof in evidence.proofs.items() if proof.tight or not evidence.tight}
    return [f for f in evidence.findings if f.goal not in settled or f is widest]


def _write_point(finding: Finding) -> dict[str, Any]:
    offered = finding.offered
    return {
        "goal": offered.goal,
        "at": encode(offered.point),
        "multipliers": encode(offered.multipliers),
        "witness": finding.witnessed and encode_instance(finding.witnessed.instance),
    }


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
