"""The mutual information of one given mechanism, under any prior.

For weights R >= 0 on the outputs, MI(P, K) is the mean over x of KL(row x, R), less KL(KP, R). As
log t >= 1 - 1/t, that last divergence is at least 1 - sum of R. So the worst row bounds the
information, for every prior. At the capacity, with R its output distribution, the two are equal.
The weights are the multipliers.
"""

from dataclasses import dataclass
from typing import NoReturn

from flint import fmpq

from verify.arithmetic import Number, maximum, total
from verify.errors import Rejected, Undecidable
from verify.model.divergences import Matrix, Vector, kl_term, summed
from verify.model.information import farthest_row
from verify.reductions.program import Linear, Multipliers, Program

LEMMAS = {
    "capacity": "For any prior and any weights R on the outputs, the mutual information is at "
    "most the largest KL divergence from a row to R, plus the sum of R less 1."
}
_MOST_EXACT = 150  # entries; a larger rational matrix is bounded in balls


def output(y: int) -> str:
    return f"output {y + 1}"


@dataclass(frozen=True)
class CapacityProgram(Program):
    """It lists no variable and no constraint, so only its price can bound it."""

    rows: Matrix

    @staticmethod
    def of(rows: Matrix) -> "CapacityProgram":
        def price(multipliers: Multipliers) -> Number:
            weights = [multipliers.get(output(y), fmpq(0)) for y in range(len(rows[0]))]
            if not all(type(weight) is fmpq and weight >= 0 for weight in weights):
                raise Rejected("the weights of the outputs must be rational and at least 0")
            return _farthest(rows, weights) + total(weights) - 1

        return CapacityProgram(Linear({}), (), {}, rows, price=price)

    def map(self, convert: object) -> NoReturn:
        raise Undecidable("a capacity is found only for a matrix of numbers")


def _farthest(rows: Matrix, weights: Vector) -> Number:
    if len(rows) * len(weights) <= _MOST_EXACT or any(type(k) is not fmpq for r in rows for k in r):
        return maximum(*(summed(kl_term, row, weights) for row in rows))
    return farthest_row(rows, weights)
