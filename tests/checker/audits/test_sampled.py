"""What each kind of statistical evidence can and cannot establish."""

import math

import numpy as np
import pytest

from verify.checker.audits.assurance import Assurance
from verify.checker.audits.sampled import NullHypothesis, SampledEvidence, decide_sampled

CLAIM = NullHypothesis(1, 0, ~np.eye(2, dtype=bool), 0.01, Assurance(1.1, 0.001, 0.99))
PRIVATE, LEAKY = np.array([[6e5, 4e5], [4e5, 6e5]]), np.array([[8e5, 2e5], [2e5, 8e5]])


@pytest.mark.parametrize(
    ("evidence", "verdict"),
    [
        (SampledEvidence(math.log(101), LEAKY), "refuted"),
        (SampledEvidence(math.log(99), LEAKY), "undecided"),
        (SampledEvidence(math.log(101), LEAKY, is_dependent=True), "undecided"),
        (SampledEvidence(0, PRIVATE), "supported"),
        (SampledEvidence(0, PRIVATE / 1e5), "undecided"),
        (SampledEvidence(0, None), "undecided"),
        (SampledEvidence(0, PRIVATE, leans_to_a_leak=True), "undecided"),
        (SampledEvidence(0, PRIVATE, is_dependent=True), "undecided"),
    ],
)
def test_the_verdict_follows_the_evidence(evidence, verdict):
    found, shown = decide_sampled(evidence, CLAIM)
    assert (found, shown is not None) == (verdict, verdict == "supported")
