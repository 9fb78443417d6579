"""Between exact numbers and arrays of floats."""

from typing import SupportsFloat, TypeAlias

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]


def floats(exact: object) -> Floats:
    return np.array(exact, dtype=float)


def exactly(value: SupportsFloat) -> fmpq:
    return fmpq(*float(value).as_integer_ratio())
