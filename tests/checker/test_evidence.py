"""What the evidence yields does not rest on one reduction alone."""

from dataclasses import replace

from flint import fmpq

import verify


def test_an_upper_bound_that_a_witness_beats_is_withheld():
    evidence = verify.worst_case("eta_TV(K)", "ldp(log(3))").evidence
    assert evidence.lower == evidence.upper == fmpq(1, 2)
    evidence.findings = [replace(finding, upper=fmpq(1, 3)) for finding in evidence.findings]
    assert evidence.upper is None
