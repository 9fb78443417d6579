"""Quantities of a mechanism, given as a matrix with one row for each input."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, permutations, starmap
from operator import mul
from typing import Any

from flint import fmpq

from verify.arithmetic import Number, Real, Symbolic, below, maximum, total
from verify.deadline import checkpoint
from verify.errors import Undecidable
from verify.lazy import late
from verify.model.divergences import Matrix, Vector, hockey_stick

_leading_pairs = late("verify.model.leading_pairs", "leading_pairs")
_multiplied_out = late("verify.model.repeated", "multiplied_out")
_multiplied = late("verify.model.rational_products", "multiplied")
MAX_SYMBOLIC_TERMS = 20_000
_EXACT = {int, fmpq, Real}


def columns(matrix: Matrix) -> Iterator[Vector]:
    return zip(*matrix, strict=True)


def dot(first: Vector, second: Vector) -> Number:
    return total(starmap(mul, zip(first, second, strict=True)))


def push(distribution: Vector, matrix: Matrix) -> tuple[Number, ...]:
    """The distribution of the output."""
    return tuple(_pushed([distribution], matrix)[0])


def _pushed(rows: Matrix, matrix: Matrix) -> Matrix:
    if len(matrix) > 16 and is_rational([*rows, *matrix]):
        return _multiplied(rows, matrix)
    return tuple(tuple([dot(row, column) for column in columns(matrix)]) for row in rows)


def processed(first: Sequence[Any], mechanism: Matrix) -> Vector | Matrix:
    """The output on a distribution, or the cascade of two mechanisms."""
    is_mechanism = isinstance(first[0], tuple | list)
    return cascade([first, mechanism]) if is_mechanism else push(first, mechanism)


def cascade(stages: Sequence[Matrix]) -> Matrix:
    """The mechanism that applies the stages in turn."""
    result, *later = map(_multiplied_out, stages)
    for stage in later:
        checkpoint()
        result = _pushed(result, stage)
    return result


def mix(weight: Number, first: Vector, second: Vector) -> tuple[Number, ...]:
    return tuple(weight * x + (1 - weight) * y for x, y in zip(first, second, strict=True))


def quaternary(a: Number, delta: Number) -> Matrix:
    """Any two rows of a (log a, delta)-LDP mechanism are a post-processing of these two."""
    lie = (1 - delta) / (a + 1)
    row = (delta, a * lie, lie, fmpq(0))
    return row, row[::-1]


def binary_rows(*masses: Number) -> tuple[tuple[Number, Number], ...]:
    return tuple((mass, 1 - mass) for mass in masses)


def row_pairs(matrix: Matrix, ordered: bool = True) -> Iterator[tuple[Vector, Vector]]:
    """Every pair of rows, with plain repeats of a row left out."""
    if len(matrix) > 4:
        keys = (tuple(x if type(x) is fmpq else id(x) for x in row) for row in matrix)
        matrix = list(dict(zip(keys, matrix, strict=True)).values())
    pairs = permutations if ordered else combinations
    return pairs(matrix, 2) if len(matrix) > 1 else iter([(matrix[0], matrix[0])])


def contraction(gamma: Number, matrix: Matrix) -> Number:
    """eta_gamma(K): the largest E_gamma between two rows.

    That this is the least factor by which K contracts E_gamma is the two-point theorem, which
    the catalogue verifies. K is (eps, delta)-LDP when it is at most delta for gamma = e^eps.
    """
    if isinstance(gamma, Symbolic):
        require_few_terms(matrix)
    elif len(matrix) > 4 and type(gamma) in _EXACT and is_rational(matrix):
        slope = below(gamma)
        if all(max(column) <= slope * min(column) for column in columns(matrix)):
            return fmpq(0)
    return maximum(*(hockey_stick(gamma, p, q) for p, q in _rivals(1, -gamma, matrix)))


def _rivals(a: Number, b: Number, matrix: Matrix) -> Iterable[tuple[Vector, Vector]]:
    """Pairs of rows (p, q), one of which has the largest sum of (a p + b q)_+."""
    if len(matrix) > 4 and {type(a), type(b)} <= _EXACT and is_rational(matrix):
        return ((matrix[i], matrix[j]) for i, j in _leading_pairs(a, b, matrix))
    return row_pairs(matrix)


def require_few_terms(matrix: Matrix) -> None:
    """Pairs of rows cannot be screened on symbols, so a proof would only run out of time."""
    if len(matrix) ** 2 * len(matrix[0]) > MAX_SYMBOLIC_TERMS:
        raise Undecidable("a mechanism too large to follow on symbols")


def is_rational(matrix: Matrix) -> bool:
    return all(type(entry) is fmpq for row in matrix for entry in row)


def curve(gamma: Number, t: Number, matrix: Matrix) -> Number:
    """F_gamma(t): the largest E_gamma(KP || KQ) over inputs with E_gamma(P || Q) <= t <= 1.

    Fix an output event, and let M and m be its largest and least probability over the rows.
    Then KP and KQ give it m + (M - m) y and m + (M - m) x, for a test of the input that has
    y - gamma x <= t. The event shows (M - m)(y - gamma x) - (gamma - 1) m, which is largest at
    (x, y) = (0, t). Inputs on the two extreme rows realise that test.
    """
    pairs = _rivals(t, 1 - t - gamma, matrix)
    return maximum(*(hockey_stick(gamma, mix(t, p, q), q) for p, q in pairs))


def least_output_mass(c: Number, inputs: Number, mean: Number, least: Number) -> Number:
    """The least probability of an output over all priors with every mass at least c.

    `mean` and `least` are those of the output's column. The worst prior puts c on every input
    and all that is left on the least entry.
    """
    return c * inputs * mean + (1 - c * inputs) * least
