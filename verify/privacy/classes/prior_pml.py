"""Pointwise maximal leakage at most eps under one prior, over the inputs that can occur."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from verify.arithmetic import Number
from verify.model.divergences import Vector
from verify.privacy.definition import define_class
from verify.privacy.guarantee import Level, Polyhedral, RatioInColumns

if TYPE_CHECKING:
    from verify.privacy.cones.cone import Cone

define_class(
    "prior_pml",
    {"eps": "eps", "prior": "distribution"},
    condition="prior_PML(prior, K) <= eps",
    latex=(r"\mathrm{PML}_{#2}(#1)",),
)


@dataclass(frozen=True)
class PriorPml(RatioInColumns, Polyhedral):
    forms: ClassVar = {"prior_PML(prior, K) <= eps": ("exp(eps)", "prior")}
    label = "PML under a prior"

    a: Level
    prior: Vector

    def floors(self, counts: Sequence[Number]) -> Vector:
        return self.prior

    def on(self, inputs: int) -> "Cone":
        """The cone binds the inputs of no mass too, which the class leaves free."""
        from verify.privacy.cones.cone import PriorPmlCone

        return PriorPmlCone(1 / self.a, self.prior)
