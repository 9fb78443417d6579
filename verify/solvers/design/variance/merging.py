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
        y, z = np.unravel_index(costs.argmin(), costs.shape)
        matrix = np.column_stack([np.delete(matrix, [y, z], axis=1), matrix[:, y] + matrix[:, z]])
    return matrix
