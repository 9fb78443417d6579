"""Interrupting a proof changes how soon an answer comes, and not the answer."""

import pytest
from proving import attempt, evidence_for

import verify
from verify.checker.proofs import Unproved
from verify.checker.symbolic import smt
from verify.engine import early_refutation

CLAIM = "TV(KP, KQ) <= tanh(eps/2) * TV(P, Q)"


@pytest.fixture
def impatient(monkeypatch):
    for look in ("POINTS", "SEARCH"):
        monkeypatch.setattr(early_refutation, f"_BEFORE_{look}", 0.0)
        monkeypatch.setattr(early_refutation, f"_FOR_{look}", 60.0)


def test_a_true_claim_keeps_its_evidence(request):
    plain = verify.check(CLAIM, "ldp(eps, 0)")
    request.getfixturevalue("impatient")
    assert verify.check(CLAIM, "ldp(eps, 0)").to_dict() == plain.to_dict()


def test_a_proof_of_a_false_claim_ends_at_its_first_query(impatient, monkeypatch):
    evidence = evidence_for(f"{CLAIM} - max(eps - 12, 0)", "ldp(eps, 0)")
    monkeypatch.setattr(smt, "_answers", answers := {})
    watching = early_refutation.EarlyRefutation(evidence, 0).watching()
    with pytest.raises(Unproved, match="the claim is false"), watching:
        attempt(evidence, {"method": "regions"})
    assert evidence.verdict == "refuted"
    assert not answers


def test_a_short_search_finds_what_the_points_miss(impatient, monkeypatch):
    monkeypatch.setattr(early_refutation, "_POINTS", 0)
    evidence = evidence_for("KL(P, Q) <= 2*TV(P, Q)^2/minp(P)")
    early_refutation.EarlyRefutation(evidence, 0).look_if_due()
    assert evidence.verdict == "refuted"
