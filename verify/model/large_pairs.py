"""E_gamma and the smooth max divergence of a product of pairs that is too large to write out.

The best event holds the letters with p > gamma q. Split the factors into two halves, and sort the
second half's letters by q/p. Each letter of the first half then meets an initial run of them, so
the work is the square root of the product's size.

Where exact numbers would be long, each p and each q/p is known only to within a factor s. The sum
of p (1 - gamma q/p)_+ is then at most s times the computed one at gamma/s, and at least 1/s times
that at gamma s.
"""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from math import lcm
from typing import NamedTuple

from flint import arb, fmpq

from verify.arithmetic import INF, Interval, Number, above, below, log
from verify.arithmetic.balls import ball
from verify.arithmetic.precision import working_precision
from verify.deadline import checkpoint
from verify.errors import TooLarge
from verify.model.factors import (
    MAX_LETTERS,
    Powers,
    Separated,
    count_bits,
    count_letters,
    count_types,
    multiplied,
)
from verify.model.quotients import largest_quotient

_NO_FACTOR: Powers = [([(fmpq(1), fmpq(1))], 1)]
_PRECISION, _ACCURACY = 192, 160  # bits: of the balls, and those that must be right
_SLACK = 1 + fmpq(1, 2 ** (_ACCURACY - 4))  # for a product of two such numbers
_EXACT_BITS = 1_000  # of one mass
_MAX_BITS = 1 << 28  # of the numbers of one half, over one denominator


class _Scaled(NamedTuple):
    numerators: Sequence[int]
    denominator: int


class _Half(NamedTuple):
    masses: _Scaled  # p
    ratios: _Scaled  # q/p

    def letters(self) -> list[tuple[int, int, int]]:
        """The numerators of q/p, p and q, by rising q/p."""
        pairs = zip(self.ratios.numerators, self.masses.numerators, strict=True)
        return sorted((ratio, p, p * ratio) for ratio, p in pairs)


class _Product:
    def __init__(self, first: _Half, second: _Half, slack: fmpq) -> None:
        self.first, self.slack = first.letters(), slack
        self.ratios, ps, qs = zip(*second.letters(), strict=True)
        self.sums = list(zip(accumulate(ps, initial=0), accumulate(qs, initial=0), strict=True))
        self.mass_scale = first.masses.denominator * second.masses.denominator
        self.ratio_scale = first.ratios.denominator * second.ratios.denominator

    def masses(self, gamma: fmpq) -> tuple[fmpq, fmpq]:
        """P and Q of the letters with p > gamma q."""
        checkpoint()
        limit = int((self.ratio_scale / gamma).ceil()) if gamma else None
        inside_p, inside_q, run = 0, 0, len(self.ratios)
        for ratio, p, q in self.first:
            if limit is not None:  # as the ratios rise, the runs get shorter
                run = bisect_left(self.ratios, -(-limit // ratio), hi=run)
            if not run:
                break
            inside_p, inside_q = inside_p + p * self.sums[run][0], inside_q + q * self.sums[run][1]
        return fmpq(inside_p, self.mass_scale), fmpq(inside_q, self.mass_scale * self.ratio_scale)

    def excess(self, gamma: fmpq) -> fmpq:
        p, q = self.masses(gamma)
        return p - gamma * q

    def least_slope(self, delta: fmpq, slope: fmpq) -> fmpq:
        """From this one on, with an excess of at most delta >= 0: the largest (P - delta)/Q."""

        def best(gamma: fmpq) -> tuple[fmpq, fmpq]:
            p, q = self.masses(gamma)
            return p - delta, q

        return largest_quotient(best, slope)[0]


def _split(powers: Powers) -> list[Powers]:
    """The smaller half comes first."""
    halves = [list(_NO_FACTOR), list(_NO_FACTOR)]
    for factor in sorted(powers, key=lambda factor: -count_types(*factor)):
        min(halves, key=count_letters).append(factor)
    halves.sort(key=count_letters)
    if count_letters(halves[1]) > MAX_LETTERS:
        raise TooLarge(f"each half of a product may have {MAX_LETTERS:,} letters")
    return [half[1:] or _NO_FACTOR for half in halves]


def _exactly(numbers: Sequence[fmpq]) -> _Scaled:
    denominator = lcm(*(int(x.q) for x in numbers))
    return _Scaled([int(x * denominator) for x in numbers], denominator)


def _midpoints(numbers: Sequence[arb]) -> _Scaled:
    if not all(x.rel_accuracy_bits() >= _ACCURACY and not x.is_zero() for x in numbers):
        raise TooLarge("a mass of a product is too small to enclose")
    parts = [(int(m), int(e)) for m, e in map(arb.man_exp, map(arb.mid, numbers))]
    least, most = (extreme(0, *(exponent for _, exponent in parts)) for extreme in (min, max))
    if len(parts) * (most - least) > _MAX_BITS:
        raise TooLarge("the masses of a product are too far apart")
    return _Scaled([mantissa << (exponent - least) for mantissa, exponent in parts], 1 << -least)


def _half(powers: Powers, is_exact: bool) -> _Half:
    if not is_exact:
        powers = [([tuple(map(ball, letter)) for letter in letters], n) for letters, n in powers]
    letters, scaled = multiplied(powers), _exactly if is_exact else _midpoints
    return _Half(scaled([p for p, _ in letters]), scaled([q / p for p, q in letters]))


def _product(powers: Powers) -> _Product:
    is_rational = all(type(x) is fmpq for letters, _ in powers for y in letters for x in y)
    is_exact = is_rational and count_bits(powers) <= _EXACT_BITS
    with working_precision(_PRECISION):
        first, second = (_half(half, is_exact) for half in _split(powers))
    return _Product(first, second, fmpq(1) if is_exact else _SLACK)


def _between(low: Number, high: Number) -> Number:
    return low if low == high else Interval(low, high)


def hockey_stick(gamma: Number, pair: Separated) -> Number:
    slack = (product := _product(pair.shared)).slack
    low, high = product.excess(above(gamma) * slack), product.excess(below(gamma) / slack)
    return _between(low / slack, high * slack) + pair.alone[0]


def max_divergence(pair: Separated, delta: Number) -> Number:
    if (spare := delta - pair.alone[0]) < 0:
        return INF
    slack = (product := _product(pair.shared)).slack
    low = product.least_slope(above(spare) * slack, fmpq(0))
    high = product.least_slope(max(below(spare), fmpq(0)) / slack, low)
    return log(_between(low / slack, high * slack))
