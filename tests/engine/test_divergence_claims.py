"""Claims about smooth divergences get the verdicts that the reductions allow."""

import math

import pytest

import verify
from verify.language.reader import read_constant

BSC = "K == [[1 - p, p], [p, 1 - p]]"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("KL(KP, KQ) <= {}*tanh(eps/2)^2*KL(P, Q)", ["ldp(eps, 0)"]),
        ("KL(KP, KQ) <= {}*eta_KL(K)*KL(P, Q)", []),
        ("Renyi(2, KP, KQ) <= {}*Renyi(2, P, Q)", []),
        ("eta_chi2(K) <= {}*eta_TV(K)", []),
        ("eta_H2(K) <= {}*(1 - 2*p)^2", [BSC]),
        ("KL(P, Q) <= {}*log(1 + chi2(P, Q))", []),
        ("KL(KP, KQ) <= {}*log(1 + chi2(KP, KQ))", []),
        ("H2(P, Q) <= {}*2*TV(P, Q)", []),
        ("H2(KP, KQ) <= {}*2*TV(KP, KQ)", []),
        ("TV(P, Q) <= {}*sqrt(KL(P, Q)/2)", []),
        ("KL(KP, KQ) <= {}*eps*tanh(eps/2)*TV(P, Q)", ["ldp(eps, 0)"]),
    ],
)
def test_the_constant_is_true_and_cannot_be_shrunk(claim, given):
    assert verify.check(claim.format(1), given).verdict in ("proved", "supported")
    assert verify.check(claim.format("(1 - 1e-9)"), given).verdict == "refuted"


def test_a_curve_closes_below_the_contraction_coefficient():
    found = verify.worst_case("KL(KP, KQ)", ["ldp(1, 0)", "KL(P, Q) <= 1/4"])
    assert 0.052 < float(found) < 0.053 < math.tanh(1 / 2) ** 2 / 4


def test_a_negative_weight_gives_no_bound_by_convexity():
    found = verify.worst_case("KL(KP, KQ) + w*chi2(KP, KQ)", "ldp(1, 0)", w=-0.5, seconds=0.1)
    assert found.upper is None


def test_the_pml_coefficient_is_reached_by_a_mechanism_of_the_class():
    assert verify.worst_case("eta_KL(K)", ["pml(log(2), 1/10)", "inputs == 5"]).is_closed


@pytest.mark.parametrize(("bound", "verdict"), [("1", "proved"), ("1/10", "refuted")])
def test_a_verdict_on_a_formula_says_that_it_trusts_sympy(bound, verdict):
    result = verify.check(f"Df(x*log(x), KP, KQ) <= {bound}", "ldp(1, 0)")
    assert result.verdict == verdict
    assert "sympy" in repr(result).rpartition("rests on")[2]
    assert "sympy" in verify.recheck(result.certificate).to_dict()["trusts"][-1]
    assert "sympy" not in repr(verify.check(f"KL(KP, KQ) <= {bound}", "ldp(1, 0)"))


def test_a_bound_is_said_to_be_attained_only_where_the_hypotheses_can_hold():
    given = ["pml(eps, c)", "minp(P) >= c", "minp(Q) >= c"]
    claim = "KL(KP, KQ) <= log(1 + (1 - inputs*c)*e^eps) * TV(P, Q)"
    report = verify.check(claim, given).to_dict()
    for point in (report["gap"]["attained_at"], report["typical"]["at"]):
        inputs, c, distance = (read_constant(point[k], k) for k in ("inputs", "c", "TV(P, Q)"))
        assert distance <= 1 - inputs * c
