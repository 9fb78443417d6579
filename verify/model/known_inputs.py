"""Quantities of a mechanism whose inputs come with a prior, costs or a neighbour relation."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations, pairwise

from verify.arithmetic import Number, log, maximum
from verify.errors import Undefined
from verify.model.channels import columns, contraction, dot, push
from verify.model.divergences import Matrix, Vector


def expected_loss(prior: Vector, matrix: Matrix, costs: Matrix) -> Number:
    """The mean of costs[x][y] when x is drawn from the prior and y from row x."""
    return dot(prior, [dot(row, cost) for row, cost in zip(matrix, costs, strict=True)])


def worst_loss(matrix: Matrix, costs: Matrix) -> Number:
    """The largest, over the inputs x, of the mean of costs[x][y] with y drawn from row x."""
    return maximum(*(dot(row, cost) for row, cost in zip(matrix, costs, strict=True)))


def leakage_under(prior: Vector, matrix: Matrix) -> Number:
    """The least eps with K(y|x) <= e^eps KP(y), for every input x that has some mass."""
    return log(maximum(*(top / mass for top, mass in column_ends(prior, matrix) if mass != 0)))


def column_ends(prior: Vector, matrix: Matrix) -> list[tuple[Number, Number]]:
    """For each output, its largest probability over the inputs that can occur, and its mass."""
    possible = [row for row, mass in zip(matrix, prior, strict=True) if mass != 0]
    tops = (maximum(*(row[y] for row in possible)) for y in range(len(matrix[0])))
    return list(zip(tops, push(prior, matrix), strict=True))


def against_prior(
    measure: Callable[[Vector, Vector], Number], prior: Vector, matrix: Matrix
) -> Number:
    """The largest measure(posterior, prior), over the outputs that can occur."""
    outputs = zip(columns(matrix), push(prior, matrix), strict=True)
    posteriors = (
        tuple(weight * entry / mass for weight, entry in zip(prior, column, strict=True))
        for column, mass in outputs
        if mass != 0
    )
    return maximum(*(measure(posterior, prior) for posterior in posteriors))


def edges(inputs: int, graph: Matrix | None = None) -> list[tuple[int, int]]:
    """The pairs of neighbours: those with an entry either way, or else consecutive inputs."""
    if graph is None:
        return list(pairwise(range(inputs)))
    return [(x, z) for x, z in combinations(range(inputs), 2) if graph[x][z] or graph[z][x]]


def contraction_along(gamma: Number, matrix: Matrix, pairs: Iterable[tuple[int, int]]) -> Number:
    """The largest E_gamma between the rows of two neighbours."""
    return maximum(0, *(contraction(gamma, (matrix[x], matrix[z])) for x, z in pairs))


def between_neighbours(
    gamma: Number, counted: tuple[Matrix, Sequence[int]], graph: Matrix | None = None
) -> Number:
    rows = [row for row, count in zip(*counted, strict=True) for _ in range(min(count, 2))]
    if graph is not None and len(rows) != len(counted[0]):
        raise Undefined("a neighbour relation on merged inputs")
    return contraction_along(gamma, rows, edges(len(rows), graph))
