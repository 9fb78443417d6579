"""The prior that maximises mutual information, by a primal-dual interior-point method in floats.

At the optimum, the KL divergence from each row to the output is the capacity less a slack, and
only a row with no slack has mass. Few rows of a tall matrix matter, so they are let in by rounds.
"""

from contextlib import suppress

import numpy as np
from flint import fmpq

from verify.arithmetic import INF, total
from verify.arithmetic.rounding import float_below, rational
from verify.arithmetic.simplest import simplest_between
from verify.deadline import checkpoint
from verify.model.channels import push
from verify.model.matrices.entries import Floats
from verify.reductions.capacity import CapacityProgram, output
from verify.reductions.program import Basis, Solution

_WARM_UP, _STEPS, _ROUNDS = 12, 60, 40
_FIRST_ROWS = 96
_GAP = 1e-15
_LEAST = 1e-300
_NEAR = fmpq(1, 10**14)


def best_prior(rows: Floats) -> Floats:
    own = np.einsum("xy,xy->x", rows, np.log(np.maximum(rows, _LEAST)))
    prior = np.full(len(rows), 1 / len(rows))
    for _ in range(_WARM_UP):  # of Blahut and Arimoto
        distances = _distances(rows, own, prior)
        if distances.max() - prior @ distances <= _GAP * (1 + distances.max()):
            return prior
        prior = prior * np.exp(distances - distances.max())
        prior /= prior.sum()
    chosen = np.union1d(np.argsort(-distances)[:_FIRST_ROWS], _covering(rows))
    for _ in range(_ROUNDS):
        prior = np.zeros(len(rows))
        prior[chosen] = _interior_point(rows[chosen], own[chosen])
        distances = _distances(rows, own, prior)
        better = np.flatnonzero(distances > distances[chosen].max() + _GAP)
        if not len(better):
            break
        chosen = np.union1d(chosen, better[np.argsort(-distances[better])[: len(chosen)]])
    return prior


def _covering(rows: Floats) -> np.ndarray:
    """A row for each output that the others may all miss."""
    return rows.argmax(axis=0)[rows.min(axis=0) == 0]


def _distances(rows: Floats, own: Floats, prior: Floats) -> Floats:
    return own - rows @ np.log(np.maximum(prior @ rows, _LEAST))


def _interior_point(rows: Floats, own: Floats) -> Floats:
    prior = np.full(len(rows), 1 / len(rows))
    distances = _distances(rows, own, prior)
    slack, best, centring = distances.max() - distances + np.ptp(distances), (np.inf, prior), 0.1
    with suppress(np.linalg.LinAlgError):
        for _ in range(_STEPS):
            checkpoint()
            if (gap := distances.max() - prior @ distances) < best[0]:
                best = gap, prior
            if gap <= _GAP * distances.max() or prior @ slack < _GAP**2:
                break
            target = centring * (prior @ slack) / len(rows)
            change = _newton_step(rows, prior, slack / prior, distances + target / prior)
            slack_change = (target - slack * change) / prior - slack
            length = min(_room(prior, change), _room(slack, slack_change))
            prior, slack = prior + length * change, slack + length * slack_change
            prior, centring = prior / prior.sum(), min(max(1 - length, 0.1) ** 2, 0.5)
            distances = _distances(rows, own, prior)
    return best[1]


def _newton_step(rows: Floats, prior: Floats, barrier: Floats, slope: Floats) -> Floats:
    """The change of the prior, which keeps its sum."""
    scaled = rows / np.sqrt(np.maximum(prior @ rows, _LEAST))
    hessian = scaled @ scaled.T
    np.fill_diagonal(hessian, hessian.diagonal() * (1 + 1e-14) + barrier)
    sides = np.column_stack([slope - prior @ slope, np.ones(len(rows))])
    free, level = np.linalg.solve(hessian, sides).T
    return free - level * (free.sum() / level.sum())


def _room(values: Floats, change: Floats) -> float:
    return 0.995 / max(float((-change / values).max()), 0.995)


def solve_capacity(program: CapacityProgram) -> Solution:
    """The values are the prior, in simple fractions if it is near some. The checker prices it."""
    rows = program.rows
    floats = np.array([list(map(_float, row)) for row in rows])
    masses = list(map(rational, best_prior(floats)))
    simple = [simplest_between(max(mass - _NEAR, fmpq(0)), mass + _NEAR) for mass in masses]
    if total(simple) == 1:
        prior, weights = simple, push(simple, rows)
    else:
        masses = [(mass * 2**80).ceil() for mass in masses]
        prior = [fmpq(mass, sum(masses)) for mass in masses]
        weights = tuple(map(rational, np.array(list(map(_float, prior))) @ floats))
    multipliers = {output(y): weight for y, weight in enumerate(weights)}
    values = {f"input {x + 1}": mass for x, mass in enumerate(prior)}
    return Solution(INF, values, multipliers, Basis((), ()))


def _float(entry: fmpq) -> float:
    return float(entry) or float_below(entry)
