"""How far one can go from a safe point towards an extreme one, and stay within a hypothesis.

Each function returns the weight of the extreme point, which is exact when its arguments are.
"""

from collections.abc import Callable, Sequence
from itertools import permutations

from flint import fmpq

from verify.arithmetic import Number, is_infinite
from verify.arithmetic.simplest import simplest_near
from verify.model.channels import columns, dot
from verify.model.divergences import Matrix, Vector
from verify.solvers.search.precision import Precision

_ITERATIONS = 40
_ROUNDING = 1e-12
_FINE = fmpq(1, 10**45)


def ldp_weight(a: Number, delta: Number, rows: Matrix, anchor: Vector, weight: Number) -> Number:
    """From the constant mechanism `anchor` towards `rows`, within (log a, delta)-LDP.

    E_a between two rows is convex and piecewise linear on the way, so Newton's method ends.
    """
    if delta == 0:
        return cone_weight(a, [(max(c), min(c)) for c in columns(rows)], anchor, weight)
    starts = [(1 - a) * mass for mass in anchor]
    for first, second in permutations(rows, 2):
        lines = [(s, p - a * q - s) for s, p, q in zip(starts, first, second, strict=True)]
        for _ in lines:
            event = [(start, slope) for start, slope in lines if start + weight * slope > 0]
            start, slope = sum(line[0] for line in event), sum(line[1] for line in event)
            if start + weight * slope <= delta:
                break
            weight = (delta - start) / slope
    return weight


def column_ends(floors: Vector, rows: Matrix) -> Matrix:
    """Each column's largest entry on an input that can occur, and its least mass under a prior."""
    spare = 1 - sum(floors)
    possible = [x for x, floor in enumerate(floors) if floor or float(spare) > _ROUNDING]
    return [
        (max(column[x] for x in possible), dot(floors, column) + spare * min(column))
        for column in columns(rows)
    ]


def cone_weight(a: Number, ends: Matrix, anchor: Vector, weight: Number) -> Number:
    """Keep high <= a low in each column. Both are the anchor's mass at the start."""
    for (high, low), mass in zip(ends, anchor, strict=True):
        if high > a * low:
            weight = min(weight, (a - 1) * mass / ((a - 1) * mass + high - a * low))
    return weight


def floor_weight(floor: Number, least: Number, uniform: Number) -> Number:
    """From the uniform distribution towards one with a given least mass, keeping a floor."""
    return (uniform - floor) / (uniform - least) if least < floor <= uniform else 1


def crossing(excess: Callable[[Number], Number], end: Number, precision: Precision) -> Number:
    """The last weight in [0, end] with excess <= 0, or `end` if the start is no better.

    Secants through the latest points hit the root of a piecewise linear function exactly, which
    an equation needs. A secant that leaves the bracket gives way to bisection.
    """
    low, high, tolerance = end * 0, end, precision.step * precision.step + precision.slack / 10
    if (at_end := excess(end)) <= 0 or (at_start := excess(low)) > 0:
        return end
    seen = [(low, at_start), (high, at_end)] if at_start < 0 else [(high, at_end)]
    for _ in range(_ITERATIONS):
        guess = _secant(seen)
        is_secant = guess is not None and low <= guess < high
        weight = guess if is_secant and guess is not None else (low + high) / 2
        if isinstance(weight, fmpq) and weight.height_bits() > 400:
            weight = simplest_near(weight, _FINE)
        value = excess(weight)
        if is_secant and abs(value) <= tolerance:
            return weight if value <= 0 else weight * (1 - precision.step)
        low, high = (weight, high) if value <= 0 else (low, weight)
        seen += [(weight, value)] if value != 0 else []
    return low


def _secant(seen: Sequence[tuple[Number, Number]]) -> Number | None:
    if len(seen) < 2:
        return None
    (x, at_x), (y, at_y) = seen[-2:]
    if is_infinite(at_x) or is_infinite(at_y) or at_x == at_y:
        return None
    return y - at_y * (y - x) / (at_y - at_x)
