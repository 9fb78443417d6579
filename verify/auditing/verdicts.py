"""Decide a claim about one matrix from certified bounds, allowing for rounding and no more.

If every entry may be off by a share r, then P(B) - gamma Q(B) may be as little as
(1 - r) P(B) - gamma (1 + r) Q(B). The claim is refuted only if that still exceeds delta for some
event. The allowance is relative, so a zero beside a positive entry is never explained away.
"""

from typing import NamedTuple

from flint import fmpq

from verify.arithmetic import Number, above, exp
from verify.auditing.claim import PrivacyClaim
from verify.channel.table import Table
from verify.checker.evidence import Verdict
from verify.errors import Undecidable
from verify.model.matrices.entries import ULP
from verify.model.matrices.hockey_stick import Search
from verify.model.matrices.pair import Gamma, exact_pair
from verify.model.matrices.peak import Peak, binary
from verify.results.numbers import decimal

# An entry computed as 1 - p, or printed to 15 places, is off by this much whatever its size.
# That is allowed for, up to a share of _MOST_CANCELLED of the entry.
_ABSOLUTE = 1e-15
_MOST_CANCELLED = 1e-9
# A large float matrix is evaluated with an error too. This share of the claim may be left open.
_EVALUATION = fmpq(1, 10**4)


class Decision(NamedTuple):
    verdict: Verdict
    peak: Peak  # the ratio, or delta at the claimed eps


def is_about_a_ratio(claim: PrivacyClaim) -> bool:
    return claim.is_pml or bool(claim.delta == 0)


def _measured(claim: PrivacyClaim, patient: bool = False) -> Peak:
    if claim.is_pml:
        return claim.pml_ratio(patient)
    return claim.least_ratio(patient) if claim.delta == 0 else claim.least_delta(patient)


def decide(claim: PrivacyClaim) -> Decision:
    bound = claim.gamma if is_about_a_ratio(claim) else claim.delta
    peak, is_exact = _measured(claim), claim.mechanism.is_exact
    try:
        if is_exact and peak.low <= bound < peak.high:
            peak = _measured(claim, patient=True)
        if peak.high <= bound:
            return Decision("proved", peak)
        if not is_exact or claim.rounded:
            return _allowing_for_rounding(claim, peak)
        return Decision("refuted" if peak.low > bound else "undecided", peak)
    except Undecidable:
        return Decision("undecided", peak)


def _allowing_for_rounding(claim: PrivacyClaim, peak: Peak) -> Decision:
    table = claim.mechanism.table
    share = 2 * table.rounding + ULP * ("c" in claim.rounded)  # rescaling a row may double it
    excess = _excess(claim, peak, share, share)
    if excess.low > 0 and table.rounding and max(more := _cancelled(table, excess)) > share:
        excess = _excess(claim, peak, share + more[0], share + more[1])
    if excess.low > 0:
        if excess.rows != peak.rows:  # rounding may explain the larger excess, but not this one
            peak = exact_pair(table, Gamma(claim.gamma), *excess.rows)
        return Decision("refuted", peak)
    is_explained = excess.high <= (_EVALUATION if table.rounding else 0)
    return Decision("supported" if is_explained else "undecided", peak)


def _excess(claim: PrivacyClaim, peak: Peak, p_share: float, q_share: float) -> Peak:
    """By what share the claim still fails, with p lowered and q raised by these shares."""

    def generous(name: str, value: Number) -> Number:
        return value * binary(1 + 2 * ULP) if name in claim.rounded else value

    kept = 1 - binary(p_share)
    gamma = exp(generous("eps", claim.eps)) * (1 + binary(q_share)) / kept
    if is_about_a_ratio(claim):
        return peak.mapped(lambda ratio: ratio / gamma - 1)
    shaken = Search(claim.mechanism.table, claim.pairs, claim.mechanism.is_exact).largest(gamma)
    return shaken.mapped(lambda value: kept * value / generous("delta", claim.delta) - 1)


def _cancelled(table: Table, peak: Peak) -> list[float]:
    """The shares of the event's two probabilities that an absolute error in each entry makes up."""
    columns = table.floats[:, peak.event]
    other = columns[peak.rows[1]] if len(peak.rows) == 2 else columns.mean(axis=0)
    return [
        float(min(_ABSOLUTE * (row > 0).sum() / max(row.sum(), 1e-300), _MOST_CANCELLED))
        for row in (columns[peak.rows[0]], other)
    ]


def explanation(claim: PrivacyClaim, decision: Decision) -> list[str]:
    """Why the verdict is neither `proved` nor `refuted`."""
    if decision.verdict == "undecided":
        return [
            "The claim is closer to the boundary than the bounds could be brought. "
            "Move eps or delta by 1e-9, or audit a smaller matrix."
        ]
    if decision.verdict != "supported":
        return []
    if is_about_a_ratio(claim):
        name, excess = "eps", decision.peak.logarithm().high - claim.eps
    else:
        name, excess = "delta", decision.peak.high - claim.delta
    floats = " and ".join(sorted(claim.rounded)) if claim.mechanism.is_exact else "the entries"
    return [
        f"{name} exceeds the claim by at most {decimal(above(excess), 2)}, which rounding in "
        f"{floats} explains. Fractions, and formulas such as log(3), get an exact verdict."
    ]
