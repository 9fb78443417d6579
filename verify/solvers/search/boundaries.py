"""How far one can go from a safe point towards an extreme one, and stay within a hypothesis.

Each function returns that share of the way, which is exact when its arguments are.
"""

from collections.abc import Callable, Sequence
from itertools import permutations

from flint import fmpq

from verify.arithmetic import Number, is_infinite
from verify.model.channels import columns, dot
from verify.model.divergences import Matrix, Vector
from verify.solvers.search.precision import Precision, simplest_near

_ITERATIONS = 40
_ROUNDING = 1e-12
_FINE = fmpq(1, 10**45)


def ldp_share(a: Number, delta: Number, rows: Matrix, anchor: Vector, share: Number) -> Number:
    """From the constant mechanism `anchor` towards `rows`, within (log a, delta)-LDP.

    E_a between two rows is convex and piecewise linear on the way, so Newton's method ends.
    """
    if delta == 0:
        return cone_share(a, [(max(c), min(c)) for c in columns(rows)], anchor, share)
    starts = [(1 - a) * mass for mass in anchor]
    for first, second in permutations(rows, 2):
        lines = [(s, p - a * q - s) for s, p, q in zip(starts, first, second, strict=True)]
        for _ in lines:
            event = [(start, slope) for start, slope in lines if start + share * slope > 0]
            start, slope = sum(line[0] for line in event), sum(line[1] for line in event)
            if start + share * slope <= delta:
                break
            share = (delta - start) / slope
    return share


def column_ends(floors: Vector, rows: Matrix) -> Matrix:
    """Each column's largest entry on an input that can occur, and its least mass under a prior."""
    spare = 1 - sum(floors)
    possible = [x for x, floor in enumerate(floors) if floor or float(spare) > _ROUNDING]
    return [
        (max(column[x] for x in possible), dot(floors, column) + spare * min(column))
        for column in columns(rows)
    ]


def cone_share(a: Number, ends: Matrix, anchor: Vector, share: Number) -> Number:
    """Keep high <= a low in each column. Both are the anchor's mass at the start."""
    for (high, low), mass in zip(ends, anchor, strict=True):
        if high > a * low:
            share = min(share, (a - 1) * mass / ((a - 1) * mass + high - a * low))
    return share


def floor_share(floor: Number, least: Number, uniform: Number) -> Number:
    """From the uniform distribution towards one with a given least mass, keeping a floor."""
    return (uniform - floor) / (uniform - least) if least < floor <= uniform else 1


def crossing(excess: Callable[[Number], Number], end: Number, precision: Precision) -> Number:
    """The last share in [0, end] with excess <= 0, or `end` if the start is no better.

    Secants through the latest points hit the root of a piecewise linear function exactly, which
    an equation needs. A secant that leaves the bracket gives way to bisection.
    """
    low, high, tolerance = end * 0, end, precision.step**2 + precision.slack / 10
    if (at_end := excess(end)) <= 0 or (at_start := excess(low)) > 0:
        return end
    seen = [(low, at_start), (high, at_end)] if at_start < 0 else [(high, at_end)]
    for _ in range(_ITERATIONS):
        guess = _secant(seen)
        is_secant = guess is not None and low <= guess < high
        share = guess if is_secant else (low + high) / 2
        if isinstance(share, fmpq) and share.height_bits() > 400:
            share = simplest_near(share, _FINE)
        value = excess(share)
        if is_secant and abs(value) <= tolerance:
            return share if value <= 0 else share * (1 - precision.step)
        low, high = (share, high) if value <= 0 else (low, share)
        seen += [(share, value)] if value != 0 else []
    return low


def _secant(seen: Sequence[tuple[Number, Number]]) -> Number | None:
    if len(seen) < 2:
        return None
    (x, at_x), (y, at_y) = seen[-2:]
    if is_infinite(at_x) or is_infinite(at_y) or at_x == at_y:
        return None
    return y - at_y * (y - x) / (at_y - at_x)
