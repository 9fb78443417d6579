"""Bring an older certificate's evidence to the form that the checker reads. It decides nothing."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from verify.checker.certificate import MAX_POINTS
from verify.checker.evidence import Evidence
from verify.checker.exact_text import Decoder, encode, expect
from verify.checker.proofs import check_proof
from verify.engine.effort import Effort
from verify.engine.provers import find_basis
from verify.errors import Undecidable, Undefined
from verify.reductions import ratio, two_inputs
from verify.reductions.pair_problem.program import LEMMAS
from verify.solvers.bounds import propose

_LATER = ("bayes", "capacity", "envelope", "posterior-pair", "ratio-range", "walk")


def migrated(evidence: Evidence, document: Mapping[str, Any]) -> Mapping[str, Any] | None:
    """None for a certificate that is not older.

    One that names the lemma `binary-test` has no multipliers for the pair problem. One that lacks
    a lemma in `_LATER` is for programs without that lemma's constraints, and so may one with
    column totals on a known number of outputs. One that says "not tight" beside a quantity that
    the bound does not name took a gap at one of its values for a gap. One that calls a pure class
    tight spoke of its delta alone.
    """
    lemmas = document.get("lemmas")
    if not isinstance(lemmas, list) or document.get("verdict") == "refuted":
        return None
    has_side_levels = any(question.has_side_levels for question in evidence.questions)
    tight = document.get("tight")
    if (tight is False and has_side_levels) or (tight is True and evidence.claims_a_pure_class):
        corrected = {**document, "tight": None}
        return migrated(evidence, corrected) or corrected
    used = (name for question in evidence.questions for name in question.lemmas)
    counts_columns = "column-totals" in lemmas and evidence.statement.size("outputs")
    if counts_columns or any(name in _LATER and name not in lemmas for name in used):
        return _with_new_multipliers(evidence, _with_new_bases(evidence, document))
    return _with_new_multipliers(evidence, document) if "binary-test" in lemmas else None


def _with_new_bases(evidence: Evidence, document: Mapping[str, Any]) -> dict[str, Any]:
    """The same proofs, with bases for the programs as they now are, and all their lemmas."""

    def renewed(proof: dict[str, Any]) -> dict[str, Any]:
        goal = expect(proof.get("goal"), int, "a proof's goal")
        if "bases" not in proof or not 0 <= goal < len(evidence.questions):
            return proof
        found = check_proof(evidence.questions[goal], proof, find_basis=find_basis)
        return {"goal": goal, **found.document}

    listed = expect(document.get("proofs", []), list, "the proofs")
    proofs = [renewed(expect(proof, dict, "a proof")) for proof in listed]
    lemmas = [name for question in evidence.questions for name in question.lemmas]
    lemmas += [*_LATER, *ratio.LEMMAS]  # a point's programs may bring these
    return {**document, "proofs": proofs, "lemmas": [*document["lemmas"], *lemmas]}


def _with_new_multipliers(evidence: Evidence, document: Mapping[str, Any]) -> dict[str, Any]:
    """The same points, witnesses and conclusion, with multipliers for the pair problem."""
    points, decoder = expect(document.get("points", []), list, "the points"), Decoder()

    def renewed(point: dict[str, Any]) -> dict[str, Any]:
        goal, at = expect(point.get("goal"), int, "a point's goal"), decoder.named(point.get("at"))
        with suppress(Undecidable, Undefined, LookupError):
            return point | {
                "multipliers": encode(propose(evidence.questions[goal], at).multipliers)
            }
        return point

    if len(points) <= MAX_POINTS:
        with Effort().deadline():
            points = [renewed(expect(point, dict, "a point")) for point in points]
    lemmas = [*document["lemmas"], *LEMMAS, *two_inputs.LEMMAS]
    return {**document, "points": points, "lemmas": lemmas}
