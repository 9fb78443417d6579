"""Positive factors to divide by, so that a derivative is simpler than what it came from."""

from collections import Counter
from functools import reduce
from operator import and_

from flint import fmpq

from verify.checker.calculus.domain import Domain
from verify.language.building import monomial, negative
from verify.language.syntax import ONE, Node, apply
from verify.solvers.calculus.shapes import coefficients, factors

_MAX_DIVISORS = 4


def divisors(margin: Node, x: Node) -> list[Node]:
    """1, what the coefficients of the logarithms share, and each coefficient of a function."""
    of_logs, of_exps = (
        [Counter({f: n for f, n in factors(c) if x.text in f.names}) for c in group]
        for group in coefficients(margin, x.text)
    )
    shared = [reduce(and_, of_logs)] if of_logs else []
    common, each = ([_product(c) for c in group] for group in (shared, of_logs + of_exps))
    shortest = sorted(dict.fromkeys(each), key=lambda f: f.size)[:_MAX_DIVISORS]
    return list(dict.fromkeys([*common, ONE, *shortest]))


def _product(powers: Counter[Node]) -> Node:
    return monomial(fmpq(1), powers.items())


def positive(domain: Domain, divisor: Node) -> Node:
    """It or its negative. Raises Unsettled if it may be 0."""
    domain.simplify(apply("/", ONE, divisor))
    return divisor if domain.implies(domain.simplify(divisor), ">") else negative(divisor)
