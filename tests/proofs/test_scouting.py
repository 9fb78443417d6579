"""Interrupting a proof changes how soon an answer comes, and not the answer."""

import pytest
from proving import attempt, case_of

import verify
from verify.checker.symbolic import smt
from verify.engine import scouting

CLAIM = "TV(KP, KQ) <= tanh(eps/2) * TV(P, Q)"


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(scouting, "_PATIENCE", 0.0)
    monkeypatch.setattr(scouting, "_SCOUTING", 60.0)


def test_a_true_claim_keeps_its_evidence(request):
    plain = verify.check(CLAIM, "ldp(eps, 0)")
    request.getfixturevalue("impatient")
    assert verify.check(CLAIM, "ldp(eps, 0)").to_dict() == plain.to_dict()


def test_a_proof_of_a_false_claim_ends_at_its_first_query(impatient, monkeypatch):
    case = case_of(f"{CLAIM} - max(eps - 12, 0)", "ldp(eps, 0)")
    monkeypatch.setattr(smt, "_answers", answers := {})
    with scouting.Scout(case, 0).watching():
        assert attempt(case, {"method": "regions"}) is None
    assert case.verdict == "refuted"
    assert not answers
