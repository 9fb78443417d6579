"""E_gamma and the smooth max divergence of a product of pairs that is too large to write out.

The best event holds the letters with p > gamma q. Split the factors into two halves, and sort the
second half's letters by their likelihood ratio. Each letter of the first half then meets an initial
run of them, so the work is the square root of the product's size.

Both divergences rise with each p and fall with each q. So where exact masses would be long, masses
that are rounded one way and then the other enclose them.
"""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

from flint import arb, fmpq

from verify.arithmetic import INF, Interval, Number, Real, above, below, log
from verify.arithmetic.precision import working_precision
from verify.deadline import checkpoint
from verify.errors import TooLarge
from verify.model.divergences import Vector
from verify.model.factors import (
    MAX_LETTERS,
    Powers,
    Separated,
    count_bits,
    count_letters,
    count_types,
    multiplied,
)

_NO_FACTOR: Powers = [([(fmpq(1), fmpq(1))], 1)]
_PRECISION = 192
_EXACT_BITS = 1_000  # of one mass
_MAX_BITS = 1 << 29  # of the rounded masses of one half


class _Halves:
    """With rational masses, which need not sum to 1."""

    def __init__(self, first: Sequence[Vector], second: Sequence[Vector]) -> None:
        self.first, second = ([(q / p, p, q) for p, q in half if p] for half in (first, second))
        second.sort(key=lambda letter: letter[0])
        self.keys = [letter[0] for letter in second]
        self.sums = [[fmpq(0), *accumulate(letter[k] for letter in second)] for k in (1, 2)]

    def masses(self, gamma: fmpq) -> tuple[fmpq, fmpq]:
        """P and Q of the letters with p > gamma q."""
        checkpoint()
        inside_p = inside_q = fmpq(0)
        for key, p, q in self.first:
            run = bisect_left(self.keys, 1 / (gamma * key)) if gamma and key else len(self.keys)
            inside_p += p * self.sums[0][run]
            inside_q += q * self.sums[1][run]
        return inside_p, inside_q

    def excess(self, gamma: fmpq) -> fmpq:
        p, q = self.masses(gamma)
        return p - gamma * q

    def least_slope(self, delta: fmpq) -> Number:
        """With an excess of at most delta. Newton's method ends, on a convex broken line."""
        slope = fmpq(0)
        while True:
            p, q = self.masses(slope)
            if p - slope * q <= delta:
                return slope
            if q == 0:
                return INF
            slope = (p - delta) / q


def _split(powers: Powers) -> list[Powers]:
    """The smaller half comes first."""
    halves = [list(_NO_FACTOR), list(_NO_FACTOR)]
    for factor in sorted(powers, key=lambda factor: -count_types(*factor)):
        min(halves, key=count_letters).append(factor)
    halves.sort(key=count_letters)
    if count_letters(halves[1]) > MAX_LETTERS:
        raise TooLarge(f"each half of a product may have {MAX_LETTERS:,} letters")
    return [half[1:] or _NO_FACTOR for half in halves]


def _in_balls(powers: Powers) -> list[Sequence[arb]]:
    def ball(mass: Number) -> arb:
        return mass.enclosure(_PRECISION) if isinstance(mass, Real) else arb(mass)

    found = multiplied([([tuple(map(ball, x)) for x in letters], n) for letters, n in powers])
    least = min((mass.mid() for letter in found for mass in letter), default=arb(1))
    if not all(x > 0 for y in found for x in y) or not -len(found) * least.log() < _MAX_BITS:
        raise TooLarge("the masses of a product are too small")
    return found


def _from_both_sides(powers: Powers) -> tuple[_Halves, _Halves]:
    halves = _split(powers)
    is_rational = all(type(x) is fmpq for letters, _ in powers for y in letters for x in y)
    if is_rational and count_bits(powers) <= _EXACT_BITS:
        return (exact := _Halves(*map(multiplied, halves))), exact
    with working_precision(_PRECISION):
        balls = list(map(_in_balls, halves))
        low = ([(p.lower().fmpq(), q.upper().fmpq()) for p, q in half] for half in balls)
        high = ([(p.upper().fmpq(), q.lower().fmpq()) for p, q in half] for half in balls)
        return _Halves(*low), _Halves(*high)


def _between(low: Number, high: Number) -> Number:
    return low if low == high else Interval(low, high)


def hockey_stick(gamma: Number, pair: Separated) -> Number:
    low, high = _from_both_sides(pair.shared)
    return _between(low.excess(above(gamma)), high.excess(below(gamma))) + pair.alone[0]


def max_divergence(pair: Separated, delta: Number) -> Number:
    if (spare := delta - pair.alone[0]) < 0:
        return INF
    low, high = _from_both_sides(pair.shared)
    least, most = low.least_slope(above(spare)), high.least_slope(max(below(spare), fmpq(0)))
    return log(_between(least, most))
