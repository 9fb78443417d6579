"""A claim is proved from the same claim with fewer hypotheses, and never from a false one."""

from verify.checker.evidence import Evidence
from verify.engine.effort import Effort
from verify.engine.generalising import prove_in_general
from verify.language.reader import read_claim

GIVEN = ["ldp(eps)", "KL(P, Q) <= 2"]


def generalised(bound):
    evidence = Evidence(read_claim(f"eta_TV(K) <= {bound}", GIVEN, {"eps": "7/10"}))
    prove_in_general(evidence, Effort(1))
    return evidence


def test_a_needless_hypothesis_and_a_fixed_number_are_left_out():
    (step,) = generalised("tanh(eps/2)").proofs[0].document["steps"]
    assert (step["theorem"]["given"], step["with"]["eps"]) == (["ldp(eps)"], "7/10")


def test_a_false_claim_gets_no_proof():
    assert not generalised("tanh(eps/2)*(1 - 1e-12)").proofs
