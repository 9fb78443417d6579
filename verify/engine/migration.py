"""Bring an older certificate's evidence to the form that the checker reads. It decides nothing."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from verify.arithmetic import is_infinite
from verify.checker.certificate import MAX_POINTS, present
from verify.checker.evidence import Evidence
from verify.checker.exact_text import Decoder, encode, expect
from verify.checker.points import LEAST_SIZE, TOLERANCE, size_of
from verify.checker.proofs import check_proof
from verify.engine.effort import Effort
from verify.engine.provers import find_basis
from verify.errors import Rejected, Undecidable, Undefined
from verify.language.vocabulary import natural_range
from verify.reductions import ratio, two_inputs
from verify.reductions.pair_problem.program import LEMMAS
from verify.reductions.question import Question
from verify.solvers.bounds import propose

_LATER = ("bayes", "capacity", "envelope", "posterior-pair", "ratio-range", "walk")


def migrated(evidence: Evidence, document: Mapping[str, Any]) -> Mapping[str, Any] | None:
    """None for a certificate that is not older.

    One that names the lemma `binary-test` has no multipliers for the pair problem. One that lacks
    a lemma in `_LATER` is for programs without that lemma's constraints, and so may one with
    column totals on a known number of outputs, or with a cascade that now keeps a stage's
    (eps, delta). One that says "not tight" beside a quantity that the bound does not name took a
    gap at one of its values for a gap. One with a given matrix may have an eta_KL for which more
    pairs of rows were taken exactly, so it is replayed as it is with the ties resolved.
    """
    lemmas, unchanged = document.get("lemmas"), document if evidence.statement.objects else None
    if not isinstance(lemmas, list) or document.get("verdict") == "refuted":
        return unchanged
    has_side_levels = any(question.has_side_levels for question in evidence.questions)
    tight = document.get("tight")
    was_called_tight = tight is True and _was_called_tight(evidence, document)
    if (tight is False and has_side_levels) or was_called_tight:
        corrected = {**document, "tight": None}
        return migrated(evidence, corrected) or corrected
    used = (name for question in evidence.questions for name in question.lemmas)
    counts_columns = "column-totals" in lemmas and evidence.statement.size("outputs")
    lacks_lemmas = any(name in _LATER and name not in lemmas for name in used)
    if counts_columns or lacks_lemmas or any(map(_keeps_a_stages_bound, evidence.questions)):
        return _with_new_multipliers(evidence, _with_new_bases(evidence, document))
    return _with_new_multipliers(evidence, document) if "binary-test" in lemmas else unchanged


def _was_called_tight(evidence: Evidence, document: Mapping[str, Any]) -> bool:
    """Whether an older rule could call tight what today's does not.

    It spoke of a pure class's delta alone, it judged a parameter only within a budget whatever else
    was said of it, and it could not see a gap inside a wider enclosure or under a tiny bound.
    """
    if evidence.claims_a_pure_class or any(map(_shares_a_budget, evidence.questions)):
        return True
    with suppress(Rejected):
        present(evidence, {"points": document.get("points", [])}, Decoder())
    gaps = [finding.gap for finding in evidence.findings if finding.gap is not None]
    missed = (f for f in evidence.findings if f.witnessed and not f.is_attained)
    is_tiny = any(size_of(finding.bound) < LEAST_SIZE for finding in missed)
    return is_tiny or (bool(gaps) and max(gaps) <= TOLERANCE)


def _shares_a_budget(question: Question) -> bool:
    """Whether a parameter bounds a quantity of finite range, and has another use."""
    statement = question.statement
    uses = [*statement.quantities, *(set(statement.hypotheses) - set(statement.domains))]
    bounds = (b for q, b in question.facts.upper if not is_infinite(natural_range(q)[1]))
    return any(sum(name in use.names for use in uses) > 1 for b in bounds for name in b.names)


def _keeps_a_stages_bound(question: Question) -> bool:
    bounded = (q.args[-1] for q, _ in question.facts.upper if q.op in ("eta", "eta_TV"))
    return question.facts.has_inherited and any(mechanism.op == "@" for mechanism in bounded)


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
