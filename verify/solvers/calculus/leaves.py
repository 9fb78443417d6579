"""Close a claim by algebra, and foresee where z3 would only waste time."""

from functools import lru_cache

import numpy as np

from verify.checker.calculus.domain import Domain
from verify.checker.calculus.formulas import ANY_SIGN
from verify.checker.calculus.steps import JSON, Claim
from verify.language.syntax import Node
from verify.solvers.calculus.floats import Points
from verify.solvers.calculus.samples import samples
from verify.solvers.calculus.shapes import functions, is_root

_MAX_SIZE = 120  # of a formula with functions in it
_MAX_SIZE_WITH_TANGENTS = 40
_MAX_ROOTS = 2


def by_algebra(claim: Claim) -> JSON | None:
    domain, margin = claim.domain, claim.domain.simplify(claim.margin)
    is_worth_asking = domain.plainly(margin, claim.op) or -1 not in _signs_for_z3(domain, margin)
    if is_worth_asking and domain.shows(claim.relation):
        return {"by": "algebra"}
    is_small = 0 < len(functions(margin)) <= 2 and margin.size < _MAX_SIZE_WITH_TANGENTS
    if is_small and _is_linear_in_functions(margin) and domain.implies(margin, claim.op, True):
        return {"by": "algebra", "tangents": True}
    return None


def _is_linear_in_functions(margin: Node) -> bool:
    return not any(node.op == "^" and functions(node) for node in margin.walk())


def signs_by_algebra(domain: Domain, formula: Node) -> frozenset[int]:
    """Those that algebra leaves possible."""
    is_known = domain.plainly(formula, ">=") or domain.plainly(formula, "<=")
    is_hopeless = not is_known and len(_signs_for_z3(domain, formula)) == 2
    return ANY_SIGN if is_hopeless else domain.signs(formula)


def _signs_for_z3(domain: Domain, formula: Node) -> set[int]:
    """z3's axioms hold for powers of any base, so it cannot show what fails for another base."""
    if not functions(formula) or not samples(domain).count:
        return samples(domain).signs(formula)
    if formula.size > _MAX_SIZE or sum(map(is_root, functions(formula))) > _MAX_ROOTS:
        return {1, -1}
    first, second = (points.signs(formula) for points in in_other_bases(domain))
    return (first & second) | samples(domain).signs(formula)


@lru_cache(maxsize=64)
def in_other_bases(domain: Domain) -> list[Points]:
    """With constants such as log 2 in that base too, and with them as they are."""
    points, found = samples(domain), []
    for constants_too in (True, False):
        rates = np.exp(np.random.default_rng(0).normal(size=points.count))
        other = Points(points.columns, points.count, rates, constants_too)
        found.append(
            other.where(
                np.all([other(c.formula).sign > 0 for c in domain.conditions], axis=0) & (rates > 0)
            )
        )
    return found
