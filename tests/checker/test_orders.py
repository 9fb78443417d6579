"""A bound on zCDP, proved at every order."""

import pytest
from proving import attempt, evidence_for

import verify


@pytest.fixture(scope="module")
def result():
    return verify.check("zcdp(alpha^2/2)", "gdp(alpha)")


def test_the_order_is_a_name_of_its_own(result):
    assert verify.recheck(result.certificate).verdict == "proved"
    assert "Renyi(alpha1, A, B)" in result.proof()


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("zcdp((1 - 1e-9)*alpha^2/2)", "gdp(alpha)"),
        ("between_rows(zCDP(A, B), K) < alpha^2/2", "gdp(alpha)"),
        ("between_rows(GDP(A, B), K) <= alpha^2/2", "gdp(alpha)"),
        ("zcdp(alpha^2/2, of=L)", "gdp(alpha)"),
        ("zcdp(rho)", "rdp(alpha, alpha*rho)"),
    ],
)
def test_its_proof_serves_no_false_claim(result, claim, given):
    (proof,) = result.certificate["proofs"]
    assert proof["method"] == "orders"
    for document in (proof, {"method": "orders", "proof": {"method": "regions"}}):
        assert attempt(evidence_for(claim, given), document) is None
