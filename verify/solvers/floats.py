"""Between exact numbers and arrays of floats."""

from typing import SupportsFloat

import numpy as np
from flint import fmpq

from verify.model.matrices.entries import Floats


def floats(exact: object) -> Floats:
    return np.array(exact, dtype=float)


def exactly(value: SupportsFloat) -> fmpq:
    return fmpq(*float(value).as_integer_ratio())
