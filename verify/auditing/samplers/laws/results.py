"""The results of tracing, where they say more than a matrix's audit does."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from flint import fmpq

from verify.arithmetic import INF, above
from verify.auditing.claim import PrivacyClaim
from verify.auditing.matrix import MatrixAudit
from verify.auditing.samplers.laws.low_bits import Giveaway
from verify.auditing.samplers.laws.real_pairs import RealPairs
from verify.auditing.text import measure_text
from verify.channel.measures.epsilon import least_ratio
from verify.channel.measures.measure import Measure, shown
from verify.checker.audits.verdicts import Decision, decide
from verify.checker.evidence import Verdict
from verify.errors import InputError
from verify.model.matrices.peak import Peak, binary
from verify.results.displayed import Result
from verify.results.layout import labelled
from verify.results.numbers import json_upper

_LEAST_SLACK = 2.0**-40
_TAILS = (
    "The claim holds apart from events of probability {:.0e}, such as the far tails of the noise, "
    "which floats cut off. With delta above that it can be proved."
)
_MEASURED = (
    "epsilon leaves out events of probability {:.0e}: floats cut off the tails of the noise."
)
_BOUNDARY = "The claim is at the boundary, to within the rounding of floats."


@dataclass(frozen=True, eq=False, repr=False)
class NoisyAudit(MatrixAudit):
    """Of a matrix whose rows may be `error` from the true ones, and whose tails may be cut.

    A proof must survive the error. A refutation must rest on more than the tails and the error.
    """

    error: float = 0.0
    cut: float = 0.0

    @property
    def _slack(self) -> float:
        gamma = float(above(self.claim.levels.gamma))
        return max(_LEAST_SLACK, min((1 + gamma) * (self.error + self.cut), 1))

    def _decided_at(self, delta: Any) -> Decision:
        return decide(self.claim.neighbours, replace(self.claim.levels, delta=delta))

    @cached_property
    def _plain(self) -> Decision:
        return decide(self.claim.leakage or self.claim.neighbours, self.claim.levels)

    @cached_property
    def decision(self) -> Decision | None:
        if self.claim.eps is None:
            return None
        plain, slack = self._plain, binary(self._slack)
        if plain.verdict == "proved":
            return plain if self._survives_the_error() else plain._replace(verdict="supported")
        if plain.verdict == "supported" or self.claim.is_pml:
            return plain
        loose = self._decided_at(self.claim.delta + slack).verdict
        if loose in ("refuted", "undecided"):
            return plain._replace(verdict=loose if loose == plain.verdict else "undecided")
        return plain._replace(verdict="supported" if self._slack < 1e-9 else "undecided")

    def _survives_the_error(self) -> bool:
        law = self.claim.leakage or self.claim.neighbours
        if not self.error:
            return True
        if self.claim.delta > (slack := binary(self._slack)):
            return self._decided_at(self.claim.delta - slack).verdict == "proved"
        entries = self.mechanism.table.floats
        rounding = law.rounding + self.error / entries[entries > 0].min()
        return decide(_Blurred(law, rounding), self.claim.levels).verdict == "proved"

    @cached_property
    def _epsilons(self) -> list[Measure]:
        deltas = self.claim.delta, min(self.claim.delta + binary(self._slack), fmpq(1))
        peaks = (least_ratio(self.claim.neighbours, delta).logarithm() for delta in deltas)
        return [self.mechanism.measure("epsilon", peak) for peak in peaks]

    @property
    def _rests_on_tails(self) -> bool:
        strict, loose = self._epsilons
        return float(strict) > float(loose) * (1 + 1e-4) + 1e-9 and self.verdict != "proved"

    @cached_property
    def epsilon(self) -> Measure:
        return self._epsilons[self._rests_on_tails]

    @property
    def notes(self) -> tuple[str, ...]:
        return (*super().notes, *[_MEASURED.format(self._slack)] * self._rests_on_tails)

    def _why_supported(self) -> str:
        is_rounding = self._plain.verdict == "supported"
        return super()._why_supported() if is_rounding else _TAILS.format(self._slack)

    @cached_property
    def certificate(self) -> dict[str, Any]:
        if self.error or self.cut or self.mechanism.structure.is_enclosure:
            raise no_certificate()
        return super().certificate


class _Blurred:
    """The same law, known only to within a relative error."""

    is_enclosure = True

    def __init__(self, law: Any, rounding: float) -> None:
        self.rounding, self.ratio, self.excess = rounding, law.ratio, law.excess
        self.masses, self.entry_sizes = law.masses, law.entry_sizes


def no_certificate() -> InputError:
    return InputError(
        "A sampler with continuous noise has no certificate, since its probabilities are no "
        "fractions. Audit it without one."
    )


@dataclass(frozen=True, eq=False, repr=False)
class _RealOutputs(Result):
    claim: PrivacyClaim
    given_notes: tuple[str, ...]

    def _measure(self, name: str, peak: Peak) -> Measure:
        return self.claim.mechanism.measure(name, peak)

    def save(self, path: Any) -> None:
        raise no_certificate()

    def to_dict(self) -> dict[str, Any]:
        audit: Any = self
        judged = {"verdict": audit.verdict, "claim": self.claim.text} if audit.verdict else {}
        measures = {name: getattr(self, name) for name in ("epsilon", "delta")}
        return {
            **judged,
            **{name: json_upper(found.peak.high) for name, found in measures.items()},
            "inputs": len(self.claim.mechanism),
            "measures": {name: found.to_dict() for name, found in measures.items()},
            "notes": list(audit.notes),
        }

    def _report(self, first: list[Any], last: list[Any]) -> str:
        audit: Any = self
        written = self.claim.written
        rows = [
            ("claim", audit.verdict and self.claim.text),
            *first,
            ("epsilon", measure_text(audit.epsilon, f" at delta = {written['delta']}")),
            ("delta", measure_text(audit.delta, f" at eps = {written.get('eps', 0)}")),
            *last,
            *(("note", note) for note in audit.notes),
        ]
        return labelled(audit.verdict or "measured", rows)


@dataclass(frozen=True, eq=False, repr=False)
class IdealAudit(_RealOutputs):
    """Of a function whose float outputs are taken as real numbers."""

    law: RealPairs

    @cached_property
    def epsilon(self) -> Measure:
        return self._measure("epsilon", self.law.least_ratio(self.claim.delta).logarithm())

    @cached_property
    def delta(self) -> Measure:
        return self._measure("delta", self.law.excess(self.claim.levels.gamma))

    @cached_property
    def verdict(self) -> Verdict | None:
        return None if self.claim.eps is None else decide(self.law, self.claim.levels).verdict

    @property
    def notes(self) -> tuple[str, ...]:
        return (*[_BOUNDARY] * (self.verdict == "supported"), *self.given_notes)

    def __repr__(self) -> str:
        return self._report(
            [("mechanism", f"{len(self.claim.mechanism)} inputs, real outputs")], []
        )


@dataclass(frozen=True, eq=False, repr=False)
class LowBitsAudit(_RealOutputs):
    """Of a function whose floats give its input away. `ideal` is the audit without those bits."""

    giveaway: Giveaway
    least_delta: float
    ideal: IdealAudit | None

    @property
    def epsilon(self) -> Measure:
        return self._measure("epsilon", Peak(INF, INF, self.giveaway.pair))

    @property
    def delta(self) -> Measure:
        return self._measure("delta", Peak(binary(self.least_delta), fmpq(1), self.giveaway.pair))

    @property
    def verdict(self) -> Verdict | None:
        return None if self.claim.eps is None else "refuted"

    @property
    def notes(self) -> tuple[str, ...]:
        return self.given_notes

    def to_dict(self) -> dict[str, Any]:
        ideal = None if self.ideal is None else self.ideal.to_dict()
        return super().to_dict() | {"output": self.giveaway.output, "ideal": ideal}

    def __repr__(self) -> str:
        pair, output, hits, draws = self.giveaway
        first, second = (shown(self.claim.mechanism.inputs[i]) for i in pair)
        failure = (
            f"input {first} gave {output:.100}, which no draw gives for input {second}\n"
            f"so did {hits:,} of {draws:,} further calls"
        )
        ideal = (
            None
            if self.ideal is None
            else (
                f"epsilon = {self.ideal.epsilon.value_text()} if the outputs were real numbers"
                + (f", so the claim would be {self.ideal.verdict}" if self.verdict else "")
            )
        )
        return self._report([("fails as", failure)], [("ideal", ideal)])
