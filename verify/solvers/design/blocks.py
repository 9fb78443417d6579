"""An f-divergence under eps-LDP: randomized response on the best blocks of consecutive letters.

With n blocks whose rays' terms sum to F, the value is F / (1 + (n - 1) b). Dinkelbach's
iteration finds the best ratio by longest paths through the cuts, with a penalty for each block. The
paths' potentials are the prices: no block's term exceeds the penalty and the potential it spans.
"""

from contextlib import suppress
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from flint import fmpq

from verify.arithmetic import below
from verify.arithmetic.binary import exactly
from verify.model.matrices.entries import Floats
from verify.privacy.cones.cone import LdpCone
from verify.reductions.design.objectives import Divergence
from verify.reductions.rays import row_name
from verify.solvers.design.budget import Budget, Found
from verify.solvers.design.responses import block_response
from verify.solvers.design.tangents import tangent
from verify.solvers.floats import floats

_FAINT = 1e-6  # a gain that floating point sees too few digits of


class _Cuts(NamedTuple):
    value: float
    cuts: list[int]
    potentials: Floats


def best_blocks(
    divergence: Divergence, cone: LdpCone, outputs: int | None, budget: Budget
) -> Found:
    b, slopes, best = cone.b, (fmpq(0), fmpq(0)), None
    with suppress(ArithmeticError):
        table = _float_table(divergence, b)
        best = _best_cuts(table, b, outputs)
    if best is None or not best.value - table[0, -1] > _FAINT * max(1, abs(best.value)):
        centre = tangent(divergence.term, fmpq(1, 2))
        if (centred := _centred_table(divergence, b, centre, budget)) is not None:
            best, slopes = _best_cuts(centred, b, outputs), centre
    if best is None:
        return Found({}, [])
    steps = zip(np.diff(best.potentials), divergence.p, divergence.q, strict=True)
    prices = [exactly(step) / (1 - b) + slopes[0] * p + slopes[1] * q for step, p, q in steps]
    matrix = block_response([range(*ends) for ends in pairwise(best.cuts)], [cone])
    return Found({row_name(x): price for x, price in enumerate(prices)}, [matrix])


def _float_table(divergence: Divergence, b: fmpq) -> Floats:
    """table[i, j] is the term of the ray that is high from cut i to cut j."""
    masses = floats([divergence.p, divergence.q]) * float(1 - b)
    table = np.full((masses.shape[1] + 1,) * 2, -np.inf)
    for i in range(masses.shape[1]):
        u, v = (float(b) + np.cumsum(masses[:, i:], axis=1)).tolist()
        table[i, i + 1 :] = list(map(divergence.term, u, v))
    if not (table < 1e300).all():
        raise OverflowError
    return table


def _centred_table(
    divergence: Divergence, b: fmpq, slopes: tuple[fmpq, fmpq], budget: Budget
) -> Floats | None:
    """The same less a tangent, from exact arithmetic, if there is time."""
    table = np.full((len(divergence.p) + 1,) * 2, -np.inf)
    for i in range(len(divergence.p)):
        if not budget.left and len(table) > 32:
            return None
        sums = (accumulate(masses[i:]) for masses in (divergence.p, divergence.q))
        for j, (p, q) in enumerate(zip(*sums, strict=True), start=i + 1):
            u, v = b + (1 - b) * p, b + (1 - b) * q
            table[i, j] = float(below(divergence.term(u, v)) - slopes[0] * u - slopes[1] * v)
    return table


def _best_cuts(table: Floats, b: fmpq, outputs: int | None) -> _Cuts:
    low, cuts = float(b), [0, len(table) - 1]
    value = _value(table, cuts, low)
    while (better := _value(table, found := _longest(table - low * value)[1], low)) > value:
        value, cuts = better, found
    penalty = low * value
    if outputs and len(cuts) - 1 > outputs:
        totals, paths = zip(*_by_count(table, outputs + 1), strict=True)
        value, cuts = max((_value(table, path, low), path) for path in paths[:-1])
        penalty = max(low * value, totals[-1] - totals[-2])
    forward, backward = _longest(table - penalty)[0], _longest(table.T[::-1, ::-1] - penalty)[0]
    return _Cuts(value, cuts, (forward + backward[-1] - backward[::-1]) / 2)


def _value(table: Floats, cuts: list[int], low: float) -> float:
    return float(table[cuts[:-1], cuts[1:]].sum() / (1 + (len(cuts) - 2) * low))


def _longest(gains: Floats) -> tuple[Floats, list[int]]:
    """The length of the longest path to every cut, and that path to the last."""
    lengths, before = np.zeros(len(gains)), [0] * len(gains)
    for j in range(1, len(gains)):
        options = lengths[:j] + gains[:j, j]
        before[j] = int(options.argmax())
        lengths[j] = options[before[j]]
    path = [len(gains) - 1]
    while path[-1]:
        path.append(before[path[-1]])
    return lengths, path[::-1]


def _by_count(table: Floats, most: int) -> list[tuple[float, list[int]]]:
    """The best total and its cuts, for each number of blocks from 1 to `most`."""
    lengths, paths = table[0], [[0, j] for j in range(len(table))]
    found = [(lengths[-1], paths[-1])]
    for _ in range(most - 1):
        options = lengths[:, None] + table
        lengths = options.max(axis=0)
        paths = [[*paths[i], j] for j, i in enumerate(options.argmax(axis=0).tolist())]
        found.append((lengths[-1], paths[-1]))
    return found
