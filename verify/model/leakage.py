"""Quantities of a mechanism that its columns' largest and least entries decide."""

from collections.abc import Sequence

from verify.arithmetic import Number, log, maximum, minimum, total
from verify.model.channels import columns, dot, least_output_mass
from verify.model.divergences import Matrix, infinity_like


def pointwise_leakage(c: Number, counted: tuple[Matrix, Sequence[int]]) -> Number:
    """The least eps for which K is (eps, c)-PML. Row i stands for counts[i] inputs."""
    matrix, counts = counted
    inputs = sum(counts)
    ratios = (
        _ratio(
            maximum(*column),
            least_output_mass(c, inputs, dot(counts, column) / inputs, minimum(*column)),
        )
        for column in columns(matrix)
        if any(entry != 0 for entry in column)
    )
    return log(maximum(*ratios))


def _ratio(positive: Number, mass: Number) -> Number:
    return infinity_like(positive) if mass == 0 else positive / mass


def maximal_leakage(matrix: Matrix) -> Number:
    return log(total(maximum(*column) for column in columns(matrix)))


def doeblin(matrix: Matrix) -> Number:
    return total(minimum(*column) for column in columns(matrix))
