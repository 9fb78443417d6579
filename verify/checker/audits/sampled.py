"""Decide a claim from independent draws. Each verdict is wrong with at most a stated probability.

An e-value is a non-negative statistic whose mean is at most 1 if the claim is true, wherever the
draws stop. By Markov's inequality it then reaches 1/alpha with probability at most alpha.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from verify.checker.audits.assurance import Assurance, Mask, assurance
from verify.checker.evidence import Verdict
from verify.model.matrices.entries import Floats


@dataclass(frozen=True)
class NullHypothesis:
    eps: float | None  # None to measure
    delta: float
    related: Mask  # related[x, z]: the claim covers the ordered pair of inputs (x, z)
    alpha: float
    goal: Assurance  # what the draws must show for the claim to be supported
    float_bits: bool = True  # whether the observer sees the bits of a float

    def is_rejected(self, log_e_value: float) -> bool:
        return self.eps is not None and log_e_value >= -math.log(self.alpha)


class SampledEvidence(NamedTuple):
    log_e_value: float
    counts: Floats | None  # by input and output, with equal totals; None if there were too many
    leans_to_a_leak: bool = False  # which only withholds support
    is_dependent: bool = False  # whether the calls were seen to depend on each other


def decide_sampled(
    evidence: SampledEvidence, claim: NullHypothesis
) -> tuple[Verdict | None, Assurance | None]:
    """The verdict, if an eps is claimed, and the level that was shown, if it is supported."""
    if claim.eps is None:
        return None, None
    if claim.is_rejected(evidence.log_e_value) and not evidence.is_dependent:
        return "refuted", None
    if evidence.is_dependent or evidence.leans_to_a_leak:
        return "undecided", None
    shown = assurance(evidence.counts, claim.related, claim.eps, claim.goal)
    return "supported" if shown else "undecided", shown
