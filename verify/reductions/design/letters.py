"""Fewer inputs for an f-divergence under (eps, delta)-LDP, a class that mixing rows keeps."""

from bisect import bisect_left
from dataclasses import replace
from itertools import accumulate

from flint import fmpq

from verify.privacy.cones.cone import LdpCone
from verify.privacy.cones.pairwise import PairwiseDp
from verify.reductions.design.objectives import Divergence
from verify.reductions.design.privacy import Privacy


def _positions(divergence: Divergence) -> list[fmpq | None]:
    return [p / (p + q) if p + q else None for p, q in zip(divergence.p, divergence.q, strict=True)]


def merged(divergence: Divergence) -> tuple[Divergence, list[int]]:
    """One letter for each likelihood ratio, in rising order, and the letter of each input.

    Replacing the rows of equal ratio by their weighted mean changes neither output distribution.
    An input of no mass copies the first letter.
    """
    positions = _positions(divergence)
    order = sorted((t, x) for x, t in enumerate(positions) if t is not None)
    letters, p, q, last = [0] * len(positions), list[fmpq](), list[fmpq](), None
    for t, x in order:
        if t != last:
            p.append(fmpq(0))
            q.append(fmpq(0))
        p[-1] += divergence.p[x]
        q[-1] += divergence.q[x]
        letters[x], last = len(p) - 1, t
    return Divergence(divergence.term, p, q), letters


def spread(divergence: Divergence, size: int) -> Divergence:
    """A pair on `size` letters or fewer, of which the given merged pair is a post-processing.

    Each letter is split between the two kept ratios around its own, in the parts that keep both
    of its masses. A mechanism for the given pair, run after that post-processing, is as private.
    """
    positions = [t for t in _positions(divergence) if t is not None]
    masses = [p + q for p, q in zip(divergence.p, divergence.q, strict=True)]
    running = list(accumulate(masses))
    inner = {bisect_left(running, fmpq(2 * i - 1, size - 2)) for i in range(1, size - 1)}
    knots = [positions[x] for x in sorted({0, len(positions) - 1} | inner)]
    totals = [fmpq(0)] * len(knots)
    for t, mass in zip(positions, masses, strict=True):
        right = max(bisect_left(knots, t), 1)
        upper = mass * (t - knots[right - 1]) / (knots[right] - knots[right - 1])
        totals[right - 1] += mass - upper
        totals[right] += upper
    p = [t * weight for t, weight in zip(knots, totals, strict=True)]
    return Divergence(divergence.term, p, [s - x for s, x in zip(totals, p, strict=True)])


def resized(ldp: Privacy, inputs: int) -> Privacy:
    """The same (eps, delta)-LDP, on another number of inputs."""
    if isinstance(ldp, PairwiseDp):
        return replace(ldp, inputs=inputs)
    assert isinstance(ldp, LdpCone)
    return LdpCone(ldp.b, (0,) * inputs)
