"""(eps, delta) local differential privacy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from verify.arithmetic import Number, at_most_one
from verify.privacy.definition import define_class
from verify.privacy.guarantee import (
    BetweenAllRows,
    Event,
    LinearOnEvents,
    LinearOnTotals,
    MadeOfRays,
    Polyhedral,
    Rays,
)

if TYPE_CHECKING:
    from verify.privacy.cones.cone import Cone
    from verify.privacy.cones.pairwise import PairwiseDp

define_class(
    "ldp",
    {"eps": "eps", "delta": "delta", "steps": "a number of steps"},  # so it may go by position
    between_rows="E(exp(eps), A, B) <= delta",
    defaults={"delta": "0", "steps": "1"},
    latex=(r"\mathrm{LDP}(#1)", r"\mathrm{LDP}(#1, #2)", r"\mathrm{LDP}(#1, #2)^{#3}"),
)


@dataclass(frozen=True)
class Ldp(BetweenAllRows, LinearOnEvents, LinearOnTotals, MadeOfRays, Polyhedral):
    """Any two rows share the columns' least entries, so eta_TV(K) <= 1 - doeblin(K)."""

    forms: ClassVar = {
        "eta(a, K) <= delta": ("a", "delta"),
        "eta_TV(K) <= delta": ("1", "delta"),
        "doeblin(K) >= overlap": ("1", "1 - overlap"),
    }
    label, survives_mixing = "LDP", True

    def excess_on(self, event: Event, inputs: Number) -> Any:
        """The definition, for the two rows that give the event most and least."""
        return event.top - self.a * event.bottom - self.delta

    def excesses_on_totals(self, top: Any, bottom: Any, inputs: Number) -> Mapping[str, Any]:
        """The excesses of all N (N - 1) ordered pairs of rows sum to at most N (N - 1) delta.

        They include those of the largest entry over the others, and of the others over the least.
        """
        a, budget = self.a, inputs * (inputs - 1) * self.delta
        return {
            " of the largest entries": top * (inputs - 1 + a) - a * inputs - budget,
            " of the least entries": inputs - bottom * (1 + a * (inputs - 1)) - budget,
        }

    def largest_ratio(self) -> Number | None:
        return self.a if self.delta == 0 else None

    @property
    def is_pure(self) -> bool:
        return bool(self.delta == 0)

    def on(self, inputs: int) -> "Cone | PairwiseDp":
        from verify.privacy.cones.pairwise import PairwiseDp

        privacy = PairwiseDp(self.a, self.delta, inputs)
        return privacy.pure if self.is_pure else privacy

    def rays(self, counts: Sequence[Number]) -> Rays:
        return Rays(self.on(len(counts)).rays(), self.delta, at_most_one(self.delta))
