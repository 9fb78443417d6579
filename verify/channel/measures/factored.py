"""Measures of a factored law that take a search: the least eps, the profile's lines and eta_KL.

For the least eps at a delta > 0, bisection on the worst class proposes a value until the checker's
bound on all classes accepts it. Those that may still be the worst are solved exactly, if small.
"""

import numpy as np
from flint import fmpq

from verify.arithmetic import INF, Number, exp, float_above, float_below, is_infinite, log
from verify.arithmetic.bisection import bisected
from verify.arithmetic.real import MAX_EXPONENT
from verify.checker.audits.factored_pairs import FactoredPairs
from verify.checker.audits.losses import UNDERFLOW, Losses
from verify.checker.audits.matrix_pairs import MatrixPairs
from verify.model.divergences import Vector
from verify.model.matrices.entries import ULP, Indices
from verify.model.matrices.peak import Peak, RatioTest, binary
from verify.model.renyi import max_ratio
from verify.model.smooth import highest

_HALVINGS = 1_200  # enough to reach the least float
_FEW_CLASSES, _FEW_LETTERS = 8, 64  # are solved exactly in less time than the bisection takes


def line(law: FactoredPairs, gamma: fmpq) -> tuple[fmpq, fmpq]:
    """(p, q) such that some pair has E_g >= p - g q for every g, and nearly its most at gamma."""
    eps = float_above(log(gamma))
    losses = losses_of(law, int(law.bounds(eps, -1).argmax()), -1)
    loss, mass = losses.loss[losses.loss > eps], losses.mass[losses.loss > eps]
    room = (len(mass) + 1024) * ULP
    q = binary(mass @ np.exp(eps - loss) * (1 + room) + UNDERFLOW) / gamma
    return binary(mass.sum() * (1 - room)), binary(float_above(q))


def least_ratio(law: FactoredPairs, delta: Number) -> Peak:
    if delta == 1 or law.ratio().high == 1:
        return Peak(fmpq(1), fmpq(1))
    every = np.arange(len(law.classes.inputs))
    if len(every) <= _FEW_CLASSES and law.is_affordable(every, cost=_FEW_LETTERS):
        return _exact_among(law, every, delta)
    low, high, worst = _bracket(law, delta)
    if high == np.inf:
        alone = law.reaching(int(law.bounds(MAX_EXPONENT, 1).argmax()), INF)
        if alone.test and alone.test.masses and alone.test.masses[0] > delta:
            return alone
    rivals = np.flatnonzero(law.bounds(low, 1) > float_below(delta))
    if not len(rivals) or law.is_affordable(rivals):
        return _exact_among(law, rivals, delta)
    least, top = exp(binary(low)), law.ratio().high
    most = top if high == np.inf else min(exp(binary(high)), top)
    return Peak(least, most, law.pair(worst), test=RatioTest(least))


def _bracket(law: FactoredPairs, delta: Number) -> tuple[float, float, int]:
    """Two values with the least eps between them, and the class that forces the lower."""
    low, high, worst = 0.0, 0.0, None
    while high < np.inf and (highs := law.bounds(high, 1)).max() > float_below(delta):
        k = int(highs.argmax())
        lower, upper = losses_of(law, k, -1), losses_of(law, k, 1)
        room = 2 * (max(lower.loss.size, upper.loss.size) + len(law.classes.weights) + 8) * ULP
        own = _crossing(lower, float_above(delta) * (1 + room) + UNDERFLOW)[0]
        if worst is None or own > low:
            low, worst = own, k
        found = _crossing(upper, float_below(delta) * (1 - room) - UNDERFLOW)[1]
        high = found if found > high else np.inf
    return low, high, worst or 0


def losses_of(law: FactoredPairs, k: int, side: int) -> Losses:
    branches = law.branches(k)
    weights = np.array([(float_above if side > 0 else float_below)(w) for w in branches.values()])
    return law.losses(side).mixture(list(branches), weights)


def _crossing(losses: Losses, delta: float) -> tuple[float, float]:
    """The excess is over delta at the first eps, unless that is 0, and not at the second."""
    low, high = 0.0, min(losses.loss.max(initial=0, where=losses.loss < np.inf), MAX_EXPONENT)
    if losses.excess(high)[0] > delta:
        return high, np.inf
    if losses.excess(low)[0] <= delta:
        return low, low
    return bisected(lambda eps: losses.excess(eps)[0] > delta, low, high, _HALVINGS, 1e-14)


def _exact_among(law: FactoredPairs, classes: Indices, delta: Number) -> Peak:
    peaks = (_exact(law, k, delta) for k in classes.tolist())
    return max([Peak(fmpq(1), fmpq(1)), *peaks], key=lambda peak: peak.low)


def _exact(law: FactoredPairs, k: int, delta: Number) -> Peak:
    if is_infinite(ratio := max_ratio(*_rows(law, k), delta)):
        return law.reaching(k, INF)
    return Peak(ratio, ratio, law.pair(k), test=RatioTest(ratio))


def factored_kl_contraction(law: MatrixPairs | FactoredPairs) -> Peak | None:
    """eta_KL, where every class is small enough to write out."""
    if isinstance(law, MatrixPairs) or not law.is_affordable(np.arange(len(law.classes.inputs))):
        return None
    classes = range(len(law.classes.inputs))
    return highest(Peak(fmpq(0), fmpq(1)), {law.pair(k): _rows(law, k) for k in classes})


def _rows(law: FactoredPairs, k: int) -> tuple[Vector, Vector]:
    """Two distributions with the divergences of class k."""
    letters = [(w * p, w * q) for i, w in law.branches(k).items() for p, q in law.exact(i).letters]
    first, second = zip(*letters, strict=True)
    return (*first, fmpq(0)), (*second, 1 - sum(second))
