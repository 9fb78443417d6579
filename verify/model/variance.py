"""The least variance of an unbiased estimate of W onehot(X), from one report of a mechanism.

An estimator gives each output y a vector v_y, and is unbiased when K V = W^T. With q = P K, its
mean squared error is sum_y q_y |v_y|^2 - sum_x P_x |W e_x|^2. By least squares the least first
term is tr(W J^-1 W^T), where J = K diag(1/q) K^T. It is infinite if no estimator is unbiased.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat

from verify.arithmetic import INF, Interval, Number, total
from verify.arithmetic.precision import working_precision
from verify.errors import Undefined
from verify.model.channels import dot, push
from verify.model.divergences import Matrix, Vector, infinity_like

_EXACT_BITS = 20_000  # about the size of an exact answer, above which it is only enclosed
_BALL_BITS = 320
_DUST = 1e-13  # of a float that would be 0 without rounding, relative to where it came from


def counted_variance(
    prior: Vector, counted: tuple[Matrix, Sequence[int]], queries: Matrix | None = None
) -> Number:
    """Row x stands for counted[1][x] inputs, and inputs that share a row cannot be told apart."""
    if max(counted[1]) == 1:
        return least_variance(prior, counted[0], queries)
    if queries is not None:
        raise Undefined("queries on merged inputs")
    return infinity_like(prior[0])


def least_variance(prior: Vector, matrix: Matrix, queries: Matrix | None = None) -> Number:
    """With no queries, the frequencies of the inputs are estimated."""
    targets, masses = answers(len(matrix), queries), push(prior, matrix)
    numbers = (x for part in (matrix, targets, [prior]) for row in part for x in row)
    if all(type(x) is fmpq for x in numbers):
        moment = _rational_moment(*_possible(matrix, targets, masses))
    else:
        like = float if isinstance(masses[0], float) else lambda x: x
        targets = [list(map(like, row)) for row in targets]
        moment = _moment(*_possible(matrix, targets, masses))
    return moment - second_moment(prior, targets)


def answers(inputs: int, queries: Matrix | None) -> Matrix:
    """W^T: for each input, the true answers to the queries."""
    if queries is None:
        return [[fmpq(x == z) for z in range(inputs)] for x in range(inputs)]
    return list(zip(*queries, strict=True))


def second_moment(prior: Vector, targets: Matrix) -> Number:
    return dot(prior, [dot(row, row) for row in targets])


def _possible(matrix: Matrix, targets: Matrix, masses: Vector) -> tuple[Matrix, Matrix, Vector]:
    """The equations without the outputs of no mass, whose estimates cost nothing.

    Such an estimate can always satisfy one equation that it is in, so that one is eliminated.
    """
    rows = [[*row, *target] for row, target in zip(matrix, targets, strict=True)]
    kept = [y for y, mass in enumerate(masses) if mass != 0]
    for y in sorted(set(range(len(masses))) - set(kept)):
        if (x := next((x for x, row in enumerate(rows) if row[y] != 0), None)) is not None:
            pivot = rows.pop(x)
            rows = [_less(row, row[y] / pivot[y], pivot) for row in rows]
    left, right = [[row[y] for y in kept] for row in rows], [row[len(masses) :] for row in rows]
    return left, right, [masses[y] for y in kept]


def _less(row: Vector, factor: Number, other: Vector) -> list[Number]:
    return [x - factor * y for x, y in zip(row, other, strict=True)]


def _moment(matrix: Matrix, targets: Matrix, masses: Vector) -> Number:
    """By Gram-Schmidt on the rows, in any arithmetic."""
    done: list[tuple[Vector, Vector, Number]] = []

    def inner(first: Vector, second: Vector) -> Number:
        return total(x * y / mass for x, y, mass in zip(first, second, masses, strict=True))

    for row, target in zip(matrix, targets, strict=True):
        for earlier, its_target, length in done:
            factor = inner(row, earlier) / length
            row, target = _less(row, factor, earlier), _less(target, factor, its_target)
        if not _vanishes(length := inner(row, row)):
            done.append((row, target, length))
        elif not _vanishes(dot(target, target)):
            return infinity_like(masses[0])
    return total(dot(target, target) / length for _, target, length in done)


def _vanishes(square: Number) -> bool:
    return bool(square < _DUST**2 if isinstance(square, float) else square == 0)


def _rational_moment(matrix: Matrix, targets: Matrix, masses: Vector) -> Number:
    """Exactly if that is short. Otherwise in balls, whose success shows that J is invertible."""
    if len(matrix) * sum(fmpq(mass).height_bits() for mass in set(masses)) > _EXACT_BITS:
        with suppress(ZeroDivisionError):
            return _enclosed(matrix, targets, masses)
    rows = _independent(matrix)
    if len(rows) < len(matrix):
        joined = [[*row, *target] for row, target in zip(matrix, targets, strict=True)]
        if fmpq_mat(joined).rank() > len(rows):
            return INF
        return _rational_moment([matrix[x] for x in rows], [targets[x] for x in rows], masses)
    return _trace(fmpq_mat, matrix, targets, masses)


def _independent(matrix: Matrix) -> Sequence[int]:
    reduced, rank = fmpq_mat(list(map(list, matrix))).transpose().rref()
    return [next(x for x in range(len(matrix)) if reduced[i, x]) for i in range(rank)]


def _enclosed(matrix: Matrix, targets: Matrix, masses: Vector) -> Interval:
    with working_precision(_BALL_BITS):
        ball: arb = _trace(arb_mat, matrix, targets, masses)
        if not ball.is_finite():
            raise ZeroDivisionError
        return Interval(ball.lower().fmpq(), ball.upper().fmpq())


def _trace(kind: Any, matrix: Matrix, targets: Matrix, masses: Vector) -> Number:
    scaled = kind([[k / mass for k, mass in zip(row, masses, strict=True)] for row in matrix])
    information = scaled * kind(list(map(list, matrix))).transpose()
    right = kind(list(map(list, targets)))
    return dot(right.entries(), information.solve(right).entries())
