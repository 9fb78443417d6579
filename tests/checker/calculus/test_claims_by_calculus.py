"""Calculus as a method of proof: from a claim to a certificate that rechecks."""

import json

import pytest
from proving import attempt, evidence_for

import verify
from verify.engine.provers import find_basis
from verify.solvers.calculus import find_argument

LDP = ["ldp(eps, 0)", "alpha > 1"]
STEINKE = "eps - log((1+exp(-eps))/(1+exp(-(2*alpha-1)*eps)))/(alpha-1)"


@pytest.mark.parametrize(
    ("claim", "given", "tight"),
    [
        ("Renyi(alpha, KP, KQ) <= alpha*eps^2/2", LDP, False),
        (f"Renyi(alpha, KP, KQ) <= {STEINKE}", LDP, True),
        ("Phi(TV(P, Q)*x) <= 1/2 + phi(0)*TV(P, Q)*x", ["x >= 0"], None),
        ("Phi(-x) <= exp(-x^2/2)/2", ["x >= 0"], False),
    ],
)
def test_a_claim_is_proved_and_rechecked(claim, given, tight):
    result = verify.check(claim, given)
    assert (result.verdict, result.tight) == ("proved", tight)
    assert result.certificate["proofs"][0]["method"] == "calculus"
    assert verify.recheck(result.certificate).verdict == "proved"


def by_calculus(claim, *given, **data):
    hooks = {"find_basis": find_basis, "find_argument": find_argument}
    return attempt(evidence_for(claim, *given), {"method": "calculus", **data}, **hooks)


def test_an_infinite_side_is_a_case_of_its_own():
    proof = by_calculus("log(x) <= (x - 1)*(x + 5)/(4*x + 2)", "x >= 0")
    assert {case.account is None for case in proof.details} == {True, False}
    assert not by_calculus("-log(x) <= 1/(x + 1e-300)", "x >= 0")


def test_an_argument_for_another_claim_is_refused():
    claim = "Renyi(alpha, KP, KQ) <= alpha*eps^2/2"
    true = by_calculus(claim, *LDP, relaxation="chord").document
    assert attempt(evidence_for(claim, *LDP), true)
    assert not attempt(evidence_for(claim, "ldp(eps, 1e-12)", "alpha > 1"), true)
    forged = json.loads(json.dumps(true).replace("<= alpha*eps^2/2", "<= alpha*eps^2/3"))
    assert forged != true
    assert not attempt(evidence_for(claim.replace("/2", "/3"), *LDP), forged)


@pytest.mark.parametrize("bound", ["-1", "1/100"])
def test_a_split_on_a_sign_after_a_choice_of_vertex_loses_no_case(bound):
    """Randomised response at eps = 0.35 meets both hypotheses, and has the capacity 0.015."""
    assert not by_calculus(f"MI(P, K) <= {bound}", "bounded_range(7/10)", "ldp(2/5, 0)")
