"""A bound on the mutual information that needs no multipliers."""

from collections.abc import Sequence

from flint import fmpq

from verify.arithmetic import Number, log, total
from verify.model.channels import mix, quaternary
from verify.model.divergences import kl_term, summed
from verify.privacy.cones.cone import Cone
from verify.privacy.cones.pairwise import PairwiseDp

LEMMAS = {
    "by-input": "The mutual information is the mean of KL(row x || KP). A bound on the ratio of "
    "the two, or the quaternary mechanism under (eps, delta)-LDP, bounds each term."
}


def information_ceiling(prior: Sequence[fmpq], privacy: Cone | PairwiseDp) -> Number:
    """The information is the mean over x of KL(row x || KP), and each of those is bounded.

    Under a cone, no output multiplies the mass of x by more than 1/P(x), nor by more than one over
    the least mass of a ray. Under (eps, delta)-LDP, row x and the mean of the other rows are a
    post-processing of the two rows of the quaternary mechanism.
    """
    if isinstance(privacy, PairwiseDp):
        row, other = quaternary(privacy.a, privacy.delta)
        return total(p * summed(kl_term, row, mix(p, row, other)) for p in prior if p)
    least = privacy.heaviest([-p for p in prior]).dot(prior)
    return total(-p * log(max(p, least)) for p in prior if p)
