"""The mutual information under any cone, from rays that climb along their tangents."""

import numpy as np

from verify.model.matrices.entries import Floats
from verify.privacy.cones.cone import Cone
from verify.reductions.design.objectives import Information
from verify.solvers.design.budget import Budget, Found
from verify.solvers.design.guesses import in_floats
from verify.solvers.design.master import Columns, Master
from verify.solvers.design.tangents import column_terms, tangents
from verify.solvers.floats import floats

_PATIENCE = 8  # rounds in which the value must rise by a millionth
_STARTS = 64


def by_climbing(information: Information, cone: Cone, budget: Budget) -> Found:
    rng, oracle, rise = np.random.default_rng(budget.seed), in_floats(cone), float(1 - cone.b)
    p = floats(information.p)

    def columns(matrix: Floats) -> Columns:
        lows = matrix.min(axis=0)
        return Columns(lows, (matrix - lows).T / rise, column_terms(information, matrix))

    start = columns(_windows(oracle, p))
    master, values = Master(cone.inputs, rise, start.terms.max() or 1.0), [-1.0] * _PATIENCE
    master.add(start)
    while master.solve(budget) and budget.left and master.value > values[-_PATIENCE] * (1 + 1e-6):
        values.append(master.value)
        matrix = master.matrix[:, rng.integers(len(master.used.lows), size=_STARTS)]
        matrix *= np.exp(rng.normal(size=matrix.shape) * rng.random(_STARTS) * 2)
        for _ in range(3):
            gains = tangents(information, matrix) - master.prices.covering[:, None] / rise
            matrix = floats([oracle.heaviest(g).entries for g in gains.T.tolist()]).T
            master.add_gaining(columns(matrix))
    return Found({}, [master.matrix])


def _windows(cone: Cone, p: Floats) -> Floats:
    """Rays that are high on stretches of a circle of the inputs, of a few lengths."""
    k, rays = len(p), []
    for length in sorted({1, *(max(1, k * sixths // 6) for sixths in (1, 2, 3))}):
        stretches = ([(start + i) % k for i in range(length)] for start in range(k))
        rays += [cone.ray(high).entries for high in stretches]
    return floats(rays).T
