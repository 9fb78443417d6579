"""A verdict covers what the user typed."""

import re

import pytest

import verify
from verify.checker.evidence import Evidence
from verify.language.reader import read_claim


def verdict(claim, *given, **values):
    return verify.check(claim, given, seconds=1, **values).verdict


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("PML(0, K) <= 3", ["K == [[1, 0], [q, 1 - q]]", "1/4 <= q <= 1/2"]),
        ("PML(0, K) <= 3", ["K == [[1, 0], [1/2, 1/2]]"]),
        ("(eta_TV(K) - 2)^(log(9)/log(3)) <= 2", []),
        ("log(t)^2 < inf", ["0 <= t <= 1"]),
        ("t^inf <= 0", ["0 <= t <= 1"]),
        ("chi2(P, Q) <= 1", ["delta == chi2(P, Q)"]),
        ("gamma >= 1", ["gamma == 2*TV(P, Q)"]),
        ("eps >= 0", ["2*eps == TV(P, Q) - 1"]),
        ("gamma >= 1", ["gamma > 0"]),
        ("gamma >= 1", ["gamma <= 1"]),
        ("delta <= 1", ["0 <= delta <= 3"]),
    ],
)
def test_no_case_is_dropped(claim, given):
    assert verdict(claim, *given) == "refuted"


def test_a_name_keeps_its_domain_under_a_narrower_bound():
    assert verdict("delta^2 <= delta", "delta > 1/10") == "proved"
    assert verdict("c <= 1/2") == "proved"
    assert verdict("eps + 3 == 1", eps=-2) == "proved"


@pytest.mark.parametrize(
    ("claim", "given", "remedy"),
    [
        ("eta_TV(K) <= sqrt(-eps)", ["ldp(eps)"], "0 <= -eps"),
        ("log(2 - chi2(P, Q)) <= 1", [], "0 <= 2 - chi2(P, Q)"),
        ("sqrt((t - 5)^2 - 1e-12) >= 0", [], "0 <= (t - 5)^2 - 1/1000000000000"),
        ("u^v >= 0", ["0 < v < 1"], "0 <= u"),
        ("(-3)^t <= 9", ["0 <= t <= 2"], "floor(t) == t"),
        ("1/floor(t) <= 1", [], "0 < abs(floor(t))"),
        ("probit(3*t) <= inf", ["0 <= t <= 1"], "3*t <= 1"),
        (
            "between_rows(sqrt(1/3 - JS(A, B)), K) <= 1",
            [],
            "between_rows(-(1/3 - JS(A, B)), K) <= 0",
        ),
        ("0*log(max(t, 0)) <= t", [], "0 < max(t, 0)"),
        ("1/(t^2*max(5 - t, 0)) >= 0", [], "0 < t^2*max(5 - t, 0)"),
        ("1/max(abs(t - 7) - 1/100, 0) >= 0", [], "0 < max(abs(t - 7) - 1/100, 0)"),
        ("1/max(inputs - 3, 0) >= 0", [], "0 < max(inputs - 3, 0)"),
        ("TV(P, Q)/E(2, P, Q) >= 1", [], "0 < E(2, P, Q)"),
        (
            "1/(TV(P, Q) - a + b) > 0",
            ["P == [a, 1-a]", "Q == [b, 1-b]"],
            "0 < abs(TV(P, Q) - a + b)",
        ),
        ("KL(P, Q) - chi2(P, Q) == 0", ["Q == [1, 0]"], "KL(P, Q) < inf"),
        ("KL(P, Q) - KL(P, Q) + TV(P, Q) <= 0", ["minp(Q) == 0", "inputs == 2"], "KL(P, Q) < inf"),
        ("0*KL(P, Q) + TV(P, Q) <= 0", ["Q == [1 - q, q]", "q <= 0"], "KL(P, Q) < inf"),
        ("0*KL(P, Q) <= 0", ["minp(Q) <= max(t, 0)"], "KL(P, Q) < inf"),
        ("0*KL(P, Q) <= 0", ["minp(Q) <= 0", "TV(P, Q) == 1/2"], "KL(P, Q) < inf"),
        ("s^2/max(t, 0) >= 0", [], "0 < max(t, 0)"),
        ("s^2/E(3, P, Q) >= 0", [], "0 < E(3, P, Q)"),
        ("0^t <= 1", [], "0 <= t"),
        ("b/a == 0", ["a*b == 0"], "0 < abs(a)"),
        ("E(1/gamma, P, Q) <= TV(P, Q)", [], "1 <= 1/gamma"),
        ("E(g, P, Q) <= TV(P, Q)", ["g >= 1/3"], "1 <= g"),
        ("ldp(eps - 1, 1)", ["ldp(eps)"], "0 <= eps - 1"),
        ("delta <= 1/3", ["ldp(1, 3*delta)"], "3*delta <= 1"),
        ("g >= 2", ["E(g - 1, P, Q) <= 1/2", "E(2*g - 3, Q, P) <= 1/2"], "1 <= g - 1"),
    ],
)
def test_a_range_without_a_value_is_bad_input_until_the_remedy_is_added(claim, given, remedy):
    with pytest.raises(verify.InputError, match=rf" at .+ = .*'{re.escape(remedy)}'"):
        verdict(claim, *given)
    assert verdict(claim, *given, remedy) != "refuted"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("t/t <= 1", []),
        ("b/a <= 0", ["a + b == 0"]),
        ("1/max(t, 0) > 0", ["t >= 0"]),
        ("1/(inputs - 2) >= 0", []),
        ("KL(Q, P) - chi2(Q, P) <= 0", ["Q == [1, 0]"]),
        ("KL(Q, P) - chi2(Q, P) <= 0", ["KP == [1/2, 1/2]"]),
        ("2*KL(P, Q) + chi2(P, Q) >= 0", ["Q == [1, 0]"]),
        ("KL(KP, KQ)/KL(P, Q) <= 1", ["TV(P, Q) == 1/2"]),
        ("E(2, KP, KQ)/E(2, P, Q) <= 1", ["E(2, P, Q) == 1/3"]),
        ("min(1, t)*KL(P, Q) >= 0", ["t >= 0"]),
        ("(-1)^inputs <= 1", []),
        ("sqrt(eta_TV(K) - TV(KP, KQ)) <= 1", []),
        ("E(1 + s*(e^eps - 1), P, Q) <= 1", ["0 <= s <= 1"]),
        ("eta_TV(K) <= (a - 1)/(a + 1)", ["ldp(log(a))"]),
    ],
)
def test_a_boundary_or_an_implied_domain_is_fine(claim, given):
    assert verdict(claim, *given) in ("proved", "supported")


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("1/(t - t) >= 0", []),
        ("H2(P, Q)/0 >= 0", []),
        ("0*chi2([1, 0], [0, 1]) <= t", []),
        ("eta_TV(K)/(e^eps - 1) <= 1", ["eps == 0"]),
        ("1/(3*TV(P, Q) - 1) >= 0", ["TV(P, Q) == 1/3"]),
        ("between_rows(0*chi2(A, B), K) <= 0", ["K == [[1/3, 2/3], [0, 1]]"]),
        ("KL(P, Q)/chi2(P, Q) <= 1", ["TV(P, Q) >= 1"]),
        ("TV(P, Q)/TV(KP, KQ) >= 1", ["ldp(0)"]),
        ("between_rows(KL(A, B)/TV(A, B), K) >= 0", []),
    ],
)
def test_a_claim_with_no_value_anywhere_is_bad_input(claim, given):
    with pytest.raises(verify.InputError, match="has no value"):
        verdict(claim, *given)


@pytest.mark.parametrize("seed", range(4))
def test_a_cut_range_is_found_under_hypotheses_that_are_hard_to_meet(seed):
    claim = "doeblin(K)/doeblin(K) <= E(g + 1, P, Q)^(e - 1) + 1"
    given = ["ldp(log(2), 1/2, steps=2)", "Dmax(KQ, KP, 1) <= log(0)", "PML(0, K) == 0"]
    with pytest.raises(verify.InputError, match="outside its domain"):
        verify.check(claim, [*given, "prior_pml(0, [0, 1])"], seconds=1, seed=seed)


def test_an_objective_is_covered_too():
    for ask in (verify.worst_case, verify.derive):
        with pytest.raises(verify.InputError, match="has no value at TV"):
            ask("sqrt(1/2 - TV(P, Q))")
        with pytest.raises(verify.InputError, match="has no value at E"):
            ask("E(2, KP, KQ)/E(2, P, Q)", "ldp(1)")


def test_a_sweep_passes_over_a_zero_divisor():
    found = verify.sweep("eta_TV(K)/t", "ldp(log(3))", points=[{"t": 0}, {"t": 2}])
    assert [point.upper for point in found] == [None, 0.25]


def test_the_scope_of_a_worst_case_owns_up_to_a_boundary():
    def scope(*given):
        return verify.worst_case("TV(KP, KQ)/TV(P, Q)", ["ldp(1)", *given]).to_dict()["scope"]

    assert "wherever the objective is defined" in scope()
    assert "wherever" not in scope("TV(P, Q) >= 1/2")


def test_high_powers_of_long_numbers_end_in_time():
    assert verify.check("1/(t^59 - 1e480*t + 5) <= 1e300", seconds=0.2).verdict != "proved"


@pytest.mark.parametrize("claim", ["E(inf, P, Q) <= 0", "ldp(inf)", "eta_f(2*x + 1, K) <= 1"])
def test_an_argument_that_leaves_no_value_is_refused(claim):
    with pytest.raises(verify.InputError, match=r"finite|affine"):
        verdict(claim)


def test_the_order_infinity_is_the_max_divergence():
    assert verdict("Renyi(inf, KQ, KP) <= eps", "ldp(eps)") == "proved"


@pytest.mark.parametrize(
    ("claim", "remedy"), [("sqrt(-t^2) <= t", "-t^2 >= 0"), ("0/max(t, 0) <= t", "t > 0")]
)
def test_recheck_refuses_a_proof_that_skips_a_range(claim, remedy):
    typed = {"statement": claim, "given": []}
    honest = verify.check(claim, remedy).certificate
    Evidence(read_claim(*typed.values(), {})).prove(0, honest["proofs"][0])
    assert verify.recheck(honest).verdict == "proved"
    assert "bad input" in verify.recheck(honest | typed).reason


@pytest.mark.parametrize(
    ("claim", "given", "shown"),
    [
        ("eta_TV(K) <= eps", ["ldp(eps)", "eps > 2"], "eps (eps > 2); under the hypotheses"),
        ("s <= 2*t", ["s <= t", "0 <= t <= 4", "t <= 5"], "(0 <= t <= 4, s <= t)"),
        ("eta_TV(K) <= 1", ["pml(1, 1/4)"], "1/4 <= 1/inputs"),
        ("t >= 0", ["sqrt(t) >= 0"], "0 <= sqrt(t)"),
        ("KL(P, Q) - KL(P, Q) <= 0", [], "wherever the claim is defined"),
        ("0*probit(TV(P, Q)) <= 0", [], "wherever the claim is defined"),
    ],
)
def test_the_scope_is_true(claim, given, shown):
    assert shown in verify.check(claim, given, seconds=1).to_dict()["scope"]


@pytest.mark.parametrize(("slip", "meant"), [("output <= 3", "outputs"), ("detla == 0", "delta")])
def test_an_unused_name_is_pointed_out(slip, meant):
    (note,) = verify.check("eta(e^eps, K) <= delta", ["ldp(eps, delta)", slip]).notes
    assert "is unused" in note
    assert f"'{meant}'" in note


def test_a_name_tied_to_the_claim_is_no_slip():
    assert not verify.check("s <= 1", ["s <= t", "t <= u"], u=1).notes


def test_no_note_on_a_true_claim_says_that_it_fails():
    notes = verify.check("exp(-t) >= 1 - t + t^2/2 - t^3/6", "t >= 0", seconds=0.1).notes
    assert not re.search("fail|break|contradict", " ".join(notes))


def test_a_trivial_bound_is_not_a_derivation():
    found = verify.derive("TV(P, Q)", "Renyi(3, P, Q) <= r", seconds=1)
    assert found.formula != "1"
    assert verify.derive("TV(P, Q)").formula == "1"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("prior_PML([1/5, 1/5, 3/5], K) <= eps", ["ldp(eps)"]),
        ("Renyi(a, KP, KQ) <= a + doeblin(K)", ["K == [[2/3, 1/3], [1/3, 2/3]]", "2 <= a <= 3"]),
    ],
)
def test_priors_and_given_matrices_get_a_verdict(claim, given):
    assert verify.check(claim, given, seconds=0.2).verdict != "refuted"
