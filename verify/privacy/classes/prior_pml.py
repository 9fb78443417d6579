"""Pointwise maximal leakage at most eps under one prior, over the inputs that can occur."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from verify.arithmetic import Number
from verify.model.divergences import Vector
from verify.privacy.definition import define_class
from verify.privacy.guarantee import RatioInColumns

define_class(
    "prior_pml",
    {"eps": "eps", "prior": "distribution"},
    condition="prior_PML(prior, K) <= eps",
    latex=(r"\mathrm{PML}_{#2}(#1)",),
)


@dataclass(frozen=True)
class PriorPml(RatioInColumns):
    forms: ClassVar = {"prior_PML(prior, K) <= eps": ("exp(eps)", "prior")}
    label = "PML under a prior"

    a: Number
    prior: Vector

    def floors(self, counts: Sequence[int]) -> Vector:
        return self.prior
