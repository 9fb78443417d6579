"""The unbiased estimates of least variance, in floating point."""

import numpy as np

from verify.model.matrices.entries import Floats

_LEAST_MASS = 1e-14  # of an output, relative to its largest probability
_MOST_BIAS = 1e-8  # relative to the largest answer


def best_estimates(
    prior: Floats, matrix: Floats, answers: Floats, noise: float = 1e-14
) -> Floats | None:
    """V, with a row for each output and K V = answers, or None if there is none.

    Singular values under `noise` times the largest count as 0.
    """
    roots = np.sqrt(np.maximum(prior @ matrix, _LEAST_MASS * matrix.max(axis=0)))
    roots[roots == 0] = 1
    estimates = np.linalg.lstsq(matrix / roots, answers, rcond=noise)[0] / roots[:, None]
    bias = abs(matrix @ estimates - answers).max()
    return estimates if bias <= _MOST_BIAS * abs(answers).max() else None


def float_variance(prior: Floats, matrix: Floats, answers: Floats) -> float:
    if (estimates := best_estimates(prior, matrix, answers)) is None:
        return np.inf
    return float(prior @ (matrix @ (estimates**2).sum(axis=1) - (answers**2).sum(axis=1)))
