"""Guess the multipliers of the limits, from the claim or from tangency.

At a tight bound a multiplier is the bound's derivative in the limit's level. Where the level is no
variable, the bound may be linear in it. Without the claim, the worst pair may have one letter at an
end of the support, and another at which the two sides of the inequality are tangent.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations

from verify.language.building import minus, over, times, total
from verify.language.syntax import ONE, ZERO, Node, name, number
from verify.solvers.calculus.options import FAILURES
from verify.solvers.pair_proofs.aims import Aim
from verify.solvers.pair_proofs.algebra import on_a_piece, plainer, solutions

Weights = dict[str, Node]


def limit_weights(aim: Aim) -> Iterator[Weights]:
    yield from [] if aim.orders else [{}]
    groups = (group for size in (1, 2) for group in combinations(aim.sums, size))
    for group in groups if aim.letter.variables else ():
        tried: list[Weights] = []
        for source in (_by_derivatives, _by_proportion, _by_tangency):
            with suppress(*FAILURES):
                for found in source(aim, group):
                    weights = {key: plainer(aim.domain, y) for key, y in found.items()}
                    yield from [weights] * (weights not in tried)
                    tried.append(weights)


def _by_derivatives(aim: Aim, group: Sequence[str]) -> Iterator[Weights]:
    """Limits with the same bound share a derivative equally."""
    bounds, found = [aim.sums[key][1] for key in group], {}
    fixed = {x for term in (aim.objective, *(aim.sums[k][0] for k in group)) for x in term.names}
    for key, bound in zip(group, bounds, strict=True):
        free = [x for x in bound.names if x not in fixed and aim.wanted and x in aim.wanted.names]
        if not (free and aim.wanted):
            return
        rise, run = (aim.domain.derivative(formula, free[0]) for formula in (aim.wanted, bound))
        found[key] = over(rise, times(number(bounds.count(bound)), run))
    yield found


def _by_proportion(aim: Aim, group: Sequence[str]) -> Iterator[Weights]:
    """In proportion to the level, or to its excess over that of equal distributions."""
    terms, bounds = (total(aim.sums[key][k] for key in group) for k in (0, 1))
    if aim.wanted:
        yield dict.fromkeys(group, over(aim.wanted, bounds))
        rise = minus(aim.wanted, aim.when_equal(aim.objective))
        yield dict.fromkeys(group, over(rise, minus(bounds, aim.when_equal(terms))))


def _by_tangency(aim: Aim, group: Sequence[str]) -> Iterator[Weights]:
    """The other letter is where the limit is met, or where the line can pass through 0."""
    if len(group) > 1 or len(aim.letter.variables) > 1:
        return
    (key,), (variable,) = group, aim.letter.variables
    x, (term, bound), objective = name(variable), aim.sums[key], on_a_piece(aim.objective, ONE)
    slopes = [aim.inside.derivative(formula, variable) for formula in (objective, term)]
    crossed = times(slopes[0], term), times(slopes[1], objective)
    for root in solutions(aim.inside, *crossed, variable):
        yield {key: over(*slopes).substitute({variable: root})}
    for (p, q), first, terms in aim.ends():
        if first and (second := terms[key]):
            apart = minus(times(x, q), p)  # the letters weigh (q - p)/apart and (x - 1)/apart
            summed = total([times(minus(q, p), term), times(minus(x, ONE), second)])
            gaps = [
                minus(total([times(q, f), times(minus(ZERO, apart), slope)]), end)
                for f, slope, end in zip((objective, term), slopes, (first, second), strict=True)
            ]
            for root in solutions(aim.inside, summed, times(bound, apart), variable):
                yield from [{key: over(*gaps).substitute({variable: root})}] * (root != ONE)
