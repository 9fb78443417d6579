"""Multipliers for the worst pair of inputs on two letters, and that pair, in floats.

A linear program on a grid gives the multipliers of the concave envelope. A local solve from the
best grid point gives the pair, and its own multipliers, which are sharper where the two meet.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from flint import fmpq
from scipy import optimize, special

from verify.arithmetic import INF, Number, rational
from verify.deadline import time_left
from verify.model.matrices.entries import Floats
from verify.reductions.pair_problem.terms import Hinge, Power, Weighted
from verify.reductions.program import Basis, Solution
from verify.reductions.two_inputs import TwoInputProgram, TwoInputs
from verify.solvers.approximate import maximised
from verify.solvers.highs import Sparse

_LOGITS = np.sinh(np.linspace(-3.9, 3.9, 90)) * 1.2
_STARTS, _FAR = 3, 32.0
_ROOM = 1e-14  # left under each limit, for rounding
_STEP = 1e-5
_Sum = Callable[[Floats], Floats]  # of the logits of p and q, along the first axis


def _term(term: Any, p: Floats, q: Floats) -> Floats:
    if isinstance(term, Hinge):
        return np.maximum(float(term.a) * p + float(term.b) * q, 0)
    assert isinstance(term, Power)
    x, y = (float(w) * p + float(1 - w) * q for w in (term.first, term.second))
    if (order := float(term.order)) == 1:
        return special.rel_entr(x, y)
    return y * (x / y) ** order * np.sign(order - 1)


def _summed(terms: Weighted, rows: Floats, logits: Floats) -> Floats:
    p, q = (special.expit(np.stack([t, -t], axis=-1)) @ rows for t in logits)
    return np.sum([float(w) * _term(term, p, q) for w, term in terms], axis=(0, -1))


def _excesses(posed: TwoInputs, logits: Floats) -> Floats:
    limits = posed.limits.values()
    return np.array([_summed(terms, np.eye(2), logits) - float(bound) for terms, bound in limits])


def _gains(posed: TwoInputs) -> list[_Sum]:
    rows = np.array([list(map(float, row)) for row in posed.rows])
    pairs = (rows[list(pair)] for pair in posed.pairs)
    return [partial(_summed, posed.gain, both[:, both.any(axis=0)]) for both in pairs]


def _slopes(function: _Sum, at: Floats) -> Floats:
    steps = _STEP * np.eye(2)
    return (function(at[:, None] + steps) - function(at[:, None] - steps)) / (2 * _STEP)


def _climbed(gain: _Sum, excesses: _Sum, start: Floats) -> Floats:
    """A local optimum, with p moved towards q as far as the limits need."""
    room = {"type": "ineq", "fun": lambda t: -excesses(t), "jac": lambda t: -_slopes(excesses, t)}
    found = optimize.minimize(
        lambda t: -gain(t), start, jac=lambda t: -_slopes(gain, t), method="SLSQP",
        bounds=[(-_FAR, _FAR)] * 2, constraints=room, options={"ftol": 1e-15},
    ).x  # fmt: skip
    nearer = (found[1] + (found - found[1]) * (1 - 2.0**-k) for k in range(52, -1, -1))
    return next((t for t in nearer if excesses(t).max() <= -_ROOM), start)


def _local_multipliers(gain: _Sum, excesses: _Sum, at: Floats) -> Floats:
    is_active = excesses(at) > -1e-7
    slopes = np.nan_to_num(_slopes(excesses, at).T * is_active)
    return optimize.nnls(slopes, np.nan_to_num(_slopes(gain, at)))[0]


def _envelope_multipliers(gains: Floats, excesses: Floats) -> Floats:
    """The best mixture of the grid's points within the limits has these for its dual."""
    kept = np.abs(np.vstack([gains, excesses])).max(axis=0) < 1e9
    rows = Sparse.of(np.vstack([excesses[:, kept], np.ones(kept.sum())]))
    ends = np.append(np.zeros(len(excesses)), 1)
    return maximised(gains[kept], rows, ends, ends > 0, time_left())[1][:-1]


def solve_two_inputs(program: TwoInputProgram) -> Solution:
    """The values are the masses of P and then of Q. The checker prices the multipliers."""
    posed = program.posed
    grid, excesses = np.reshape(np.meshgrid(_LOGITS, _LOGITS), (2, -1)), partial(_excesses, posed)
    with np.errstate(all="ignore"):
        gains, over = _gains(posed), excesses(grid)
        table = np.array([gain(grid) for gain in gains])
        allowed = np.where(over.max(axis=0) <= _ROOM, table, -np.inf)
        climbs = [
            (k, _climbed(gains[k], excesses, grid[:, allowed[k].argmax()]))
            for k in np.argsort(-allowed.max(axis=1))[:_STARTS]
        ]
        best, at = max(climbs, key=lambda climb: gains[climb[0]](climb[1]))
        found, highest = _local_multipliers(gains[best], excesses, at), table.max(axis=0)
        if np.nanmax(highest - found @ over) > gains[best](at) + 1e-7:
            found = _envelope_multipliers(highest, over)
    multipliers = {name: rational(max(y, 0.0)) for name, y in zip(posed.limits, found, strict=True)}
    values = _masses(posed.pairs[best], len(posed.rows), at)
    return Solution(INF, values, multipliers, Basis((), ()))


def _masses(pair: Sequence[int], inputs: int, logits: Floats) -> dict[str, Number]:
    found: dict[str, Number] = {}
    for name, logit in zip("PQ", logits, strict=True):
        least = rational(float(special.expit(-abs(logit))))
        masses = dict(zip(pair, (least, 1 - least)[:: 1 if logit < 0 else -1], strict=True))
        found |= {f"{name}({x + 1})": masses.get(x, fmpq(0)) for x in range(inputs)}
    return found
