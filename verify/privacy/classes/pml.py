"""Pointwise maximal leakage at most eps, for every prior whose masses are at least c."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from flint import fmpq

from verify.arithmetic import INF, Number, is_infinite
from verify.model.channels import least_output_mass
from verify.model.divergences import Vector
from verify.privacy.definition import define_class
from verify.privacy.guarantee import (
    BoundsOutputRatio,
    Event,
    Level,
    LinearOnEvents,
    LinearOnTotals,
    MadeOfRays,
    Polyhedral,
    RatioInColumns,
    Rays,
)

if TYPE_CHECKING:
    from verify.privacy.cones.cone import Cone

define_class(
    "pml",
    {"eps": "eps", "c": "c"},
    condition="PML(c, K) <= eps",
    latex=(r"\mathrm{PML}(#1, #2)",),
)


@dataclass(frozen=True)
class Pml(
    LinearOnEvents, LinearOnTotals, RatioInColumns, MadeOfRays, BoundsOutputRatio, Polyhedral
):
    forms: ClassVar = {"PML(c, K) <= eps": ("exp(eps)", "c")}
    label, survives_mixing = "PML", False

    a: Level
    c: Level

    def excess_on(self, event: Event, inputs: Number) -> Any:
        """M <= a KR(B) for every such prior R. It holds for B, as it does for each output in B."""
        if is_infinite(self.a):
            return None
        return event.top - self.a * least_output_mass(self.c, inputs, event.mean, event.bottom)

    def excesses_on_totals(self, top: Any, bottom: Any, inputs: Number) -> Mapping[str, Any]:
        """The definition, summed over the columns, whose means sum to 1."""
        if is_infinite(self.a):
            return {}
        return {"": top - least_output_mass(self.c, inputs, 1, bottom) * self.a}

    def floors(self, counts: Sequence[Number]) -> Vector:
        return [self.c * count for count in counts]

    def output_ratio(self, floor: Number, inputs: Number) -> Number:
        """Both inputs are among the priors, so p - q <= TV(P, Q) max K <= (1 - N floor) a q."""
        if is_infinite(self.a) or floor < self.c:
            return INF
        return 1 + (1 - inputs * floor) * self.a

    def rays(self, counts: Sequence[Number]) -> Rays:
        from verify.privacy.cones.cone import Cone

        cone = Cone(1 / self.a, self.floors(counts))
        return Rays(cone.rays(), 0, 1 - cone.b)

    def on(self, inputs: int) -> "Cone":
        """A floor above 1/N can only have come from rounding."""
        from verify.privacy.cones.cone import PmlCone

        return PmlCone(1 / self.a, (min(self.c, fmpq(1, inputs)),) * inputs)
