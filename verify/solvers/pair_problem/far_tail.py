"""A pair for a hockey stick that is too small for the simplex method to tell from 0.

It has one rare letter, whose ratio is just past the kink. To first order each limit is linear in
that letter's mass, and the letter takes half of what the strictest one allows.
"""

import math
from collections.abc import Iterable
from contextlib import suppress

from flint import arb, fmpq

from verify.arithmetic import above
from verify.arithmetic.binary import exactly
from verify.errors import TooLarge
from verify.reductions.pair_problem.program import Family, Limit, Problem, Ratio
from verify.reductions.pair_problem.terms import Hinge, ball

EQUAL = dict.fromkeys(("p0", "q0", "p1", "q1"), fmpq(1, 2))
_PAST_THE_KINK = fmpq(1, 2**10)
_LEAST_MASS = arb(2) ** -20_000
_REACH, _STEPS = (-5.0, 30.0), 26  # of the search in log(order - 1)
_Letter = tuple[fmpq, fmpq]


def rare_letter(problem: Problem, families: Iterable[Family]) -> dict[str, fmpq]:
    """Under families of Renyi limits. Where there is no such letter, the two are equal."""
    if (letter := _past_the_kink(problem)) is None:
        return EQUAL
    rooms = [_room(limit, letter) for limit in problem.limits.values()]
    mass = min([arb(1), *rooms, *(_least_room(family, letter) for family in families)]) / 2
    if not mass > _LEAST_MASS:
        return EQUAL
    p, q = (above(x * mass.mid().fmpq(), 64) for x in letter)
    return {"p0": p, "q0": q, "p1": 1 - p, "q1": 1 - q}


def _past_the_kink(problem: Problem) -> _Letter | None:
    terms = [] if isinstance(problem.objective, Ratio) else problem.objective
    for a, b in ((t.a, t.b) for w, t in terms if isinstance(t, Hinge) and w > 0):
        up, down = (a, b) if a > 0 else (b, a)
        if 0 < up < -down:
            slope = above(-down / up)
            small = 1 / (slope + (slope - 1) * _PAST_THE_KINK)
            if small >= above(problem.support[bool(a > 0)]):
                return (fmpq(1), small) if a > 0 else (small, fmpq(1))
    return None


def _room(limit: Limit, letter: _Letter) -> arb:
    """The mass of the letter that the limit allows, beside a letter with p = q."""
    (p, q), spare, cost = map(ball, letter), ball(limit.bound), arb(0)
    for weight, term in limit.terms:
        value, in_p, in_q = term.jet(arb(1), arb(1))
        spare -= ball(weight) * value
        cost += ball(weight) * (term.jet(p, q)[0] - in_p * p - in_q * q)
    return (spare / cost.upper()).mid() if cost.upper() > 0 else arb.pos_inf()


def _least_room(family: Family, letter: _Letter) -> arb:
    """Over the orders, by a ternary search."""

    def at(t: float) -> arb:
        with suppress(TooLarge):
            return _room(family(1 + exactly(math.exp(t))), letter)
        return arb.pos_inf()

    low, high = _REACH
    for _ in range(_STEPS):
        left, right = (2 * low + high) / 3, (low + 2 * high) / 3
        low, high = (left, high) if at(right) < at(left) else (low, right)
    return at(low)
