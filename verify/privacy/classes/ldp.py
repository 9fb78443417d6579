"""(eps, delta) local differential privacy, and cascades of such mechanisms."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any, ClassVar

from verify.arithmetic import Number, at_most_one
from verify.model.channels import quaternary
from verify.model.divergences import Matrix
from verify.privacy.definition import define_class
from verify.privacy.guarantee import (
    Dominated,
    Event,
    HockeyStickBetweenRows,
    Level,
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
    {"eps": "eps", "delta": "delta", "steps": "a number of steps"},
    between_rows="E(exp(eps), A, B) <= delta",
    variants={"steps": "eta_of_stages(exp(eps), steps, K) <= delta"},
    defaults={"delta": "0", "steps": "1"},
    latex=(r"\mathrm{LDP}(#1)", r"\mathrm{LDP}(#1, #2)", r"\mathrm{LDP}(#1, #2)^{#3}"),
)


@dataclass(frozen=True)
class _LdpStages(LinearOnTotals, Dominated):
    """Each of `steps` stages is (log a, delta)-LDP, and so is the whole, by post-processing."""

    label = "LDP"

    a: Level
    delta: Level
    steps: Level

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

    def dominating_rows(self) -> Matrix:
        """The quaternary mechanism.

        Two rows have E_a <= delta both ways, which cuts a polygon out of the plane of tests. These
        rows have all of its tests, so by Blackwell's theorem any two are an image of them.
        """
        return quaternary(self.a, at_most_one(self.delta))

    def extremes(self) -> tuple[Number, Number]:
        return self.a, at_most_one(self.delta)


@dataclass(frozen=True)
class Ldp(_LdpStages, LinearOnEvents, HockeyStickBetweenRows, MadeOfRays, Polyhedral):
    """Any two rows share the columns' least entries, so eta_TV(K) <= 1 - doeblin(K)."""

    forms: ClassVar = {
        "eta(a, K) <= delta": ("a", "delta", "1"),
        "eta_TV(K) <= delta": ("1", "delta", "1"),
        "doeblin(K) >= overlap": ("1", "1 - overlap", "1"),
    }
    survives_mixing = True

    def excess_on(self, event: Event, inputs: Number) -> Any:
        """The definition, for the two rows that give the event most and least."""
        return event.top - self.a * event.bottom - self.delta

    def pairs(self, inputs: int) -> Iterable[tuple[int, int]]:
        return combinations(range(inputs), 2)

    @property
    def is_pure(self) -> bool:
        return bool(self.delta == 0)

    def on(self, inputs: int) -> "Cone | PairwiseDp":
        from verify.privacy.cones.pairwise import PairwiseDp

        privacy = PairwiseDp(self.a, self.delta, inputs)
        return privacy.pure if self.is_pure else privacy

    def rays(self, counts: Sequence[Number]) -> Rays:
        return Rays(self.on(len(counts)).rays(), self.delta, at_most_one(self.delta))


@dataclass(frozen=True)
class LdpCascade(_LdpStages):
    forms: ClassVar = {"eta_of_stages(a, steps, K) <= delta": ("a", "delta", "steps")}

    @property
    def stage(self) -> Ldp:
        return Ldp(self.a, self.delta, self.steps)
