"""Price every ray of eps-LDP against the mutual information.

The ray high on a set of mass z has the term (1 - z) b log b - y log y, with y = b + (1 - b) z.
That is concave in z, so pricing is a knapsack. The heaviest inputs are split between two halves,
each of which lists the cheapest set of every mass. The others are divisible, as in the fractional
knapsack: any part of their mass may be taken, at their lowest price, which keeps the gain concave
and can only raise it.

Concavity makes the best partner in the second half lighter as the set from the first gets heavier.
So the middle set's best partner divides the search. With each term known to within r, a division
loses at most 2r, and that is added back.

With divisible inputs there is a second bound, which is better where many inputs outweigh a good
set. A set's price for each unit of mass is at least that of some member, and its mass is at least
that member's.
"""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

from flint import arb, fmpq

from verify.arithmetic import INF, Number
from verify.arithmetic.precision import working_precision

_BITS = 320
EXACT_UP_TO = 22  # inputs
SMALL_SCALE = 4096  # a common denominator up to which every mass of a set is listed
_MOST_MASSES = 256  # in a half, beyond both


class SplitInputs(NamedTuple):
    first: list[int]
    second: list[int]
    divisible: list[int]


def whole_masses(prior: Sequence[fmpq]) -> tuple[list[int], int]:
    scale = math.lcm(*(int(mass.q) for mass in prior))
    return [int(mass * scale) for mass in prior], scale


def split(prior: Sequence[fmpq]) -> SplitInputs:
    """Inputs of no mass, and then the heaviest, for as long as a half has room for their sums."""
    (masses, scale), count = whole_masses(prior), sum(map(bool, prior))
    room = scale + 1 if scale <= SMALL_SCALE else _MOST_MASSES
    room = 2 ** ((count + 1) // 2) if count <= EXACT_UP_TO else room
    waiting = sorted(range(len(prior)), key=lambda x: (not masses[x], masses[x]))
    halves: tuple[list[int], list[int]] = ([], [])
    for half in halves:
        sums = {0}
        while waiting and len(sums := sums | {s + masses[waiting[-1]] for s in sums}) <= room:
            half.append(waiting.pop())
    return SplitInputs(*halves, waiting[::-1])


def largest_excess(prior: Sequence[fmpq], b: fmpq, prices: Sequence[fmpq]) -> Number:
    """A number that no ray's term exceeds its price by. Needs b < 1."""
    parts = split(prior)
    with working_precision(_BITS):
        entropy = b * arb(b).log()
        costs = [(1 - b) * price + p * entropy for p, price in zip(prior, prices, strict=True)]
        gain = _by_halves(prior, b, costs, parts)
        gain = gain.min(_by_members(prior, b, costs)) if parts.divisible else gain
        excess = gain + entropy - b * sum(prices)
        return excess.upper().fmpq() if excess.is_finite() else INF


def _by_halves(prior: Sequence[fmpq], b: fmpq, costs: list[arb], parts: SplitInputs) -> arb:
    """At least the largest -y log y - cost of a set."""
    (masses, scale), rise = whole_masses(prior), arb(1 - b)
    rate = reduce(arb.min, [costs[x] / prior[x] / rise for x in parts.divisible] or [arb(0)])
    halves = [
        [(base + rise * mass / scale, cost) for mass, cost in _cheapest(half, masses, costs)]
        for base, half in ((arb(b), parts.first), (0, parts.second))
    ]
    return _best_pair(_with_divisible(rate, rise * sum(prior[x] for x in parts.divisible)), *halves)


def _by_members(prior: Sequence[fmpq], b: fmpq, costs: list[arb]) -> arb:
    """The same, from each input with all the other mass divisible at its own rate."""
    rise, best, free = arb(1 - b), -b * arb(b).log(), arb(0)
    for p, cost in zip(prior, costs, strict=True):
        if p:
            best = best.max(_with_divisible(cost / p / rise, rise * (1 - p))(b + rise * p) - cost)
        else:
            free -= cost.min(arb(0))
    return best + free


def _with_divisible(rate: arb, amount: arb) -> Callable[[arb], arb]:
    """The largest -(y + w) log(y + w) - rate w for 0 <= w <= amount."""
    if amount.is_zero():
        return lambda y: -y * y.log()
    peak, zero = (-rate - 1).exp(), arb(0)

    def term(y: arb) -> arb:
        w = (peak - y).max(zero).min(amount)
        return -(y + w) * (y + w).log() - rate * w

    return term


def _cheapest(half: list[int], masses: list[int], costs: list[arb]) -> list[tuple[int, arb]]:
    """Each mass of a set, in rising order, with the least cost of such a set."""
    table = {0: arb(0)}
    for x in half:
        for mass, cost in [(mass + masses[x], cost + costs[x]) for mass, cost in table.items()]:
            table[mass] = cost.min(table[mass]) if mass in table else cost
    return sorted(table.items())


def _best_pair(
    term: Callable[[arb], arb], first: list[tuple[arb, arb]], second: list[tuple[arb, arb]]
) -> arb:
    best, radius = arb("-inf"), arb(0)
    pending = [(0, len(first), 0, len(second))]
    while pending:
        start, end, lightest, stop = pending.pop()
        y, cost = first[middle := (start + end) // 2]
        values = [term(y + more) - cost - price for more, price in second[lightest:stop]]
        middles = [value.mid() for value in values]
        radius += sum(value.rad() for value in values)
        partner = lightest + middles.index(top := max(middles))
        best = max(best, top)
        parts = ((start, middle, partner, stop), (middle + 1, end, lightest, partner + 1))
        pending += [part for part in parts if part[0] < part[1]]
    return best + radius * (1 + 2 * len(first).bit_length())
