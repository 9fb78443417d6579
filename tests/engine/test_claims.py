from fractions import Fraction as F

import by_hand
import pytest

import verify
from verify.checker.evidence import Evidence
from verify.engine.attempts import try_point
from verify.language.reader import read_claim
from verify.solvers.points import designed_points

BY_ID = {theorem.id: theorem for theorem in verify.THEOREMS}


@pytest.mark.parametrize(
    ("claim", "given", "verdict", "tight"),
    [
        ("TV(KP, KQ) <= tanh(eps/2) * TV(P, Q)", ["ldp(eps, 0)"], "proved", True),
        ("TV(KP, KQ) <= tanh(1/2) * TV(P, Q)", ["ldp(1, 0)"], "proved", True),
        ("TV(KP, KQ) <= tanh(eps/2) * t", ["ldp(eps, 0)", "TV(P, Q) <= t"], "proved", True),
        ("TV(KP, KQ) <= t*(2 - t)", ["TV(P, Q) <= t"], "refuted", None),
        ("TV(KP, KQ) < tanh(eps/2)", ["ldp(eps, 0)", "eps > 0"], "refuted", None),
        ("TV(KP, KQ) / TV(P, Q) <= 1/2", ["ldp(log(3), 0)"], "proved", True),
        ("TV(KP, KQ)^2 <= 1/4", ["ldp(log(3), 0)"], "proved", True),
        ("1/2 >= TV(KP, KQ) >= 0", ["ldp(log(3), 0)"], "proved", None),
        ("TV(KP, KQ) <= 1 - e^-eps", ["ldp(eps, 0)"], "proved", False),
        ("TV(KP, KQ) <= tanh(eps/2)", ["ldp(eps, delta)", "delta <= 1e-15"], "refuted", None),
        ("E(gamma, KP, KQ) <= 0", ["ldp(eps, delta)", "gamma >= e^eps"], "refuted", None),
        ("eta_TV(K) <= tanh(eps/2)", ["pml(eps, c)"], "refuted", None),
        ("eta_TV(K) <= 1 + (inputs - 2)*(inputs - 3)", [], "proved", False),
        ("eta_TV(K) <= log(t)", ["t == 0"], "refuted", None),
        ("ldp(1, 0)", ["ldp(1, 0.001)"], "refuted", None),
        ("Dmax(KP, KQ) < inf", ["ldp(1, 1e-30)"], "refuted", None),
    ],
)
def test_verdicts(claim, given, verdict, tight):
    result = verify.check(claim, given)
    assert (result.verdict, result.tight) == (verdict, tight)
    assert verify.recheck(result.certificate).verdict == verdict


def test_a_result_is_not_a_boolean():
    with pytest.raises(TypeError, match="four values"):
        bool(verify.check("TV(P, Q) <= 1"))


def test_remark_3_fails_inside_its_window_by_hand():
    theorem = BY_ID["remark-3-as-printed"]
    result = verify.check(theorem.claim, theorem.given, eps="log(6)", delta=0.01, gamma=2.5)
    t, (matrix, _, _) = result.witness.parameters["t"], by_hand.read(result.witness)
    assert F(3, 14) <= t < F(3, 10)
    outputs = by_hand.push([t, 1 - t], matrix), by_hand.push([0, 1], matrix)
    assert by_hand.hockey_stick(F(5, 2), *outputs) < by_hand.theorem_1(6, F(1, 100), F(5, 2), t)


def test_designed_points_reach_the_corners_and_both_sides_of_a_kink():
    theorem = BY_ID["theorem-1"]
    evidence = Evidence(read_claim(theorem.claim, theorem.given, {}))
    points = list(designed_points(evidence.questions[0], 160))
    findings = [try_point(evidence, 0, point) for point in points]
    assert (evidence.verdict, evidence.tight) == ("supported", True)
    assert all(finding.upper == finding.bound == finding.reached for finding in findings)
    for name, corner in [("eps", 0), ("delta", 0), ("delta", 1), ("E(gamma, P, Q)", 1)]:
        assert any(point[name] == corner for point in points)
    assert any(point["eps"] > 40 for point in points)
    kink = evidence.questions[0].larger.args
    sides = [
        float(scope(kink[0]) - scope(kink[1])) for scope in map(evidence.statement.scope, points)
    ]
    assert any(0 < side < 1e-6 for side in sides)
    assert any(-1e-6 < side < 0 for side in sides)


@pytest.mark.parametrize("centre", ["0.3141", "0.9999", "0.00002"])
@pytest.mark.parametrize("name", ["delta", "TV(P, Q)", "eps", "e^eps - 1"])
@pytest.mark.parametrize("shape", ["abs({})", "({})^2"])
def test_a_dent_of_depth_1e_14_and_width_1e_7_is_found(name, centre, shape):
    dent = f"1e-14 * max(0, 1 - {shape.format(f'({name} - {centre})/1e-7')})"
    claim = f"TV(KP, KQ) <= (delta + (1 - delta)*tanh(eps/2)) * TV(P, Q) - {dent}"
    result = verify.check(claim, "ldp(eps, delta)")
    assert result.verdict == "refuted"
    assert verify.recheck(result.certificate).valid


def test_a_misspelt_parameter_is_pointed_out():
    result = verify.check("TV(KP, KQ) <= tanh(esp/2)", "ldp(eps, 0)")
    assert result.verdict == "refuted"
    assert "Did you mean 'eps'" in repr(result)
    assert not verify.check("TV(KP, KQ) <= eps/3", "ldp(eps, 0)").notes


@pytest.mark.parametrize(
    ("claim", "given", "tight"),
    [
        ("ldp(10*eps)", ["ldp(eps)"], None),
        ("ldp(5)", ["K == [[3/4, 1/4], [1/4, 3/4]]"], None),
        ("ldp(100*(a + b), of=joint(K, L))", ["ldp(a)", "ldp(b, of=L)"], None),
        ("ldp(eps, delta)", ["ldp(eps, delta)"], True),
    ],
)
def test_a_pure_class_is_not_tight_by_its_delta(claim, given, tight):
    result = verify.check(claim, given)
    assert (result.verdict, result.tight) == ("proved", tight)
    assert "that is     eta(exp(" in repr(result)


def test_a_claim_and_its_recheck_rest_on_the_same_lemmas():
    result = verify.check("eta_TV(K) <= 2*Phi(mu/2) - 1", "gdp(mu)")
    assert result.lemmas
    assert result.lemmas == verify.recheck(result.certificate).lemmas


@pytest.mark.parametrize(
    ("claim", "given", "note"),
    [
        ("TV(KP, KQ) <= tanh(eps/2)*TV(P, Q)", [], "Is a class missing"),
        ("TV(KP, KQ) <= tanh(eps/2)*TV(p, q)", ["ldp(eps)"], "'p' and 'P' are two unrelated"),
        ("eta_TV(M) <= tanh(eps/2)", ["ldp(eps)"], "unless it has of=M"),
        ("TV(KP, KQ) <= pi/4", ["ldp(1)"], "'pi' is a parameter"),
        ("E(gamma, KP, KQ) <= eps/9", ["ldp(eps)"], None),
    ],
)
def test_a_refutation_points_at_a_likely_slip(claim, given, note):
    result = verify.check(claim, given)
    assert result.verdict == "refuted"
    assert note in " ".join(result.notes) if note else not result.notes


@pytest.mark.parametrize(
    ("claim", "given", "verdict"),
    [
        ("ldp(eps + 1, of=K @ L)", "ldp(eps)", "proved"),
        ("ldp(eps + 1, delta, of=K @ L @ M)", "ldp(eps, delta, of=L)", "proved"),
        ("ldp(eps, 0.99*delta, of=K @ L)", "ldp(eps, delta, of=L)", "refuted"),
        ("ldp(eps, of=joint(K, L) @ M)", "ldp(eps)", "refuted"),
    ],
)
def test_a_cascade_keeps_the_class_of_a_stage(claim, given, verdict):
    assert verify.check(claim, given).verdict == verdict


@pytest.mark.parametrize("output", ["PK", "K(P)"])
def test_another_spelling_of_an_output_is_pointed_out(output):
    with pytest.raises(verify.InputError, match="P @ K"):
        verify.check(f"TV({output}, KQ) <= tanh(eps/2)", "ldp(eps)")


def test_a_further_class_does_not_hide_a_bound_from_zcdp():
    claim = "ldp(1.7, 1e-6, of=joint(K, times=50))"
    assert verify.check(claim, "bounded_range(0.1)").verdict == "proved"
    alone, both = (
        verify.worst_case("eta(exp(1.7), K)", ["zcdp(1/2)", *more], seconds=0.05).upper
        for more in ([], ["gdp(3)"])
    )
    assert both == pytest.approx(alone)


def test_an_induction_shows_the_multipliers_of_one_stage():
    result = verify.check("TV(KP, KQ) <= tanh(eps/2)^n * TV(P, Q)", "ldp(eps, 0, steps=n)")
    assert "p - q <= u*(exp(eps) - 1)/(exp(eps) + 1)" in result.proof()
