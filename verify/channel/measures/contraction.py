"""The measures that follow from the largest E_gamma between two inputs."""

from dataclasses import replace

import numpy as np
from flint import fmpq

from verify.arithmetic import Number
from verify.checker.audits.factored_pairs import FactoredPairs
from verify.checker.audits.matrix_pairs import MatrixPairs
from verify.model.matrices.peak import Peak, RatioTest


def contraction(law: MatrixPairs | FactoredPairs, gamma: Number) -> Peak:
    """eta_gamma for any gamma > 0.

    Below 1, E_gamma(P || Q) = gamma E_{1/gamma}(Q || P), on the complementary event. The factor
    cancels in a ratio of divergences, so eta_gamma = eta_{1/gamma}.
    """
    if gamma >= 1:
        return law.excess(gamma)
    peak = law.excess(1 / gamma)
    if isinstance(law, FactoredPairs):
        return replace(peak, rows=peak.rows[::-1], test=RatioTest(gamma, ties=True))
    rest = np.setdiff1d(np.arange(law.table.shape[1]), peak.event)
    return replace(peak, rows=peak.rows[::-1], event=rest)


def curve(law: MatrixPairs | FactoredPairs, gamma: Number, t: Number) -> Peak:
    """F_gamma(t), from the pairs in `model.channels.curve`.

    t p + (1 - t) q - gamma q = t (p - g q) for g = (gamma - 1 + t)/t, so F_gamma(t) = t eta_g.
    """
    if t == 0:
        return Peak(fmpq(0), fmpq(0))
    return law.excess((gamma - 1 + t) / t).mapped(lambda value: t * value)
