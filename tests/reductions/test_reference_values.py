"""Known worst cases: both bounds, the witness by plain definitions, and the certificate."""

import json
import math
from fractions import Fraction

import by_hand
import pytest

import verify

PML = ["pml(log(2), 1/10)", "inputs == 5"]
FLOORS = ["minp(P) >= 1/10", "minp(Q) >= 1/10"]


def kl(p, q):
    return sum(x * math.log(x / y) for x, y in zip(p, q, strict=True) if x)


def round_trip(result):
    return json.loads(json.dumps(result.certificate))


@pytest.mark.parametrize(
    ("objective", "given", "printed"),
    [
        ("KL(KP, KQ)", ["ldp(log(20), 0)", "TV(P, Q) <= 1/4"], "0.377668"),
        ("KL(KP, KQ)", ["ldp(log(20), 0)", "TV(P, Q) <= 1/4", "inputs == 2"], "0.282039"),
        ("chi2(KP, KQ)", ["ldp(log(3), 0)", "TV(P, Q) <= 0.05"], "0.003818"),
        ("H2(KP, KQ)", ["ldp(log(3), 0.1)", "TV(P, Q) <= 0.4"], "0.1228797458"),
        ("JS(KP, KQ)", ["ldp(log(3), 0.1)", "TV(P, Q) <= 0.4"], "0.0490171658"),
        ("Df((sqrt(x) - 1)^2, KP, KQ)", ["ldp(log(3), 0.1)", "TV(P, Q) <= 0.4"], "0.1228797458"),
        ("eta_KL(K)", ["ldp(1, 0.1)"], "0.2921970403"),
        ("KL(KP, KQ)/KL(P, Q)", ["ldp(1, 0.1)"], "0.2921970403"),
        ("KL(KP, KQ)", PML + FLOORS, "0.134549953"),
    ],
)
def test_reference_value(objective, given, printed):
    found = verify.worst_case(objective, given)
    assert 0 <= found.upper - found.lower <= 1e-12
    assert f"{float(found):.{len(printed) - 2}f}" == printed
    assert verify.recheck(round_trip(found)).valid


def test_the_kl_witness_holds_by_hand():
    found = verify.worst_case("KL(KP, KQ)", ["ldp(log(20), 0)", "TV(P, Q) <= 1/4"])
    matrix, p, q = by_hand.read(found.witness.to_dict())
    assert by_hand.least_delta(20, matrix) == 0
    assert by_hand.hockey_stick(1, p, q) == Fraction(1, 4)
    assert kl(by_hand.push(p, matrix), by_hand.push(q, matrix)) == pytest.approx(float(found))


def test_the_pml_witness_holds_by_hand():
    found = verify.worst_case("KL(KP, KQ)", PML + FLOORS)
    matrix, p, q = by_hand.read(found.witness.to_dict())
    assert by_hand.pml_ratio(Fraction(1, 10), matrix) <= 2
    assert min(p + q) >= Fraction(1, 10)
    assert kl(by_hand.push(p, matrix), by_hand.push(q, matrix)) == pytest.approx(float(found))


@pytest.mark.parametrize("eps", [1e-9, 1, 16, 34, 50])
def test_point_masses_at_any_eps(eps):
    found = verify.worst_case("KL(KP, KQ)", "ldp(eps, 0)", eps=eps)
    assert float(found) == pytest.approx(eps * math.tanh(eps / 2), rel=1e-12, abs=0)


def test_a_tiny_delta_is_seen():
    assert float(verify.worst_case("H2(KP, KQ)", "ldp(0, 1e-12)")) == pytest.approx(2e-12, abs=0)


@pytest.mark.parametrize(
    ("objective", "given"),
    [
        ("KL(KP, KQ)", ["ldp(1, 1e-12)", "TV(P, Q) <= 1/4"]),
        ("Renyi(2, KQ, KP)", ["ldp(1, 0.1)"]),
        ("Df(-log(x), KP, KQ)", ["ldp(1, 0.1, steps=3)"]),
        ("chi2(KP, KQ)", ["pml(log(6), 1/10)", "inputs == 5"]),
    ],
)
def test_an_infinite_worst_case_shows_why(objective, given):
    found = verify.worst_case(objective, given)
    assert found.lower == found.upper == math.inf
    matrix, p, q = by_hand.read(found.witness.to_dict())
    outputs = zip(by_hand.push(p, matrix), by_hand.push(q, matrix), strict=True)
    assert any(min(masses) == 0 < max(masses) for masses in outputs)
    assert "and 0 under" in repr(found)


def test_the_pml_program_does_not_grow_with_the_alphabet():
    def size(n):
        given = ["pml(log(2), c)", "minp(P) >= c", "minp(Q) >= c", "TV(P, Q) <= 1/10"]
        found = verify.worst_case("KL(KP, KQ)", given, c=Fraction(1, 2 * n), inputs=n)
        assert found.is_closed
        return sum(len(dual.program.ceilings) for dual in found.evidence.findings[0].duals)

    assert size(10**9) == size(1000) < 100


def test_a_forged_dual_is_rejected():
    claim = verify.check("KL(KP, KQ) <= 0.378", ["ldp(log(20), 0)", "TV(P, Q) <= 1/4"])
    text = json.dumps(claim.certificate)
    assert verify.recheck(json.loads(text)).verdict == "proved"
    assert not verify.recheck(json.loads(text.replace("<= 0.378", "<= 0.377"))).valid


def test_corollary_3_as_printed_fails_with_a_finite_divergence():
    theorem = next(t for t in verify.THEOREMS if t.id == "corollary-3-as-printed")
    witness = verify.check(theorem.claim, theorem.given).witness.to_dict()
    matrix, p, q = by_hand.read(witness)
    a, delta = (Fraction(witness["parameters"][name]) for name in ("a", "delta"))
    kp, kq, eps = by_hand.push(p, matrix), by_hand.push(q, matrix), math.log(a)
    lam, tau = min(kp), by_hand.hockey_stick(1, p, q)
    b = a + delta / lam
    bound = eps * (a - 1 + 2 * delta) / (a + 1) * tau - eps * (a + 1) / a * delta
    bound += lam * ((b - 1) * math.log(b) + (1 - a + delta / (lam * a)) * eps)
    assert by_hand.least_delta(a, matrix) <= delta
    assert bound < kl(kp, kq) < math.inf
