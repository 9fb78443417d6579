"""Decide a claim about one mechanism, allowing for rounding and no more.

If every entry may be off by r times its size, then P(B) - gamma Q(B) may be as little as
(1 - r) P(B) - gamma (1 + r) Q(B). The claim is refuted only if that still exceeds delta for some
event. The allowance is relative, so a zero beside a positive entry is never explained away.
A law that is known only by enclosures is proved private only if the mirror image holds as well.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Protocol

from flint import fmpq

from verify.arithmetic import INF, Number, exp
from verify.checker.audits.uncertainty import NEGLIGIBLE, Uncertainty
from verify.checker.evidence import Verdict
from verify.errors import Undecidable
from verify.model.matrices.entries import MAX_ROUNDING, ULP
from verify.model.matrices.peak import Peak, binary

# An entry computed as 1 - p, or printed to 15 places, is off by this much whatever its size.
# That is allowed for, up to _MOST_CANCELLED times the entry.
_ABSOLUTE = 1e-15
_MOST_CANCELLED = 1e-9
# A large float matrix is evaluated with an error too. This fraction of the claim may be left open.
_EVALUATION = fmpq(1, 10**4)


class Law(Protocol):
    """A mechanism, with what a claim compares in it. A `patient` bound may take far longer."""

    @property
    def rounding(self) -> float: ...

    @property
    def is_enclosure(self) -> bool: ...

    def ratio(self, patient: bool = False) -> Peak:
        """The largest likelihood ratio."""

    def excess(self, gamma: Number, patient: bool = False) -> Peak:
        """The largest E_gamma."""

    def masses(self, peak: Peak) -> tuple[Number, Number] | None:
        """P and Q of the peak's event, exactly, unless they are too long to write down."""

    def entry_sizes(self, peak: Peak) -> list[list[float]]:
        """For P and for Q: the sizes of the entries whose product is a typical term of it."""


class LawOnReals:
    """The part of a Law whose events are sets of real numbers, which are not written down."""

    rounding, is_enclosure = 0.0, False

    def masses(self, peak: Peak) -> None:
        return None

    def entry_sizes(self, peak: Peak) -> list[list[float]]:
        return [[], []]


@dataclass(frozen=True, eq=False)
class ClaimedLevels:
    """P(B) <= e^eps Q(B) + delta. `rounded` names the arguments that were long floats."""

    eps: Number
    delta: Number
    rounded: frozenset[str] = frozenset()

    @cached_property
    def gamma(self) -> Number:
        return exp(self.eps)

    def generous(self, name: str) -> Number:
        return getattr(self, name) * binary(1 + 2 * ULP * (name in self.rounded))


class Decision(NamedTuple):
    verdict: Verdict
    peak: Peak | None = None  # the largest E_gamma, or for delta = 0 the largest ratio
    is_but_for_rare_events: bool = False  # why it is only supported, if rounding is not


def decide(law: Law, claim: ClaimedLevels, uncertainty: Uncertainty | None = None) -> Decision:
    try:
        found = _compare(law, claim.gamma, claim.delta)
        holds = found.verdict == "proved" and (
            not law.is_enclosure or _holds_throughout(law, claim, law.rounding)
        )
        if not holds and (law.rounding or claim.rounded):
            found = _allowing_for_rounding(law, claim, found)
        return _allowing_for(uncertainty, law, claim, found) if uncertainty else found
    except Undecidable:
        return Decision("undecided")


def _compare(law: Law, gamma: Number, delta: Number) -> Decision:
    """The verdict on the entries as they stand."""
    for patient in (False, True):
        peak = law.ratio(patient) if delta == 0 else law.excess(gamma, patient)
        limit = gamma if delta == 0 else delta
        if peak.high <= limit:
            return Decision("proved", peak)
        if peak.low > limit and _is_witness(law, peak, gamma, delta):
            return Decision("refuted", peak)
    return Decision("undecided", peak)


def _is_witness(law: Law, peak: Peak, gamma: Number, delta: Number) -> bool:
    masses = law.masses(peak)
    return masses is None or bool(masses[0] > gamma * masses[1] + delta)


def _holds_throughout(law: Law, claim: ClaimedLevels, rounding: float) -> bool:
    """The true P and Q are within a factor of these. Below 1, E_gamma <= E_1 + 1 - gamma."""
    if rounding > MAX_ROUNDING:
        return False
    factor = 1 + binary(2.1 * rounding)
    gamma, delta = claim.gamma / (factor * factor), claim.delta / factor
    if gamma < 1:
        gamma, delta = fmpq(1), delta - (1 - gamma)
    return delta >= 0 and _compare(law, gamma, delta).verdict == "proved"


def _allowing_for_rounding(law: Law, claim: ClaimedLevels, found: Decision) -> Decision:
    if law.rounding > MAX_ROUNDING:
        return found._replace(verdict="undecided")
    error = 2 * law.rounding + ULP * ("c" in claim.rounded)  # rescaling a row may double it
    loose = _compare(law, *(limits := _loosened(claim, error, error)))
    if loose.verdict == "refuted" and loose.peak and law.rounding:
        more = list(map(_cancelled, law.entry_sizes(loose.peak)))
        if max(more) > error:
            loose = _compare(law, *(limits := _loosened(claim, error + more[0], error + more[1])))
    if loose.verdict == "refuted":  # rounding may explain the largest excess, but not this one
        is_same = found.peak and loose.peak and found.peak.rows == loose.peak.rows
        return found if is_same and found.verdict == "refuted" else loose
    if loose.verdict == "undecided" and law.rounding:
        (gamma, delta), room = limits, 1 + _EVALUATION
        loose = _compare(law, gamma * room if delta == 0 else gamma, delta * room)
    return found._replace(verdict="supported" if loose.verdict == "proved" else "undecided")


def _allowing_for(
    uncertainty: Uncertainty, law: Law, claim: ClaimedLevels, found: Decision
) -> Decision:
    slack, supported = uncertainty.slack(claim.gamma), Decision("supported", found.peak, True)
    if found.verdict == "supported" or (found.verdict == "proved" and not uncertainty.error):
        return found
    if found.verdict == "proved":
        if claim.delta > slack:
            holds = decide(law, replace(claim, delta=claim.delta - slack)).verdict == "proved"
        else:
            holds = _holds_throughout(law, claim, law.rounding + uncertainty.relative_error)
        return found if holds else supported
    loose = decide(law, replace(claim, delta=claim.delta + slack))
    if loose.verdict == found.verdict == "refuted":
        return found._replace(peak=_lasting_witness(law, claim, slack, found.peak, loose.peak))
    is_supported = loose.verdict in ("proved", "supported") and float(slack) < NEGLIGIBLE
    return supported if is_supported else found._replace(verdict="undecided")


def _lasting_witness(
    law: Law, claim: ClaimedLevels, slack: fmpq, strict: Peak | None, loose: Peak | None
) -> Peak | None:
    """The largest ratio may be on an event that is too rare to be known. Then take the other."""
    assert strict
    assert loose
    if claim.delta != 0 or _is_witness(law, strict, claim.gamma, slack):
        return strict
    if (masses := law.masses(loose)) is None:
        return strict
    ratio = masses[0] / masses[1] if masses[1] != 0 else INF
    return replace(loose, low=ratio, high=ratio)


def _loosened(claim: ClaimedLevels, p_error: float, q_error: float) -> tuple[Number, Number]:
    """gamma and delta, with p lowered and q raised by these relative errors."""
    kept = 1 - binary(p_error)
    return exp(claim.generous("eps")) * (1 + binary(q_error)) / kept, claim.generous("delta") / kept


def _cancelled(sizes: list[float]) -> float:
    """The relative error of a product, from an absolute error in each of its entries."""
    return sum(min(_ABSOLUTE / size, _MOST_CANCELLED) for size in sizes)
