"""An f-divergence is at most that of f's chords, between knots that span the likelihood ratios.

Let h(x) be the term of a letter with masses (x, 1), with slopes s and s' between the knots 1, a
and M. A letter with q <= p <= M q has a term of at most h(1) q + s (p - q) + (s' - s)(p - a q)_+,
and likewise one with p < q. The sum is h(1) + (the two slopes s - h(1)) TV, plus (s' - s) E_a in
each direction. Convexity makes those weights nonnegative, so bounds on TV and E_a may stand for
them. With no middle knot this is Binette's inequality.

Under LDP, E_a(KP || KQ) <= delta TV(P, Q) <= delta, and a floor lam on the second output
distribution gives M = a + E_a / lam. Another class may give M from a floor on the inputs.
"""

from collections.abc import Callable
from itertools import pairwise

from flint import fmpq

from verify.arithmetic import Number, is_infinite, minimum, total
from verify.errors import Undecidable
from verify.language.syntax import K, Node, P, Q, apply
from verify.privacy.guarantee import BetweenAllRows, BoundsOutputRatio
from verify.reductions import event, input_pairs
from verify.reductions.facts import Facts, is_on_mechanism
from verify.reductions.hockey_stick import HOCKEY_STICK
from verify.reductions.reduction import Maximise, Value
from verify.reductions.terms import OUTPUTS, from_sum, letter_term

LEMMAS = event.LEMMAS | {
    "interpolation": "A convex f lies below its chords, so where the likelihood ratios are bounded "
    "an f-divergence is at most a nonnegative combination of hockey-stick divergences. Each of "
    "those contracts by its coefficient, and a floor on the masses bounds the ratios."
}
_ONE = fmpq(1)


def bound(
    target: Node, facts: Facts, value: Value, maximise: Maximise, with_distance: bool
) -> Number:
    """`with_distance` bounds E_a by delta TV(P, Q), and not by delta."""
    pair = OUTPUTS if is_on_mechanism(target) else (P, Q)
    term = letter_term(target, value, pair)
    tv = input_pairs.largest_tv(input_pairs.cuts(facts.limits, value))
    excess: Number = fmpq(0)
    if pair != OUTPUTS:
        knots = [[_ONE, _ratio_of_inputs(first, facts, value)] for first in pair]
    elif facts.of(BetweenAllRows):
        excess = value(facts.of(BetweenAllRows)[0].delta) * (tv if with_distance else 1)
        knots = _knots_under_ldp(facts, value, excess)
    else:
        knots = [[_ONE, _ratio_of_outputs(facts, value)]] * 2
    if pair == OUTPUTS:
        tv *= HOCKEY_STICK.bound(apply("eta_TV", K), facts, value, maximise)
    equal = term(_ONE, _ONE)
    if any(side[-1] <= 1 for side in knots):  # the two distributions are the same
        return from_sum(target, value, equal)
    up = _slopes(lambda x: term(x, _ONE), knots[0])
    down = _slopes(lambda x: term(_ONE, x), knots[1])
    bends = total(slopes[-1] - slopes[0] for slopes in (up, down))
    return from_sum(target, value, equal + (up[0] + down[0] - equal) * tv + bends * excess)


def _knots_under_ldp(facts: Facts, value: Value, excess: Number) -> list[list[Number]]:
    """For KP over KQ, and for KQ over KP."""
    a, floors = value(facts.of(BetweenAllRows)[0].a), input_pairs.floors(facts, value, OUTPUTS)
    if excess <= 0:
        return [[_ONE, a]] * 2
    if not all(floor > 0 for floor in floors):
        raise Undecidable("the likelihood ratios of the outputs have no bound")
    start = [_ONE, a] if a > 1 else [_ONE]
    return [[*start, a + excess / floor] for floor in reversed(floors)]


def _ratio_of_outputs(facts: Facts, value: Value) -> Number:
    guarantee, floor = facts.of(BoundsOutputRatio)[0].at(value), input_pairs.floors(facts, value)
    ratio = guarantee.output_ratio(minimum(*floor), event.input_count(facts, value))
    if is_infinite(ratio):
        raise Undecidable("the floor on the inputs is too low for the class")
    return ratio


def _ratio_of_inputs(first: Node, facts: Facts, value: Value) -> Number:
    given = input_pairs.cuts(facts.limits, value)
    if not (ratios := [gamma for gamma, t, which in given if which == first and t == 0]):
        raise Undecidable("the likelihood ratios of the inputs have no bound")
    return minimum(*ratios)


def _slopes(term: Callable[[Number], Number], knots: list[Number]) -> list[Number]:
    return [(term(y) - term(x)) / (y - x) for x, y in pairwise(knots)]
