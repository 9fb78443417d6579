"""Derivatives, roots and plainer forms of formulas, or None where there is none."""

from contextlib import suppress
from functools import lru_cache

from verify.checker.calculus.domain import Domain
from verify.language.building import minus, times
from verify.language.syntax import ZERO, Node
from verify.results.calculus.readable import readable
from verify.solvers.calculus.options import FAILURES
from verify.solvers.calculus.ranges import defined_roots


@lru_cache(maxsize=1024)
def plainer(domain: Domain, formula: Node) -> Node:
    with suppress(*FAILURES):
        return min(readable(formula, domain), formula, key=lambda node: node.size)
    return formula


def solutions(domain: Domain, left: Node, right: Node, x: str) -> list[Node]:
    with suppress(*FAILURES):
        return list(defined_roots(domain, domain.simplify(minus(left, right)), x))
    return []


def stationary(domain: Domain, formula: Node, x: str) -> list[Node]:
    return solutions(domain, domain.derivative(formula, x), ZERO, x)


def on_a_piece(formula: Node, share: Node) -> Node:
    """With each positive part max(z, 0) as this share of z."""
    return formula.rewrite(lambda n: times(share, n.args[0]) if n.op == "max" else None)
