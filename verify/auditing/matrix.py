"""Audit a mechanism whose matrix is known."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

from verify.auditing import verdicts
from verify.auditing.claim import PrivacyClaim, read_privacy_claim
from verify.channel.measures.measure import Measure
from verify.channel.measures.profile import Profile, Tradeoff, profile, tradeoff
from verify.channel.measures.smooth import kl_contraction
from verify.channel.mechanism import Mechanism
from verify.checker.evidence import Verdict
from verify.results.base import Result
from verify.results.numbers import json_upper
from verify.storage import write_json

if TYPE_CHECKING:
    from verify.auditing.nearness import Nearness

_KL_BUDGET = 1 << 27  # a report does not wait for more; it then gives eta_KL as an interval


def audit_matrix(
    mechanism: Any,
    eps: Any = None,
    delta: Any = 0,
    *,
    neighbours: Any = None,
    c: Any = None,
    prior: Any = None,
    notes: Iterable[str] = (),
) -> "MatrixAudit":
    """With eps, test (eps, delta)-privacy, or PML at eps if a floor c or a prior is given."""
    mechanism = Mechanism(mechanism)
    claim = read_privacy_claim(mechanism, eps, delta, neighbours, c, prior)
    return MatrixAudit(mechanism, claim, tuple(notes))


@dataclass(frozen=True, eq=False, repr=False)
class MatrixAudit(Result):
    """The verdict and the measures. Each is computed when it is first read."""

    mechanism: Mechanism
    claim: PrivacyClaim
    given_notes: tuple[str, ...] = ()

    @cached_property
    def epsilon(self) -> Measure:
        """The least eps at the given delta."""
        return self.mechanism.measure("epsilon", self.claim.least_ratio().logarithm())

    @cached_property
    def delta(self) -> Measure:
        """The least delta at the given eps, or at 0."""
        if self.claim.eps is None and self.claim.pairs is None:
            return self.mechanism.measure("delta", self.eta_tv.peak)
        return self.mechanism.measure("delta", self.claim.least_delta())

    @cached_property
    def eta_tv(self) -> Measure:
        return self.mechanism.contraction("TV")

    @cached_property
    def eta_kl(self) -> Measure:
        return self.mechanism.measure("eta_KL", kl_contraction(self.mechanism.table, _KL_BUDGET))

    @cached_property
    def maximal_leakage(self) -> Measure:
        return self.mechanism.maximal_leakage()

    @cached_property
    def doeblin(self) -> Measure:
        return self.mechanism.doeblin()

    @cached_property
    def pml(self) -> Measure | None:
        if not self.claim.is_pml:
            return None
        return self.mechanism.measure("PML", self.claim.pml_ratio().logarithm())

    def profile(self) -> Profile:
        """delta as a function of eps, between the claim's neighbours."""
        return profile(self.mechanism.table, self.claim.pairs)

    def tradeoff(self) -> Tradeoff:
        return tradeoff(self.profile())

    @cached_property
    def decision(self) -> verdicts.Decision | None:
        return None if self.claim.eps is None else verdicts.decide(self.claim)

    @property
    def verdict(self) -> Verdict | None:
        """None when no eps was claimed."""
        return self.decision.verdict if self.decision else None

    @cached_property
    def witness(self) -> Measure | None:
        """For a refuted claim: the inputs and the event that break it."""
        if not self.decision or self.verdict != "refuted":
            return None
        if not verdicts.is_about_a_ratio(self.claim):
            return self.mechanism.measure("delta", self.decision.peak)
        name = "PML" if self.claim.is_pml else "epsilon"
        return self.mechanism.measure(name, self.decision.peak.logarithm())

    @property
    def notes(self) -> tuple[str, ...]:
        reason = verdicts.explanation(self.claim, self.decision) if self.decision else []
        return (*self.mechanism.notes, *reason, *self.given_notes)

    @cached_property
    def bounds(self) -> "list[Nearness]":
        """The catalogue's bounds that apply, the nearest first."""
        from verify.auditing import nearness

        mechanism, claim = self.mechanism, self.claim
        if min(mechanism.shape) < 2 or self.eta_tv.upper == 0:
            return []
        delta = float(claim.delta)
        own = self.epsilon if claim.pairs is None else mechanism.epsilon(claim.delta)
        levels = {
            nearness.PURE: {"eps": float(mechanism.epsilon() if delta else own)},
            nearness.APPROXIMATE: {"eps": float(own), "delta": delta},
        }
        if self.pml is not None and claim.c is not None and claim.c != 0:
            levels[nearness.PML] = {"eps": float(self.pml), "c": float(claim.c)}
        known = {"eta_TV": self.eta_tv, "leakage": self.maximal_leakage, "doeblin": self.doeblin}
        if self.eta_kl.upper - self.eta_kl.lower < 1e-9:
            known |= dict.fromkeys(("eta_KL", "eta_chi2", "eta_H2"), self.eta_kl)
        return nearness.nearness(mechanism, levels, known)

    @cached_property
    def certificate(self) -> dict[str, Any]:
        """The verdict with its evidence, as a JSON document for `recheck`."""
        from verify.auditing.certificate import certify

        return certify(self.claim, self.verdict)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the certificate."""
        write_json(path, self.certificate)

    @property
    def measures(self) -> dict[str, Measure]:
        names = ("epsilon", "delta", "pml", "eta_tv", "eta_kl", "maximal_leakage", "doeblin")
        return {name: found for name in names if (found := getattr(self, name)) is not None}

    def to_dict(self) -> dict[str, Any]:
        """A measure's plain number is its upper end, so privacy is never overstated."""
        judged = {"verdict": self.verdict, "claim": self.claim.text} if self.verdict else {}
        return {
            **judged,
            **{name: json_upper(found.peak.high) for name, found in self.measures.items()},
            "witness": None if self.witness is None else self.witness.to_dict(),
            "inputs": self.mechanism.shape[0],
            "outputs": self.mechanism.shape[1],
            "exact": self.mechanism.is_exact,
            "measures": {name: found.to_dict() for name, found in self.measures.items()},
            "bounds": [asdict(row) | {"share": row.share} for row in self.bounds],
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        from verify.auditing.text import report

        return report(self)
