"""Both bounds on a channel's capacity, in floats, from one prior p and any weights R near pK.

Let D(x) be KL(row x, R) plus the sum of R less 1. `reductions.capacity` shows that the largest D(x)
is an upper bound. The information under p is the mean of D(x), less the sum of q log(q/R) - q + R
for q = pK, which is at most the sum of (q - R)^2/R.
"""

import numpy as np

from verify.model.matrices.entries import ULP, Entries, Floats
from verify.model.matrices.peak import Peak, binary

_LEAST = 1e-300  # a smaller entry or weight adds less than _UNDERFLOW to any sum here
_UNDERFLOW = 1e-280
_TERMS = 12  # of the series of a logarithm; the rest is below 1e-19


def logarithms(values: Floats) -> Floats:
    """Within 4 _TERMS ULP (1 + |log|), by arithmetic alone: NumPy promises nothing of its log.

    log(f) = 2 atanh(z) for z = (f - 1)/(f + 1), and here |z| < 0.18.
    """
    fractions, exponents = np.frexp(values)
    small = fractions < 0.5**0.5
    fractions = np.where(small, 2 * fractions, fractions)
    z = (fractions - 1) / (fractions + 1)
    series = np.polynomial.polynomial.polyval(z * z, 2 / np.arange(1, 2 * _TERMS, 2))
    return z * series + (exponents - small) * 0.6931471805599453


def capacity_bounds(table: Entries, prior: Floats) -> Peak:
    """`prior` is at least 0, and need not sum to exactly 1."""
    rows, (inputs, outputs) = table.floats, table.shape
    prior = prior / prior.sum()
    weights = np.maximum(prior @ rows, _LEAST)
    own = np.einsum("xy,xy->x", rows, logarithms(np.maximum(rows, _LEAST)))
    cross = rows @ logarithms(weights)
    distances = own - cross + (weights.sum() - 1)
    relative = 2 * table.error + (2 * inputs + outputs + 4 * _TERMS) * ULP
    errors = relative * (np.abs(own) + np.abs(cross) + 4) + _UNDERFLOW
    low = prior @ (distances - errors) - 2 * relative**2
    return Peak(binary(max(low, 0.0)), binary((distances + errors).max()))
