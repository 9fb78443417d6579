"""Holder's inequality, as a step about divergences among any number of distributions.

exp((a - 1) Renyi(a, X, Y)) is the sum over the letters of the monomial x^a y^(1 - a), and 1 is the
sum of the monomial x. exp(Dmax(X, Y)) is the largest value of x/y. Let a monomial of the first kind
be a product of powers of others, with weights of at least 0. The weights of the sums add up to 1
by themselves, as each has degree 1. So its sum is at most that product of their sums and maxima.

KL(X, Y) is the mean under X of log(x/y). By Jensen's inequality the mean of log(m/x) is at most the
log of the sum of m. So take each summed monomial over x, and allow other KL divergences from X as
factors. A product then gives the same bound on KL.

Masses of 0 do no harm. Suppose that the right side is finite, and let Z be the distributions that
vanish at a letter, which for KL do not include X. Every factor with a positive weight then has a
degree of at least 0 in Z, and so has the product. If that is positive, the letter adds nothing.
Otherwise only ratios within Z involve Z. They cancel, and can be left out, as no Dmax is negative.
At order 1 a Renyi monomial is x and the logarithm of its sum is 0, as the formula has it.
"""

from collections.abc import Mapping
from functools import partial, reduce

from verify.language.syntax import ONE, ZERO, Node, apply

LEMMAS = {
    "holder": "A Renyi divergence is a sum of monomials in the masses, Dmax is the largest of a "
    "ratio, and KL is the mean of its logarithm. By the inequalities of Holder and Jensen, a "
    "product of powers of such terms is bounded by the same product of their sums and maxima."
}
TARGETS = ("Renyi", "KL")
_RATIOS = ("KL", "Dmax")


def is_factor(term: Node, target: Node) -> bool:
    if term.op == "KL":
        return target.op == "KL" and term.args[0] == target.args[0]
    return bool(term.kind) or term.op == "Renyi" or (term.op == "Dmax" and len(term.args) == 2)


def exponents(term: Node, target: Node) -> list[tuple[Node, Node]]:
    """The distributions in a factor's monomial, with their powers."""
    if term.op in _RATIOS:
        return [(term.args[0], ONE), (term.args[1], apply("neg", ONE))]
    divisor = [(target.args[0], apply("neg", ONE))] if target.op == "KL" else []
    if term.kind:
        return [(term, ONE), *divisor]
    order, first, second = term.args
    return [(first, order), (second, apply("-", ONE, order)), *divisor]


def _sum(terms: list[Node]) -> Node:
    return reduce(partial(apply, "+"), terms) if terms else ZERO


def _logarithm(term: Node) -> Node:
    return term if term.op in _RATIOS else apply("*", apply("-", term.args[0], ONE), term)


def inequality(target: Node, weights: Mapping[Node, Node]) -> tuple[Node, list[Node]]:
    """The conclusion and its premises. Each key is a factor."""
    own = exponents(target, target)
    powers = [(x, apply("*", w, p)) for f, w in weights.items() for x, p in exponents(f, target)]
    premises = [apply("<=", ZERO, weight) for weight in weights.values()]
    for distribution in dict.fromkeys(x for x, _ in (*own, *powers)):
        sides = (_sum([p for x, p in side if x == distribution]) for side in (own, powers))
        premises.append(apply("==", *sides))
    bound = _sum([apply("*", w, _logarithm(term)) for term, w in weights.items() if not term.kind])
    return apply("<=", _logarithm(target), bound), premises
