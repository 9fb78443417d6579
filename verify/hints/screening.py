"""Where a screen of the pairs of rows spends its work. `ceilings` has a bound for each row."""

from typing import Any

import numpy as np

_PROBES = 8


def probes(ceilings: Any) -> Any:
    """The rows to try first: the most promising, or an even spread while nothing is known."""
    if ceilings.min() < 1:
        return np.argsort(-ceilings)[:_PROBES]
    return np.linspace(0, len(ceilings) - 1, _PROBES)


def tells_apart(blur: float, floor: float, probed: Any) -> bool:
    """Whether a precision with that blur sees the best value's lead over half of the probes."""
    return floor - np.sort(probed)[len(probed) // 2 - 1] > blur
