"""Three or more distributions: the program on one event, and Holder's inequality."""

import random
from fractions import Fraction

import by_hand
import pytest
from proving import attempt, evidence_for

import verify


def test_no_random_triple_beats_the_worst_case():
    worst = verify.worst_case("E(4, P, (Q + R)/2)", ["E(2, P, R) <= 1/5", "TV(R, Q) <= 1/10"])
    rng, best = random.Random(0), 0
    for _ in range(3000):
        weights = [[rng.choice([0, 1, 1, 3, 9]) for _ in range(3)] for _ in range(3)]
        if all(map(any, weights)):
            p, q, r = ([Fraction(w, sum(row)) for w in row] for row in weights)
            if by_hand.hockey_stick(2, p, r) <= 0.2 and by_hand.hockey_stick(1, r, q) <= 0.1:
                mixed = [(x + y) / 2 for x, y in zip(q, r, strict=True)]
                best = max(best, by_hand.hockey_stick(4, p, mixed))
    assert 0.7 * worst.upper < best <= worst.upper == worst.lower


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("TV(P, Q) <= {}*(TV(P, R) + TV(R, Q))", []),
        ("Dmax(P, Q) <= {}*(Dmax(P, R) + Dmax(R, Q))", []),
        ("E(g*h, P, Q) <= {}*(E(g, P, R) + g*E(h, R, Q))", []),
        ("KL(P, R) <= {}*(KL(P, Q) + Dmax(Q, R))", []),
        ("Renyi(a, P, R) <= {}*(Renyi(a, P, Q) + Dmax(Q, R))", ["a > 1"]),
        ("TV(q*P + (1 - q)*R, q*Q + (1 - q)*R) <= {}*q*TV(P, Q)", []),
    ],
)
def test_a_tight_bound_is_proved_and_cannot_be_tightened(claim, given):
    result = verify.check(claim.format(1), given)
    assert result.verdict == verify.recheck(result.certificate).verdict == "proved"
    assert verify.check(claim.format("0.999999999999"), given).verdict == "refuted"


@pytest.mark.parametrize(
    "claim",
    [
        "Renyi(a, P, Q) <= (a - 1/2)/(a - 1)*Renyi(2*a, P, R) + Renyi(2*a - 1, R, Q)",
        "Renyi(a, P, Q) <= a/(a - 1)*Dmax(P, R) + Renyi(a, R, Q)",
        "KL(P, Q) <= a/(a - 1)*KL(P, R) + Renyi(a, R, Q)",
    ],
)
def test_holder_proves_weak_triangle_inequalities_at_every_order(claim):
    result = verify.check(claim, "a > 1")
    assert result.verdict == verify.recheck(result.certificate).verdict == "proved"
    assert "holder" in result.lemmas


@pytest.mark.parametrize(
    ("claim", "weights"),
    [
        # The exponents do not add up.
        (
            "Renyi(2, P, Q) <= Renyi(2, P, R) + Renyi(2, R, Q)",
            {"Renyi(2, P, R)": "1", "Renyi(2, R, Q)": "1"},
        ),
        # KL is a mean under its first argument, and no factor of a sum.
        ("KL(P, R) <= Dmax(P, Q) + KL(Q, R)", {"Dmax(P, Q)": "1", "KL(Q, R)": "1"}),
        ("Renyi(2, P, Q) <= KL(P, Q)", {"KL(P, Q)": "1", "P": "1"}),
        # A smooth max divergence is no largest ratio.
        ("KL(P, R) <= KL(P, Q) + Dmax(Q, R, 1/9)", {"KL(P, Q)": "1", "Dmax(Q, R, 1/9)": "1"}),
        # The exponents add up, but with a negative weight.
        ("Renyi(3, P, Q) <= Renyi(2, P, Q)", {"Renyi(2, P, Q)": "2", "P": "-1"}),
    ],
)
def test_holder_needs_a_geometric_mean(claim, weights):
    steps = [{"holder": claim.partition(" <=")[0], "weights": weights}]
    assert attempt(evidence_for(claim), {"method": "chaining", "steps": steps}) is None
    assert verify.check(claim).verdict == "refuted"


def test_the_same_step_with_true_weights_is_accepted():
    steps = [{"holder": "Renyi(2, P, Q)", "weights": {"Renyi(3, P, Q)": "1/2", "P": "1/2"}}]
    evidence = evidence_for("Renyi(2, P, Q) <= Renyi(3, P, Q)")
    assert attempt(evidence, {"method": "chaining", "steps": steps})
