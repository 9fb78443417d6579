"""Quantities of a mechanism whose inputs come with a prior, costs or a neighbour relation."""

from collections.abc import Iterable
from itertools import combinations, pairwise

from verify.arithmetic import Number, log, maximum
from verify.model.channels import columns, contraction, dot
from verify.model.divergences import Matrix, Vector, infinity_like


def worst_loss(matrix: Matrix, costs: Matrix) -> Number:
    """The largest, over the inputs x, of the mean of costs[x][y] with y drawn from row x."""
    return maximum(*(dot(row, cost) for row, cost in zip(matrix, costs, strict=True)))


def leakage_under(prior: Vector, matrix: Matrix) -> Number:
    """The least eps with K(y|x) <= e^eps KP(y) throughout. Inputs of no mass are covered too."""
    pairs = [(maximum(*column), dot(prior, column)) for column in columns(matrix)]
    ratios = (top / mass if mass != 0 else infinity_like(top) for top, mass in pairs if top != 0)
    return log(maximum(*ratios))


def edges(inputs: int, graph: Matrix | None = None) -> list[tuple[int, int]]:
    """The pairs of neighbours: those with an entry either way, or else consecutive inputs."""
    if graph is None:
        return list(pairwise(range(inputs)))
    return [(x, z) for x, z in combinations(range(inputs), 2) if graph[x][z] or graph[z][x]]


def contraction_along(gamma: Number, matrix: Matrix, pairs: Iterable[tuple[int, int]]) -> Number:
    """The largest E_gamma between the rows of two neighbours."""
    return maximum(0, *(contraction(gamma, (matrix[x], matrix[z])) for x, z in pairs))
