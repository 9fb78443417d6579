"""The largest f-divergence when the likelihood ratios of a pair span at most a factor a.

They lie between some t and a t. A convex term lies below its chord there, so the worst pair has
two letters, with those ratios. Such pairs form a conic: the first letter has the odds u : v under
Q, and a u : v under P. An arc of a conic lies in the triangle of its ends and the point where their
tangents meet, and on that triangle a convex function is largest at a corner. The arc with the
highest corner is halved until that corner is an end, to within rounding.
"""

from contextlib import suppress
from functools import partial
from heapq import heappop, heappush
from itertools import pairwise
from typing import TypeAlias

from flint import arb, fmpq

from verify.arithmetic import INF, Number, exp
from verify.arithmetic.precision import working_precision
from verify.deadline import checkpoint
from verify.errors import Undecidable, Undefined
from verify.language.syntax import Node
from verify.reductions.pair_problem.posing import at_a_point, objective_of
from verify.reductions.pair_problem.program import Ratio
from verify.reductions.pair_problem.reading import Affine, Pair
from verify.reductions.pair_problem.terms import BITS, Power, Weighted, ball
from verify.reductions.reduction import Value

LEMMAS = {
    "ratio-range": "If the likelihood ratios of a pair span at most a factor a, then by convexity "
    "an f-divergence is largest on two letters whose ratios are that far apart. Ball arithmetic "
    "bounds it along that one curve of pairs."
}
_MOST_CUTS = 400
_LARGEST = arb(2) ** 100_000  # that is written as a fraction
_CLOSE = fmpq(1, 10**44)  # relative to the excess over two equal distributions
_Odds: TypeAlias = tuple[fmpq, fmpq]
_ZERO, _ONE = fmpq(0), fmpq(1)


def _corner(terms: Weighted, a: arb, first: _Odds, second: _Odds) -> fmpq:
    """At least the sum where the tangents at two odds meet. Its masses are polar forms."""
    (u, v), (x, y) = first, second
    of_p = a * (2 * u * x + u * y + v * x), arb(2 * v * y + u * y + v * x)
    of_q = 2 * a * u * x + u * y + v * x, 2 * v * y + a * (u * y + v * x)
    letters = [(p, q) for p, q in zip(of_p, of_q, strict=True) if not p.is_zero()]
    values = (ball(w) * term.jet(p, q)[0] for w, term in terms for p, q in letters)
    found = sum(values, arb(0)) / sum(of_p)
    if not abs(found) < _LARGEST:
        raise Undecidable("a range that is too wide")
    return found.upper().fmpq()


def _middle(first: _Odds, second: _Odds) -> _Odds:
    if first[0] == 0 or second[1] == 0:
        return (second[0] / 16, _ONE) if first[0] == 0 else (first[0] * 16, _ONE)
    return arb(first[0] * second[0]).sqrt().mid().fmpq(), _ONE


def largest(terms: Weighted, a: arb) -> fmpq:
    corner = partial(_corner, terms, a)
    start = [(_ZERO, _ONE), ((1 / (2 * a)).mid().fmpq(), _ONE), (_ONE, _ONE), (_ONE, _ZERO)]
    arcs = sorted((-corner(*ends), *ends) for ends in pairwise(start))
    seen, equal = max(corner(end, end) for end in start), corner(start[0], start[0])
    for _ in range(_MOST_CUTS):
        checkpoint()
        if -arcs[0][0] - seen <= _CLOSE * (seen - equal):
            break
        _, first, second = heappop(arcs)
        middle = _middle(first, second)
        if not (first[0] < middle[0] and middle[0] * second[1] < second[0]):
            raise Undecidable("an arc that is too short to halve")
        seen = max(seen, corner(middle, middle))
        for ends in ((first, middle), (middle, second)):
            heappush(arcs, (-corner(*ends), *ends))
    return max(seen, -arcs[0][0])


def bound(form: Affine, pair: Pair, length: Node, value: Value) -> Number:
    """`length` is log a."""
    with suppress(Undecidable, Undefined, ZeroDivisionError):
        terms, finish = objective_of(form, pair, exact := at_a_point(value))
        if isinstance(terms, Ratio) or not exact(length) > 0:
            return INF
        if all(isinstance(term, Power) and weight > 0 for weight, term in terms):
            with working_precision(BITS):
                found = largest(terms, ball(exp(exact(length))))
            return finish(found)
    return INF
