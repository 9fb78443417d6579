"""Claims that fail only far beyond the designed points."""

from fractions import Fraction

import pytest
from exact_values import value
from flint import fmpq

import verify
from verify.checker.evidence import Evidence
from verify.engine.attempts import try_point
from verify.language.reader import read_claim
from verify.results.certificate import certificate_of


@pytest.fixture(scope="module")
def long_cascade():
    return verify.check("TV(KP, KQ) <= 3*0.999997^n", "ldp(14, 0, steps=n)", seconds=1)


def test_a_cascade_of_a_million_steps(long_cascade):
    witness = long_cascade.witness
    assert len(witness["stages"]) - 1 + witness["repeats"] == witness.parameters["n"] == 10**6
    flip = Fraction(witness["stages"][-1][0][1])
    kept = value(f"exp(1000000*log(1 - 2*{flip}))", {})
    assert float(witness.K[0][0] - witness.K[1][0]) == pytest.approx(float(kept))
    assert verify.recheck(long_cascade.certificate).verdict == "refuted"
    assert "1000000 x BSC" in repr(witness)
    assert r"\dots = K_{1000000}" in witness.latex()


def test_forged_repeats_are_rejected(long_cascade):
    document = long_cascade.certificate
    fewer = document["witness"] | {"repeats": document["witness"]["repeats"] - 1}
    assert not verify.recheck(document | {"witness": fewer}).valid
    more = document["witness"] | {"parameters": {"n": "2000000"}}
    assert not verify.recheck(document | {"witness": more}).valid


def test_the_script_of_a_long_cascade_runs():
    result = verify.check("TV(KP, KQ) <= 5*0.98^n", "ldp(5, 0, steps=n)", seconds=1)
    assert result.witness.parameters["n"] > 100
    exec(result.witness.numpy(), {})


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("KL(KP, KQ) <= 40*0.99^n", ["ldp(7, 0, steps=n)"]),
        ("1 - TV(P, Q) >= exp(-0.9995*Dmax(P, Q))/3", []),
        ("Dmax(P, Q) <= 800 + 1e100*chi2(Q, P)*minp(P)", ["minp(Q) > 0"]),
        ("leakage(K) <= 17", ["ldp(20)", "inputs <= 1e10"]),
        ("log(log(t)) <= 6", ["t >= 2"]),
        ("exp(-t) >= t^2/3000 - t", []),
        ("ldp(2000, of=joint(K, times=n))", ["ldp(1/50)"]),  # z3 would factor without end
    ],
)
def test_a_claim_that_fails_only_far_out_is_not_supported(claim, given):
    assert verify.check(claim, given, seconds=1).verdict in ("refuted", "undecided")


def vouched_at_one_point(claim, eps=0):
    evidence = Evidence(read_claim(claim, ["ldp(eps)"], {}))
    try_point(evidence, 0, {"eps": fmpq(eps)})
    assert evidence.verdict == "supported"
    return verify.recheck(certificate_of(evidence))


def test_a_certificate_cannot_choose_its_own_points():
    assert "its claim is refuted" in vouched_at_one_point("KL(KP, KQ) <= eps/50").reason
    assert vouched_at_one_point("KL(KP, KQ) <= eps", eps=1).verdict == "supported"


def test_a_certificate_cannot_hide_a_gap_by_its_choice_of_points():
    assert "its claim is not tight" in vouched_at_one_point("KL(KP, KQ) <= eps").reason


def test_a_parameter_is_probed_past_the_claims_own_constants():
    assert verify.check("PML(c, K) <= 10^4").verdict == "refuted"
