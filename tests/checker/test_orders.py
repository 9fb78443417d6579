"""A bound on a supremum, proved at every order."""

import pytest
from proving import attempt, evidence_for

import verify
from verify.engine.provers import find_basis
from verify.solvers.calculus import find_argument
from verify.solvers.pair_proofs import propose


@pytest.fixture(scope="module")
def result():
    return verify.check("zcdp(alpha^2/2)", "gdp(alpha)")


def test_the_order_is_a_name_of_its_own(result):
    assert verify.recheck(result.certificate).verdict == "proved"
    assert "Renyi(alpha1, A, B)" in result.proof()
    assert "gaussian-pair" in result.lemmas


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


@pytest.mark.parametrize(
    ("claim", "given", "false"),
    [
        ("eta_KL(K) <= {}", "between_rows(H2(A, B), K) <= h", ["h/2", "log(0*h)"]),
        ("gdp({})", "ldp(0)", ["-1/10^9", "log(0*h)", "probit(0*h)", "probit(h/(1 + h))"]),
    ],
)
def test_other_suprema_are_proved_at_every_order_and_no_further(claim, given, false):
    true = verify.check(claim.format("h"), [given, "h >= 0"])
    hooks = {"find_basis": find_basis, "find_argument": find_argument, "propose": propose}
    inner = {"method": "pairs", "route": "ratio"}
    document = {"method": "orders", "proof": inner}
    assert true.verdict == "proved"
    assert attempt(evidence_for(claim.format("h"), given, "h >= 0"), document, **hooks)
    for bound in false:
        text = claim.replace("gdp({})", "between_rows(GDP(A, B), K) <= {}").format(bound)
        assert attempt(evidence_for(text, given, "h >= 0"), document, **hooks) is None
