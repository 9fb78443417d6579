"""Settle a claim that has slack by boxes, and cut off the ends of a range at which it has none."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from flint import fmpq

from verify.arithmetic import above, below
from verify.arithmetic.simplest import simplest_between
from verify.checker.boxes.cover import Box, subdivide
from verify.checker.calculus.slack import margins_of
from verify.checker.calculus.steps import Claim
from verify.checker.exact_text import encode
from verify.checker.proofs import Unproved
from verify.errors import Undecidable
from verify.language.building import minus
from verify.language.evaluate import constant
from verify.language.syntax import Node, name, number
from verify.solvers.calculus.floats import Points
from verify.solvers.calculus.plans import Idea, Plan, halving
from verify.solvers.calculus.ranges import ends
from verify.solvers.calculus.samples import samples
from verify.solvers.subdivision import Subdivision
from verify.solvers.varying_multipliers import dyadic

_BITS = 40
_BUDGETS = ((0.9, 60), (3.5, 1500))  # a cost, and the cuts that it pays for


def boxes(claim: Claim) -> Iterator[Idea]:
    if (outer := _outer(claim)) and _has_slack(claim, outer):
        for cost, cuts in _BUDGETS:
            yield Idea(cost, _by_boxes(claim, outer, cuts))


def _outer(claim: Claim) -> Box | None:
    """A range for each variable of the margin, from its bounds and from theirs."""
    found: dict[str, dict[int, fmpq]] = {x: {} for x in claim.domain.names}
    for x in [*found] * 2:
        for side, rounded in ((1, below), (-1, above)):
            for place in (end.place for end in ends(claim.domain, name(x), side) if end.place):
                if not place.names:
                    found[x][side] = rounded(constant(place), _BITS)
                elif place.op == "name" and side in found[place.text]:
                    found[x].setdefault(side, found[place.text][side])
    if all(len(found.get(x, ())) == 2 for x in claim.margin.names):
        return {x: (found[x][1], found[x][-1]) for x in claim.margin.names}
    return None


def _has_slack(claim: Claim, outer: Box) -> bool:
    """Whether the margin is positive on each face of the range, as far as the samples show."""
    points = samples(claim.domain)
    for x, end in ((y, end) for y in outer for end in outer[y]):
        face = Points({**points.columns, x: np.full(points.count, float(end))}, points.count)
        inside = np.all([face(c.formula).sign >= 0 for c in claim.domain.conditions], axis=0)
        if (face(claim.margin).sign[inside] <= 0).any():
            return False
    return True


def _by_boxes(claim: Claim, outer: Box, cuts: int) -> Iterator[Plan]:
    with suppress(Unproved):
        steps = subdivide(outer, margins_of(claim), claim.strict, Subdivision(cuts).cut)
        yield {"by": "boxes", "range": {x: encode(list(outer[x])) for x in outer}, "steps": steps}


def near_the_ends(claim: Claim) -> Iterator[Idea]:
    """In one variable: cut off the stretch at an end over which the margin is monotone."""
    if len(claim.margin.names) != 1 or ((outer := _outer(claim)) and _has_slack(claim, outer)):
        return
    x, points = name(claim.margin.names[0]), samples(claim.domain)
    order = np.argsort(points(x).value)
    signs = points(claim.domain.derivative(claim.margin, x.text)).sign[order]
    places, signs = points(x).value[order][signs != 0], signs[signs != 0]
    turns = np.flatnonzero(signs[1:] != signs[:-1])
    for side in (1, -1) if len(turns) else ():
        stretch = places[: turns[0] + 1] if side > 0 else places[turns[-1] + 1 :][::-1]
        if len(stretch) > 4 and _needs_care(claim, x, side):
            with suppress(Undecidable):
                near = sorted(dyadic(stretch[len(stretch) * k // 8]) for k in (4, 7))
                offset = minus(x, number(simplest_between(*near)))
                yield Idea(0.9, halving(claim.domain, offset))
                return


def _needs_care(claim: Claim, x: Node, side: int) -> bool:
    """Whether the margin is 0 or has no value at this end, so that boxes cannot reach it."""
    place = ends(claim.domain, x, side)[0].place
    return not place or not samples(claim.domain).signs(claim.margin.substitute({x.text: place}))
