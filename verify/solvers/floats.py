"""Exact numbers as an array of floats."""

import numpy as np

from verify.model.matrices.entries import Floats


def floats(exact: object) -> Floats:
    return np.array(exact, dtype=float)
