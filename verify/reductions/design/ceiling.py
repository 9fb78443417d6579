"""Bounds on the mutual information that need no multipliers.

Under a cone, let y = P . s be a ray's mass and l its least entry. As s log s lies below its chord
on [l, 1], the ray is worth at most y (-log y - D (1 - y)/y), where D = -l log(l)/(1 - l). The
bracket peaks at y = D, and the rays' masses add up to 1. Also no output multiplies the mass of
an input x by more than 1/y or 1/P(x), and the information is the mean logarithm of that factor.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from flint import fmpq

from verify.arithmetic import INF, Number, log, maximum, minimum, total
from verify.reductions.design.cones import Cone, Pml


def information_ceiling(prior: Sequence[fmpq], cone: Cone) -> Number:
    least = cone.heaviest([-mass for mass in prior]).dot(prior)
    by_input = total(-mass * log(max(mass, least)) for mass in prior if mass)
    by_ray = maximum(0, *(_per_mass(*ends) for ends in _lows_and_masses(prior, cone, least)))
    return minimum(by_input, by_ray)


def _lows_and_masses(prior: Sequence[fmpq], cone: Cone, least: fmpq) -> Iterator[tuple[fmpq, fmpq]]:
    """For each kind of ray that is not constant, its least entry and its least mass."""
    if not isinstance(cone, Pml):
        yield fmpq(0), least
        return
    for size, mass in enumerate(accumulate(sorted(prior)[:-1]), start=1):
        low = cone.lowest(range(size))
        yield low, low + (1 - low) * mass if low else least


def _per_mass(low: fmpq, least: fmpq) -> Number:
    if low == 0:
        return -log(least) if least else INF
    drop = -low * log(low) / (1 - low)
    mass = maximum(drop, least)
    return -log(mass) - drop * (1 - mass) / mass
