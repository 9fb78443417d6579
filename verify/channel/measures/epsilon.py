"""The least gamma = e^eps at which no pair of neighbours has E_gamma above delta.

Every pair gives a lower bound, its own least gamma. If some pair is still above delta there, its
own gamma is larger, and the search moves on to it. It ends when an upper bound on E_gamma over
all pairs is at most delta.
"""

from dataclasses import replace

import numpy as np
from flint import fmpq

from verify.arithmetic import INF, Number, float_above, is_infinite, maximum
from verify.channel.measures import factored
from verify.checker.audits.factored_pairs import FactoredPairs
from verify.checker.audits.matrix_pairs import MatrixPairs
from verify.model.matrices import columns
from verify.model.matrices.entries import ULP, Entries, Indices
from verify.model.matrices.hockey_stick import PairSearch
from verify.model.matrices.pair import Gamma, exact_event
from verify.model.matrices.peak import Peak, binary
from verify.model.renyi import max_ratio

_WIDEST = 1e-3  # relative; an enclosure that cannot be certified at this width falls back
_WORTH_EXACTNESS = 1 << 18  # entries


def least_ratio(law: MatrixPairs | FactoredPairs, delta: Number) -> Peak:
    if delta == 0:
        return law.ratio()
    if isinstance(law, FactoredPairs):
        return factored.least_ratio(law, delta)
    return _of_matrix(law.table, delta, law.pairs)


def _of_matrix(table: Entries, delta: Number, pairs: Indices | None, patient: bool = False) -> Peak:
    best = Peak(fmpq(1), fmpq(1))
    if delta == 1:
        return best
    search = PairSearch(table, pairs, patient)
    if search.pairs is None and table.shape[0] > 64:
        best = _settled(search, delta, best, probe=True)
    return _settled(search, delta, best, probe=False)


def _settled(search: PairSearch, delta: Number, best: Peak, probe: bool) -> Peak:
    table = search.table
    step = 8 * (table.error + table.shape[1] * ULP)
    while not is_infinite(best.high):
        found = search.largest(best.high, delta, probe)
        if found.high <= delta:
            break
        first, second = found.rows
        rival = (_exact_ratio if search.exactly else _float_ratio)(table, first, second, delta)
        if rival.low > best.high:
            best = rival
        elif step > _WIDEST:  # as on a flat stretch of the profile, within rounding of delta
            if probe:
                break
            if not search.patient and table.shape[0] * table.shape[1] <= _WORTH_EXACTNESS:
                return _of_matrix(table, delta, search.pairs, patient=True)
            return replace(best, high=columns.largest_ratio(table).high)
        else:
            step = max(step, min(_newton_step(table, rival, found.high - delta), _WIDEST))
            high = best.high * binary(1 + step)
            best, step = replace(rival if rival.low > best.low else best, high=high), 4 * step
    return best


def _newton_step(table: Entries, peak: Peak, excess: Number) -> float:
    """Twice the relative rise in gamma that takes so much off P(B) - gamma Q(B)."""
    slope = float_above(peak.high) * float(table.floats[peak.rows[1], peak.event].sum())
    return 2 * float_above(excess) / slope if slope > 0 else 0.0


def _exact_ratio(table: Entries, first: int, second: int, delta: Number) -> Peak:
    ratio = maximum(max_ratio(table.row(first), table.row(second), delta), 1)
    if is_infinite(ratio):
        return Peak(INF, INF, (first, second), _unmatched(table, first, second))
    event = exact_event(table, Gamma(ratio), first, second)
    return Peak(ratio, ratio, (first, second), event)


def _unmatched(table: Entries, first: int, second: int) -> Indices:
    return np.flatnonzero((table.floats[first] > 0) & (table.floats[second] == 0))


def _float_ratio(table: Entries, first: int, second: int, delta: Number) -> Peak:
    """`max_ratio` with P(B) rounded down and Q(B) up. The upper end is only a proposal."""
    p, q, outputs = table.floats[first], table.floats[second], table.shape[1]
    letters = np.flatnonzero(p > 0)
    with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
        letters = letters[np.argsort(np.log(q[letters]) - np.log(p[letters]))]
        excess = table.low(p[letters], outputs).cumsum() - float_above(delta)
        masses = table.high(q[letters], outputs).cumsum()
        ratios = np.where(excess > 0, excess / masses, 0)
    last = int(ratios.argmax())
    if np.isinf(ratios[last]) or 0 < masses[last] < 1e-300:
        return _exact_ratio(table, first, second, delta)  # too near 0 for floats to tell
    low = max(ratios[last] * (1 - 2 * ULP), 1.0)
    high = binary(low) * binary(1 + 8 * (table.error + outputs * ULP))
    return Peak(binary(low), high, (first, second), np.sort(letters[: last + 1]))
