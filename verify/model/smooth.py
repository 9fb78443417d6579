"""Contraction coefficients of one mechanism for smooth divergences.

Two inputs attain every such coefficient (Ordentlich and Polyanskiy, Strong Data Processing
Constant Is Achieved by Binary Inputs, arXiv 2010.01987). For KL, chi-squared, Hellinger and every
other operator convex f it is the same number: the largest value, over pairs of rows (p, q) and
0 <= beta <= 1, of the concave function

    g(beta) = beta (1 - beta) sum (p - q)^2 / (beta p + (1 - beta) q).
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace
from functools import lru_cache
from itertools import combinations, permutations
from typing import TYPE_CHECKING, Any, NamedTuple

from flint import arb, fmpq

from verify.arithmetic import Interval, Number, Real, above, below, maximum, minimum, sqrt
from verify.arithmetic.balls import ball
from verify.arithmetic.precision import working_precision
from verify.errors import InputError, Undecidable, Undefined
from verify.hints import newton
from verify.model.channels import contraction, mix, row_pairs
from verify.model.divergences import Matrix, Vector, summed
from verify.model.generator import Generator, generated_term, is_convex, is_operator_convex
from verify.model.leading_pairs import entries_of

if TYPE_CHECKING:
    from verify.model.matrices.entries import Entries
    from verify.model.matrices.peak import Peak

MAX_TERMS = 1 << 28
_LETTERS = 1 << 14
_TIED_LETTERS = ContextVar("tied letters", default=_LETTERS << 3)  # inside a statement
_BITS, _KEPT_BITS = 320, 280
_FEW_LETTERS = 32
_FEW_ROWS = 8
_WEIGHTS = [fmpq(n, 1000) for n in (0, 1, 50, 250, 499, 501, 750, 950, 999, 1000)]


class _Curve(NamedTuple):
    """g, as the letters that both rows give and the mass that only one of them does."""

    shared: list[tuple[Number, Number, Number]]  # p, q and p - q
    only_p: Number
    only_q: Number

    def at(self, beta: Number, rest: Number) -> tuple[Number, Number, Number]:
        """g, g' and g'' at beta = 1 - rest."""
        value = slope = bend = 0 * beta
        beta_squared, rest_squared = beta * beta, rest * rest
        for p, q, difference in self.shared:
            ratio = difference / (mixed := beta * p + rest * q)
            value += difference * ratio
            p_part, q_part = ratio * p, ratio * q
            slope += ratio * (rest_squared * q_part - beta_squared * p_part)
            bend += p_part * q_part / mixed
        value = beta * rest * value + rest * self.only_p + beta * self.only_q
        return value, slope + self.only_q - self.only_p, -2 * bend


def _curve(p: Vector, q: Vector) -> _Curve:
    letters = list(zip(p, q, strict=True))
    shared = [(x, y, x - y) for x, y in letters if x != 0 and y != 0]
    return _Curve(
        shared, sum(x for x, y in letters if y == 0), sum(y for x, y in letters if x == 0)
    )


def _weights(odds: Any) -> tuple[Any, Any]:
    """The beta with these log odds, and 1 - beta."""
    ratio = math.exp(min(odds, 700)) if isinstance(odds, float) else arb(odds).mid().exp()
    return ratio / (1 + ratio), 1 / (1 + ratio)


def _peak(curve: _Curve, start: Number, tolerance: float) -> Any:
    """A hint of the log odds of the best beta."""

    def derivatives(odds: Number) -> tuple[Number, Number]:
        beta, rest = _weights(odds)
        _, slope, bend = curve.at(beta, rest)
        fall = -bend * beta * rest
        if isinstance(slope, arb):  # within the rounding, this is the peak
            return arb(0) if slope.contains(0) else slope.mid(), arb(fall).mid()
        return slope, fall

    return newton.peak(derivatives, start, tolerance)


def _float_peak(p: Vector, q: Vector) -> tuple[float, float]:
    """The log odds of the best beta, and g there."""
    curve = _curve(*([x if (x := float(y)) > 1e-290 else 0.0 for y in row] for row in (p, q)))
    odds = float(_peak(curve, 0.0, 1e-6))
    return odds, float(curve.at(*_weights(odds))[0])


def best_weight(p: Vector, q: Vector) -> float:
    """Roughly the weight of row p in the input around which the pair contracts least."""
    return _weights(_float_peak(p, q)[0])[0]


def _exact_peak(p: Vector, q: Vector) -> Number | None:
    """The maximum as a formula, where it is at beta = 1/2, 0 or 1, or there are two letters."""
    curve, zero, half, one = _curve(p, q), fmpq(0), fmpq(1, 2), fmpq(1)
    value, slope, _ = curve.at(half, half)
    if slope == 0:
        return value
    end = curve.at(one, zero) if slope > 0 else curve.at(zero, one)
    if end[1] * slope >= 0:
        return end[0]
    if len(p) == 2:
        return p[0] * q[1] + p[1] * q[0] - 2 * sqrt(p[0] * p[1] * q[0] * q[1])
    return None


def _enclosed_peak(p: Vector, q: Vector) -> Interval:
    """g at any beta is a lower bound, and the tangent there lies above the concave g.

    The ends are rounded outwards, so that those in a certificate do not depend on the hint's path.
    """
    exact = _curve(p, q)
    with working_precision(_BITS):
        shared = [(ball(x, _BITS), ball(y, _BITS), ball(d, _BITS)) for x, y, d in exact.shared]
        curve = _Curve(shared, ball(exact.only_p, _BITS), ball(exact.only_q, _BITS))
        beta, rest = _weights(arb(_peak(curve, arb(_float_peak(p, q)[0]), 1e-46)))
        value, slope, _ = map(arb, curve.at(beta, rest))
        highest = value + (slope * rest).max(-slope * beta)
    if not highest.is_finite():
        return Interval(fmpq(0), fmpq(1))
    with working_precision(_KEPT_BITS):
        return Interval(max(value.lower().fmpq(), fmpq(0)), min(highest.upper().fmpq(), fmpq(1)))


def pair_kl_contraction(p: Vector, q: Vector) -> Number:
    """The largest g for two rows: an Interval for exact entries, and a float for floats."""
    entries = (*p, *q)
    if any(isinstance(x, float) for x in entries):
        return _float_peak(p, q)[1]
    is_exact = all(isinstance(x, fmpq | Real | int) for x in entries)
    if len(p) <= _FEW_LETTERS and (peak := _exact_peak(p, q)) is not None:
        return Interval.of(peak) if is_exact else peak
    if not is_exact:
        raise Undecidable("a contraction coefficient that has no formula")
    return _enclosed_peak(p, q)


def kl_contraction(matrix: Matrix) -> Number:
    """eta_KL(K), which is also eta_chi2(K) and eta_H2(K)."""
    if peak := _screened(matrix):
        return Interval(peak.low, peak.high)
    return maximum(*(pair_kl_contraction(p, q) for p, q in row_pairs(matrix, ordered=False)))


def rival_pairs(matrix: Matrix) -> Iterable[tuple[int, ...]]:
    """The positions of pairs of rows, one of which contracts least."""
    peak = _screened(matrix)
    return [peak.rows or (0, 1)] if peak else combinations(range(len(matrix)), 2)


def _screened(matrix: Matrix) -> "Peak | None":
    if len(matrix) <= _FEW_ROWS or not (entries := entries_of(matrix)):
        return None
    if (terms := len(matrix) ** 2 * len(matrix[0])) > MAX_TERMS:
        raise InputError(
            f"For eta_KL of K, inputs^2 * outputs is {terms:,}, and the limit inside a statement "
            f"is {MAX_TERMS:,}. Measure it with `verify audit` or verify.Mechanism."
        )
    return _remembered(entries, _TIED_LETTERS.get())


@lru_cache(2)
def _remembered(entries: "Entries", letters: int) -> "Peak":
    return large_kl_contraction(entries, letters=letters)


@contextmanager
def resolving_ties() -> Iterator[None]:
    """Take far more of the pairs that floats cannot order by the definition. It may be slow."""
    token = _TIED_LETTERS.set(_LETTERS << 9)
    try:
        yield
    finally:
        _TIED_LETTERS.reset(token)


def large_kl_contraction(
    table: "Entries", budget: int = 1 << 31, letters: int = _LETTERS
) -> "Peak":
    """Floats narrow the pairs down. Those left go by the definition, up to that many letters."""
    from verify.model.matrices.smooth import screened_peak

    enclosed, pairs = screened_peak(table, budget)
    if not 0 < len(pairs) * table.shape[1] <= letters:
        return enclosed
    rows = list(map(tuple, pairs.tolist()))
    return highest(enclosed, {pair: tuple(map(table.row, pair)) for pair in rows})


def highest(peak: "Peak", pairs: Mapping[tuple[int, ...], Matrix]) -> "Peak":
    """`peak`, with the largest coefficient of those pairs of rows and the name of that pair."""
    values = {name: Interval.of(pair_kl_contraction(*rows)) for name, rows in pairs.items()}
    name, top = max(values.items(), key=lambda item: below(item[1].low))
    most = max(above(value.high) for value in values.values())
    return replace(peak, low=top.low, high=top.high if most == above(top.high) else most, rows=name)


def f_contraction(f: Generator, matrix: Matrix) -> Number:
    """eta_f(K). Unless f is operator convex, it lies between the best ratio tried and eta_TV."""
    if isinstance(matrix[0][0], float):
        return max([kl_contraction(matrix), *_ratios(f, matrix)])
    if is_operator_convex(f):
        return kl_contraction(matrix)
    if not is_convex(f):
        raise Undecidable("the contraction coefficient of an f that is not certainly convex")
    if not all(isinstance(x, fmpq | Real) for row in matrix for x in row):
        raise Undecidable("a contraction coefficient that has no formula")
    if not (ratios := list(_ratios(f, matrix))):
        raise Undefined("the contraction coefficient of an affine f")
    highest = contraction(1, matrix)
    best = max(ratios, key=lambda ratio: above(ratio, 64))
    return Interval(minimum(best if isinstance(best, fmpq) else below(best), highest), highest)


def _ratios(f: Generator, matrix: Matrix) -> Iterator[Number]:
    """Divergence out over divergence in, for some inputs on the two rows farthest apart."""
    p, q = max(row_pairs(matrix, ordered=False), key=lambda pair: _float_peak(*pair)[1])
    weights = list(map(float, _WEIGHTS)) if isinstance(p[0], float) else _WEIGHTS

    def divergence(first: Vector, second: Vector) -> Number:
        return summed(lambda x, y: generated_term(f, x, y), first, second) - f(weights[-1])

    for u, v in permutations(weights, 2):
        with suppress(Undecidable, ArithmeticError):
            if 1e-9 < float(before := divergence((u, 1 - u), (v, 1 - v))) < math.inf:
                yield divergence(mix(u, p, q), mix(v, p, q)) / before
