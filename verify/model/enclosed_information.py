"""The information of a large rational matrix in balls, as its exact form is too long to use."""

from operator import mul

from flint import arb, arb_mat

from verify.arithmetic import INF, Interval, Number
from verify.arithmetic.precision import working_precision
from verify.deadline import checkpoint
from verify.model.divergences import Matrix, Vector

_BITS = 128


def farthest_row(rows: Matrix, weights: Vector) -> Number:
    """At least the largest KL(row, weights)."""
    with working_precision(_BITS):
        balls = _divergences(rows, list(map(arb, weights)))
        return max(x.upper().fmpq() for x in balls) if all(x.is_finite() for x in balls) else INF


def information(prior: Vector, matrix: Matrix) -> Interval:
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
