"""Calculus as a method of proof: from a claim to a certificate that rechecks."""

import pytest

import verify

LDP = ["ldp(eps, 0)", "alpha > 1"]
STEINKE = "eps - log((1+exp(-eps))/(1+exp(-(2*alpha-1)*eps)))/(alpha-1)"


@pytest.mark.parametrize(
    ("claim", "given", "tight"),
    [
        ("Renyi(alpha, KP, KQ) <= alpha*eps^2/2", LDP, False),
        (f"Renyi(alpha, KP, KQ) <= {STEINKE}", LDP, True),
    ],
)
def test_a_claim_is_proved_and_rechecked(claim, given, tight):
    result = verify.check(claim, given)
    assert (result.verdict, result.tight) == ("proved", tight)
    assert result.certificate["proofs"][0]["method"] == "calculus"
    assert verify.recheck(result.certificate).verdict == "proved"
