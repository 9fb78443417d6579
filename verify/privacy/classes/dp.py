"""(eps, delta) differential privacy between neighbours: by default, consecutive inputs."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from verify.model.divergences import Matrix
from verify.privacy.definition import define_class
from verify.privacy.guarantee import BetweenNeighbours, Level, Polyhedral

if TYPE_CHECKING:
    from verify.privacy.cones.pairwise import PairwiseDp

define_class(
    "dp",
    {"eps": "eps", "delta": "delta", "neighbours": "graph"},
    condition="eta_neighbours(exp(eps), K, neighbours) <= delta",
    defaults={"delta": "0", "neighbours": None},
    latex=(r"\mathrm{DP}(#1)", r"\mathrm{DP}(#1, #2)", r"\mathrm{DP}_{#3}(#1, #2)"),
)


@dataclass(frozen=True)
class Dp(BetweenNeighbours, Polyhedral):
    forms: ClassVar = {
        "eta_neighbours(a, K) <= delta": ("a", "delta"),
        "eta_neighbours(a, K, graph) <= delta": ("a", "delta", "graph"),
    }
    label, binds_all_rows = "DP", False

    a: Level
    delta: Level
    graph: Matrix | None = None

    def on(self, inputs: int) -> "PairwiseDp":
        from verify.privacy.cones.pairwise import PairwiseDp

        return PairwiseDp(self.a, self.delta, inputs, list(self.pairs(inputs)))
