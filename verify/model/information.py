"""Mutual information. That of a large rational matrix is enclosed: its exact form is too long."""

from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter, mul

from flint import arb, arb_mat

from verify.arithmetic import INF, Interval, Number, total
from verify.arithmetic.precision import working_precision
from verify.deadline import checkpoint
from verify.model.channels import columns, dot, is_rational
from verify.model.divergences import Matrix, Vector, kl_term

_BITS = 128
_MAX_LOGARITHMS = 2_000  # in an exact value
_first = itemgetter(0)


def mutual_information(prior: Vector, matrix: Matrix) -> Number:
    is_large = len(matrix) * len(matrix[0]) > _MAX_LOGARITHMS and is_rational([prior, *matrix])
    if is_large and len({row[0] for row in matrix}) * len(matrix[0]) > _MAX_LOGARITHMS:
        return _enclosed(prior, matrix)
    return total(information_term(prior, column) for column in columns(matrix))


def information_term(prior: Vector, column: Vector) -> Number:
    """One output's term of the mutual information: convex and homogeneous of degree 1."""
    letters: Iterable[tuple[Number, Number]] = zip(column, prior, strict=True)
    if is_rational([column]):  # equal entries share one logarithm
        letters = [
            (k, total(w for _, w in run)) for k, run in groupby(sorted(letters, key=_first), _first)
        ]
    mass = dot(prior, column)
    return total(kl_term(w * k, w * mass) for k, w in letters)


def farthest_row(rows: Matrix, weights: Vector) -> Number:
    """At least the largest KL(row, weights)."""
    with working_precision(_BITS):
        balls = _divergences(rows, list(map(arb, weights)))
        return max(x.upper().fmpq() for x in balls) if all(x.is_finite() for x in balls) else INF


def _enclosed(prior: Vector, matrix: Matrix) -> Interval:
    """The mean under the prior of KL(row, output)."""
    masses, rows = zip(*((w, row) for w, row in zip(prior, matrix, strict=True) if w), strict=True)
    with working_precision(_BITS):
        output = (arb_mat([masses]) * arb_mat(rows)).entries()
        mean = sum(map(mul, masses, _divergences(rows, output)), arb(0))
        return Interval(mean.lower().fmpq(), mean.upper().fmpq())


def _divergences(rows: Matrix, weights: list[arb]) -> list[arb]:
    found = []
    for row in rows:
        checkpoint()
        terms = ((x := arb(k)) * (x / r).log() for k, r in zip(row, weights, strict=True) if k)
        found.append(sum(terms, arb(0)))
    return found
