"""A singular optimum has unbiased estimates only at exact weights, which a solver just misses."""

import numpy as np

from verify.model.matrices.entries import Floats

_STEPS = 4
_MOST_ENTRIES = 1 << 22  # of the Jacobian
_MOST_MOVED = 0.1


def polished(columns: Floats, estimates: Floats, queries: Floats) -> Floats:
    """A factor near 1 for each column, with which estimates near these are unbiased.

    The rows of `columns` after the inputs' are budgets. Every row keeps its sum. These are
    Gauss-Newton steps on the factors and the estimates together, each of least size.
    """
    (count, k), factors = queries.shape, np.ones(columns.shape[1])
    if (k * count + len(columns)) * (count + 1) * len(factors) > _MOST_ENTRIES:
        return factors
    sums, size = np.append(np.ones(k), columns[k:].sum(axis=1)), abs(queries).max()
    estimates, queries = estimates / size, queries / size
    for _ in range(_STEPS):
        matrix = columns[:k] * factors
        misses = np.append(sums - columns @ factors, queries - (matrix @ estimates).T)
        by_factors = np.vstack([columns, *(columns[:k] * v for v in estimates.T)])
        by_estimates = np.pad(np.kron(np.eye(count), matrix), ((len(columns), 0), (0, 0)))
        step = np.linalg.lstsq(np.hstack([by_factors, by_estimates]), misses, rcond=1e-11)[0]
        factors = factors + step[: len(factors)]
        estimates = estimates + step[len(factors) :].reshape(count, -1).T
    return factors if abs(factors - 1).max() < _MOST_MOVED else np.ones(len(factors))
