"""What `verify sgd` answers."""

from dataclasses import dataclass, fields
from typing import Any

from verify.applications.descent import renyi
from verify.applications.descent.run import Run
from verify.applications.rounded import Rounded, to_json
from verify.results.displayed import Result
from verify.results.layout import labelled
from verify.results.numbers import brief


@dataclass(frozen=True, repr=False)
class DescentPrivacy(Result):
    """Every delta is at `epsilon`, and is rounded up. What does not apply is None."""

    run: Run
    epsilon: float
    sigma: float  # at the first step
    solved_for: str  # "delta", "epsilon" or "sigma"
    delta: Rounded  # a random stop, by the paper's closed form where there is one
    delta_summed: Rounded  # a random stop, with the series ended at the last step
    delta_last: Rounded  # the last iterate, for `record` or else for all records
    record: int | None = None
    delta_renyi: Rounded | None = None
    delta_renyi_plain: Rounded | None = None
    epsilon_summed: float | None = None  # what the summed bound needs for the same target
    sigma_summed: float | None = None
    excess_risk: Rounded | None = None
    delta_reached: Rounded | None = None  # by an attack on a chain in one dimension

    @property
    def hypotheses(self) -> str:
        run = self.run
        losses = "convex or not"
        if run.smoothness is not None:
            losses = f"convex and {brief(run.smoothness)}-smooth"
        return (
            f"one pass of {run.steps} steps, step size {run.step_size}, sigma {run.sigma}\n"
            f"losses {brief(run.lipschitz)}-Lipschitz, {losses}; diameter {brief(run.diameter)}"
        )

    def to_dict(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)[1:]}
        return {
            **{name: to_json(value) for name, value in values.items()},
            "form": "lipschitz" if self.run.smoothness is None else "smooth",
            "hypotheses": self.hypotheses.replace("\n", "; "),
            "decimals": {name: str(x) for name, x in values.items() if isinstance(x, Rounded)},
            "provenance": "reconstructed",
        }

    def __repr__(self) -> str:
        level = f"({self.epsilon:.15g}, {self.delta})-DP when stopped at a uniformly random step"
        covered = "all records" if self.record is None else f"record {self.record}"
        rows = [
            ("given", self.hypotheses),
            ("summed", self._summed_text()),
            ("Renyi", self._renyi_text()),
            ("last step", f"delta = {self.delta_last} for {covered}, if W_n is released instead"),
            (
                "utility",
                self.excess_risk and f"excess risk <= {self.excess_risk} if convex, i.i.d.",
            ),
            ("reached", self._reached_text()),
        ]
        noise = f"sigma = {self.sigma:.15g} gives " if self.solved_for == "sigma" else ""
        return labelled(noise + level, rows)

    def _summed_text(self) -> str | None:
        if not self.run.is_constant:
            return None
        text = f"delta = {self.delta_summed} holds too, with the series ended at the last step"
        enough = getattr(self, f"{self.solved_for}_summed")
        if self.solved_for == "delta" or enough is None:
            return text
        return f"{text}\nby that bound, {self.solved_for} = {enough:.15g} meets the target"

    def _renyi_text(self) -> str:
        if self.delta_renyi is None:
            return f"does not apply: {renyi.why_not(self.run)}"
        return f"delta = {self.delta_renyi}, or {self.delta_renyi_plain} by the plain conversion"

    def _reached_text(self) -> str | None:
        if self.delta_reached is None:
            return None
        share = float(self.delta_reached.ball / self.delta_summed.ball)
        return (
            f"delta >= {self.delta_reached} on a grid in one dimension, "
            f"{100 * share:.3g}% of the summed bound"
        )
