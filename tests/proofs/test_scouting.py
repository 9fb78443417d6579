"""Interrupting a proof changes how soon an answer comes, and not the answer."""

import pytest

import verify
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


def test_a_false_claim_is_refuted_without_a_finished_proof(impatient, monkeypatch):
    limits, prove = [], scouting.Case.prove

    def recorded(case, *arguments, seconds, **hooks):
        limits.append(seconds)
        prove(case, *arguments, seconds=seconds, **hooks)

    monkeypatch.setattr(scouting.Case, "prove", recorded)
    assert verify.check(f"{CLAIM} - max(eps - 12, 0)", "ldp(eps, 0)").verdict == "refuted"
    assert limits
    assert max(limits) <= 0
