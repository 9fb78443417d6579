"""Fewer outputs for a variance. Merging outputs is post-processing, so it keeps every class."""

import numpy as np

from verify.model.matrices.entries import Floats
from verify.solvers.estimates import best_estimates


def merged_down(prior: Floats, matrix: Floats, answers: Floats, outputs: int) -> Floats:
    """Merge the two outputs whose estimates are closest by Ward's criterion, and repeat."""
    while matrix.shape[1] > outputs:
        if (estimates := best_estimates(prior, matrix, answers)) is None:
            break
        inverses, products = 1 / (prior @ matrix), estimates @ estimates.T
        distances = np.add.outer(products.diagonal(), products.diagonal()) - 2 * products
        costs = distances / np.add.outer(inverses, inverses)
        np.fill_diagonal(costs, np.inf)
        matrix = _merged(matrix, costs, 1 + (matrix.shape[1] - outputs) // 16)
    return matrix


def _merged(matrix: Floats, costs: Floats, pairs: int) -> Floats:
    """With that many disjoint pairs of columns added, the cheapest first."""
    matrix, gone = matrix.copy(), []
    for _ in range(pairs):
        y, z = np.unravel_index(costs.argmin(), costs.shape)
        matrix[:, y] += matrix[:, z]
        costs[[y, z]] = costs[:, [y, z]] = np.inf
        gone.append(z)
    return np.delete(matrix, gone, axis=1)
