from fractions import Fraction as F

import by_hand
import pytest
from proving import attempt, by_induction, evidence_for

import verify
from verify.engine.provers import find_basis

ANY, PURE, HALVING = (f"ldp({x}, steps=n)" for x in ("eps, delta", "eps, 0", "log(3), 0"))
RATE = "(delta + (1 - delta)*tanh(eps/2))"
PROPOSITION_3 = next(t for t in verify.THEOREMS if t.id == "proposition-3")


@pytest.mark.parametrize(
    ("claim", "given", "tight"),
    [
        (f"TV(KP, KQ) <= {RATE}^n * TV(P, Q)", [ANY], True),
        ("eta_TV(K) <= tanh(eps/2)^n", [PURE], True),
        ("eta_TV(K) <= tanh(eps/2)^(n - 1)", [PURE], False),
        ("eta_TV(K) <= (1 - (1 - delta)/e^eps)^n", [ANY], False),
        ("TV(KP, KQ) / TV(P, Q) <= tanh(eps/2)^n", [PURE], True),
        ("E(gamma, KP, KQ) <= delta^n * E(gamma, P, Q)", [ANY, "gamma >= e^eps"], True),
        ("eta_TV(K) <= 1/n", [HALVING], False),
        ("eta_TV(K) <= 1/32", [HALVING, "n >= 5"], False),
        ("eta_TV(K) <= tanh(eps/(2*n))^n", ["ldp(eps/n, 0, steps=n)"], True),
        (f"TV(KP, KQ) <= {RATE}^100 * TV(P, Q)", ["ldp(eps, delta, steps=100)"], True),
        ("TV(KP, KQ) <= 1e-20", ["ldp(eps, delta, steps=100)", "eps <= 1", "delta <= 0.1"], False),
    ],
)
def test_true_claims_are_proved_and_recheck_with_no_solver(claim, given, tight):
    proof = by_induction(claim, *given)
    assert proof.tight is tight
    assert attempt(evidence_for(claim, *given), proof.document).tight is tight


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("eta_TV(K) <= tanh(eps/2)^(n + 1)", [PURE]),
        ("eta_TV(K) <= tanh(eps/2)^n * min(1, 200/n)", [PURE]),
        ("eta_TV(K) <= tanh(eps/2)^n * min(1, 1/2 + abs(n - 1000))", [PURE]),
        ("eta_TV(K) <= tanh(eps/2)^min(n, 1000) * tanh(eps/4)^max(0, n - 1000)", [PURE]),
        ("eta_TV(K) <= (1/2)^n - 1e-300 * max(0, n - 500)", [HALVING]),
        ("eta_TV(K) <= 1/64", [HALVING, "n >= 5"]),
        ("eta_TV(K) < tanh(eps/2)^n + delta", [ANY]),
        ("eta_TV(K) <= 0^(n - 1) * delta", ["ldp(0, delta, steps=n)"]),
        ("eta_TV(K) <= tanh(eps/2)^101", ["ldp(eps, 0, steps=100)"]),
        ("TV(KP, KQ) <= 1e-30", ["ldp(eps, delta, steps=100)", "eps <= 1", "delta <= 0.1"]),
    ],
)
def test_false_claims_are_never_proved(claim, given):
    assert by_induction(claim, *given) is None


@pytest.mark.parametrize(
    "change", [("ceil", "floor"), ("max(0, ", "max(1, "), ("min(n, ", "min(150, n, ")]
)
def test_proposition_3_with_another_switching_time_is_not_proved(change):
    given = [hypothesis.replace(*change) for hypothesis in PROPOSITION_3.given]
    assert given != list(PROPOSITION_3.given)
    assert by_induction(PROPOSITION_3.claim, *given) is None


def test_a_long_cascade_agrees_with_the_one_step_curve_by_hand():
    t = F(9, 10)
    for _ in range(30):
        t = by_hand.theorem_1(20, F(1, 10), F(3, 2), t)
    worst = verify.worst_case("F(3/2, 9/10, K)", "ldp(log(20), 1/10, steps=30)")
    assert worst.lower <= t <= worst.upper <= t * (1 + 1e-12)


@pytest.mark.parametrize(
    "forgery",
    [
        {"invariant": "0"},
        {"invariant": "1"},
        {"invariant": "(1/2)^n"},
        {"invariant": "(1/2)^stage + 0/(stage - 700)"},
        {"invariant": "eta_TV(K)"},
        {"invariant": "other^stage"},
        {"start": 2},
        {"start": 0},
        {"start": 10**9},
        {"bases": []},
    ],
    ids=str,
)
def test_a_forged_induction_is_rejected(forgery):
    claim = "eta_TV(K) <= (1/2)^n"
    document = by_induction(claim, HALVING).document | forgery
    assert attempt(evidence_for(claim, HALVING), document) is None


def test_a_claim_false_only_before_the_start_is_rejected():
    document = {"method": "induction", "invariant": "min((1/2)^stage, 1/8)", "start": 3}
    claim = "eta_TV(K) <= 1/8"
    assert attempt(evidence_for(claim, HALVING, "n >= 3"), document, find_basis=find_basis)
    assert not attempt(evidence_for(claim, HALVING, "n >= 2"), document, find_basis=find_basis)


def test_induction_needs_a_cascade():
    document = {"method": "induction", "invariant": "0", "start": 1}
    assert attempt(evidence_for("eta_TV(K) <= 0", "ldp(1, 0)"), document) is None


def test_an_unproved_claim_on_a_long_cascade_gets_fewer_points():
    result = verify.check("eta_TV(K) <= exp(-100/cosh(eps)^9/9)", "ldp(eps, 0, steps=100)")
    assert result.verdict == "supported"
    assert 10 <= len(result.evidence.findings) <= 30


def test_the_text_keeps_each_sum_that_gives_one_bound():
    """A bound of 0 has other multipliers for gamma above e^eps than below it."""
    result = verify.check("eta(gamma, K) <= tanh(eps/2)^n", PURE)
    assert " ".join(result.proof().split()).count("the sum gives p - gamma*q <= 0.") == 2
