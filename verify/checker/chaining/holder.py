"""Holder's inequality, as a step about Renyi divergences among any number of distributions.

exp((a - 1) Renyi(a, X, Y)) is the sum over the letters of the monomial x^a y^(1 - a), and 1 is the
sum of the monomial x. If one monomial is a weighted geometric mean of others, then its sum is at
most the same mean of their sums. The weights add up to 1 by themselves, as each has degree 1.

Masses of 0 do no harm. Suppose that the right side is finite, and let Z be the distributions that
vanish at a letter. Every monomial with a positive weight then has a degree of at least 0 in Z, and
one that vanishes there has a positive degree. So the left one is finite, and vanishes if they do.
At order 1 the monomial is x and the logarithm of its sum is 0, as the formula has it.
"""

from collections.abc import Mapping
from functools import partial, reduce

from verify.language.syntax import ONE, ZERO, Node, apply

LEMMAS = {
    "holder": "A Renyi divergence is a sum of monomials in the masses, and by Holder's inequality "
    "the sum of a geometric mean of monomials is at most that mean of their sums."
}


def exponents(term: Node) -> list[tuple[Node, Node]]:
    """The distributions in a divergence's or a distribution's monomial, with their powers."""
    if term.kind:
        return [(term, ONE)]
    order, first, second = term.args
    return [(first, order), (second, apply("-", ONE, order))]


def _sum(terms: list[Node]) -> Node:
    return reduce(partial(apply, "+"), terms) if terms else ZERO


def _log_sum(term: Node) -> Node:
    return apply("*", apply("-", term.args[0], ONE), term)


def inequality(target: Node, weights: Mapping[Node, Node]) -> tuple[Node, list[Node]]:
    """The conclusion and its premises. Each key is a Renyi divergence or a distribution."""
    powers = [
        (x, apply("*", w, power)) for term, w in weights.items() for x, power in exponents(term)
    ]
    premises = [apply("<=", ZERO, weight) for weight in weights.values()]
    for distribution in dict.fromkeys(x for x, _ in (*exponents(target), *powers)):
        sides = (
            _sum([p for x, p in side if x == distribution]) for side in (exponents(target), powers)
        )
        premises.append(apply("==", *sides))
    mean = _sum([apply("*", w, _log_sum(term)) for term, w in weights.items() if not term.kind])
    return apply("<=", _log_sum(target), mean), premises
