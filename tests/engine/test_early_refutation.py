"""Interrupting a proof changes how soon an answer comes, and not the answer."""

import pytest
from proving import attempt, evidence_for

import verify
from verify.checker.symbolic import smt
from verify.engine import early_refutation

CLAIM = "TV(KP, KQ) <= tanh(eps/2) * TV(P, Q)"


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(early_refutation, "_PATIENCE", 0.0)
    monkeypatch.setattr(early_refutation, "_LOOKING", 60.0)


def test_a_true_claim_keeps_its_evidence(request):
    plain = verify.check(CLAIM, "ldp(eps, 0)")
    request.getfixturevalue("impatient")
    assert verify.check(CLAIM, "ldp(eps, 0)").to_dict() == plain.to_dict()


def test_a_proof_of_a_false_claim_ends_at_its_first_query(impatient, monkeypatch):
    evidence = evidence_for(f"{CLAIM} - max(eps - 12, 0)", "ldp(eps, 0)")
    monkeypatch.setattr(smt, "_answers", answers := {})
    with early_refutation.EarlyRefutation(evidence, 0).watching():
        assert attempt(evidence, {"method": "regions"}) is None
    assert evidence.verdict == "refuted"
    assert not answers
