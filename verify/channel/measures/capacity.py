"""A channel's capacity: the most mutual information under any prior."""

from dataclasses import dataclass
from typing import Any

from verify.channel.composite import Structure
from verify.channel.labels import Labels
from verify.channel.measures.measure import Measure
from verify.model.matrices.entries import Entries, Floats
from verify.model.matrices.information import capacity_bounds
from verify.solvers.capacity import best_prior


@dataclass(frozen=True, eq=False, repr=False)
class Capacity(Measure):
    """In nats. `prior` has a mass for each input, and reaches `lower`."""

    prior: Floats

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"prior": self.prior.tolist()}


def capacity(table: Entries, inputs: Labels, structure: Structure) -> Capacity:
    prior = best_prior(table.floats)
    return Capacity("capacity", capacity_bounds(table, prior), inputs, structure, prior)
