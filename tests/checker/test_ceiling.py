"""Worst cases that are bounded by a claim, and ceilings that must be refused."""

import json

import pytest
from proving import attempt, evidence_for

import verify

MIXED = ["rdp(2, 1/2)", "zcdp(1/4, of=L)"]


@pytest.fixture(scope="module")
def mixed():
    return verify.worst_case("eta(exp(2), joint(K, L))", MIXED, seconds=2)


def test_unlike_classes_compose_in_the_class_of_one_of_them(mixed):
    alone = verify.worst_case("eta(exp(2), K)", "rdp(2, 1)")
    assert float(mixed.upper) == pytest.approx(float(alone), rel=1e-12)
    assert verify.recheck(json.loads(json.dumps(mixed.certificate))).result.upper == mixed.upper
    assert "The upper bound is" in mixed.proof()


def test_a_ceiling_is_no_lower_than_its_claim_shows(mixed):
    (proof,) = mixed.certificate["proofs"]
    for change in (
        {"upper": "1/16"},
        {"upper": "1/16", "proofs": [proof | {"bound": "1/16"}]},
        {"proofs": [proof | {"proofs": []}]},
        {"proofs": proof["proofs"]},
        {"given": ["rdp(2, 1/2)", "zcdp(1/3, of=L)"]},
    ):
        assert not verify.recheck(mixed.certificate | change).valid


def test_a_ceiling_is_a_constant_and_proves_no_claim(mixed):
    proof = {"method": "ceiling", "bound": "1", "proofs": [{"goal": 0, "method": "regions"}]}
    assert attempt(evidence_for("TV(P, Q) <= 1/2"), proof) is None
    with pytest.raises(verify.InputError, match="not a constant"):
        verify.recheck(mixed.certificate | {"proofs": [proof | {"goal": 0, "bound": "eta_TV(K)"}]})


def test_a_mixture_of_outputs_keeps_the_class_of_their_mechanism():
    """Randomised response gives (3/4, 1/4) against (1/2, 1/2)."""
    assert verify.worst_case("chi2(KP, KP/2 + KQ/2)", "ldp(log(3))").exact == "1/4"


def test_a_users_own_result_lowers_a_ceiling(monkeypatch):
    monkeypatch.setattr("verify.engine.ceilings.by_claims", lambda *_: [])  # slow, and no help here
    own = verify.check("chi2(KP, KQ) <= (e^eps - 1)^2/e^eps*TV(P, Q)", "ldp(eps)")
    given = ["ldp(log(4), of=L)", "eta_TV(K) <= 1/10"]
    worst = verify.worst_case("chi2(P @ K @ L, Q @ K @ L)", given, using=[own])
    assert worst.lower <= worst.upper <= 9 / 40 + 1e-12
    assert verify.recheck(worst.certificate).result.upper == worst.upper
