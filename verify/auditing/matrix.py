"""The audit of a mechanism with finitely many outputs, which has further measures."""

from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING, Any

from flint import fmpq

from verify.arithmetic import Number, above
from verify.auditing.result import Audit
from verify.auditing.text import bound_lines, failure_text
from verify.channel.measures.curves import Profile, Tradeoff, tradeoff
from verify.channel.measures.epsilon import least_ratio
from verify.channel.measures.measure import Measure
from verify.channel.measures.profile import profile
from verify.channel.mechanism import Mechanism
from verify.channel.written_out import count_text
from verify.model.smooth import large_kl_contraction
from verify.results.numbers import decimal

if TYPE_CHECKING:
    from verify.auditing.nearness import Nearness

_NEAREST = 5  # bounds that the report shows
_NAMES = {
    "eta_tv": "eta_TV",
    "eta_kl": "eta_KL",
    "maximal_leakage": "leakage",
    "doeblin": "Doeblin",
}
_KL_BUDGET = 1 << 27  # a report does not wait for more; it then gives eta_KL as an interval
_TAILS = (
    "The claim holds apart from events of probability {:.0e}, such as the far tails of the noise, "
    "which floats cut off. {}"
)
_WITH_DELTA = "With delta above that it can be proved."
_MEASURED = (
    "epsilon leaves out events of probability {:.0e}: floats cut off the tails of the noise."
)


class MatrixAudit(Audit):
    @property
    def mechanism(self) -> Mechanism:
        return self.claim.mechanism

    @property
    def _slack(self) -> fmpq:
        return self.uncertainty.slack(self.claim.levels.gamma) if self.uncertainty else fmpq(0)

    def _epsilon_at(self, delta: Number) -> Measure:
        return self._measure("epsilon", least_ratio(self.claim.neighbours, delta).logarithm())

    @cached_property
    def _epsilon(self) -> tuple[Measure, bool]:
        """With whether it leaves out the uncertain events, as it does if they would decide it."""
        strict = self._epsilon_at(self.claim.delta)
        if not self.uncertainty or self.verdict == "proved":
            return strict, False
        loose = self._epsilon_at(min(self.claim.delta + self._slack, fmpq(1)))
        rests_on_tails = float(strict) > float(loose) * (1 + 1e-4) + 1e-9
        return loose if rests_on_tails else strict, rests_on_tails

    @cached_property
    def epsilon(self) -> Measure:
        return self._epsilon[0]

    @cached_property
    def delta(self) -> Measure:
        if self.claim.eps is None and self.claim.pairs is None:
            return self._measure("delta", self.eta_tv.peak)
        return self._measure("delta", self.claim.neighbours.excess(self.claim.levels.gamma))

    @cached_property
    def eta_tv(self) -> Measure:
        return self.mechanism.contraction("TV")

    @cached_property
    def eta_kl(self) -> Measure:
        if not self.mechanism.is_listed:
            return self.mechanism.contraction("KL")
        return self._measure("eta_KL", large_kl_contraction(self.mechanism.table, _KL_BUDGET))

    @cached_property
    def maximal_leakage(self) -> Measure:
        return self.mechanism.maximal_leakage()

    @cached_property
    def doeblin(self) -> Measure:
        return self.mechanism.doeblin()

    @cached_property
    def pml(self) -> Measure | None:
        if self.claim.leakage is None:
            return None
        return self._measure("PML", self.claim.leakage.ratio().logarithm())

    def profile(self) -> Profile:
        """delta as a function of eps, between the claim's neighbours."""
        return profile(self.claim.neighbours)

    def tradeoff(self) -> Tradeoff:
        return tradeoff(self.profile())

    @cached_property
    def witness(self) -> Measure | None:
        """For a refuted claim: the inputs and the event that break it."""
        if self.verdict != "refuted" or not (peak := self.decision.peak):
            return None
        if self.claim.delta != 0:
            return self._measure("delta", peak)
        name = "PML" if self.claim.is_pml else "epsilon"
        return self._measure(name, peak.logarithm())

    @property
    def notes(self) -> tuple[str, ...]:
        is_loose = self.uncertainty is not None and self._epsilon[1]
        return (*super().notes, *[_MEASURED.format(float(self._slack))] * is_loose)

    def _why_supported(self) -> str:
        claim = self.claim
        if self.decision.is_but_for_rare_events:
            more = "The PML above counts them." if claim.is_pml else _WITH_DELTA
            return _TAILS.format(float(self._slack), more)
        if self.mechanism.structure.is_enclosure:
            return "The claim is at the boundary, to within the precision of the probabilities."
        if claim.delta == 0:
            level = self.epsilon if self.pml is None else self.pml
            name, excess = "eps", level.peak.high - claim.eps
        else:
            name, excess = "delta", self.delta.peak.high - claim.delta
        floats = " and ".join(sorted(claim.rounded)) if self.mechanism.is_exact else "the entries"
        return (
            f"{name} exceeds the claim by at most {decimal(above(excess), 2)}, which rounding in "
            f"{floats} explains. Fractions, and formulas such as log(3), get an exact verdict."
        )

    @cached_property
    def bounds(self) -> "list[Nearness]":
        """The catalogue's bounds that apply, the nearest first."""
        mechanism, claim = self.mechanism, self.claim
        if not mechanism.is_listed or min(mechanism.shape) < 2 or self.eta_tv.upper == 0:
            return []
        from verify.auditing import nearness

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

    @property
    def measures(self) -> dict[str, Measure]:
        """Those that need the whole matrix are left out for a large composite."""
        names = ["epsilon", "delta", "pml", "eta_tv"]
        names += ["eta_kl", "maximal_leakage", "doeblin"] * self.mechanism.is_listed
        return {name: found for name in names if (found := getattr(self, name)) is not None}

    @cached_property
    def certificate(self) -> dict[str, Any]:
        from verify.auditing.certificate import certify

        if (known := self.uncertainty) and (
            known.error or known.cut or self.claim.law.is_enclosure
        ):
            return super().certificate
        return certify(self.claim, self.verdict)

    def to_dict(self) -> dict[str, Any]:
        outputs = self.mechanism.shape[1]
        return super().to_dict() | {
            "witness": None if self.witness is None else self.witness.to_dict(),
            "outputs": outputs if outputs <= 2**53 else None,
            "exact": self.mechanism.is_exact,
            "bounds": [asdict(row) | {"share": row.share} for row in self.bounds],
        }

    def report(self, most_bounds: int | None = None) -> str:
        (inputs, outputs), written = self.mechanism.shape, self.claim.written
        entries = "exact entries" if self.mechanism.is_exact else "entries that carry rounding"
        floor = f" at c = {written['c']}" if "c" in written else " under the prior"
        first = [
            ("mechanism", f"{inputs} inputs, {count_text(outputs)} outputs, {entries}"),
            ("fails as", None if self.witness is None else failure_text(self.witness, self.claim)),
        ]
        last = [
            ("PML", None if self.pml is None else self.pml.text(floor)),
            *((_NAMES[key], x.text()) for key, x in self.measures.items() if key in _NAMES),
            ("bounds", "\n".join(bound_lines(self.bounds, most_bounds))),
        ]
        return self._report(first, last)

    def __repr__(self) -> str:
        return self.report(_NEAREST)
