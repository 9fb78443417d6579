"""The ends of a variable's range, and the hypotheses that hold between them."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import product

from verify.checker.calculus.derivative import End, holds_along
from verify.checker.calculus.domain import Domain
from verify.checker.calculus.formulas import SignCondition
from verify.errors import Undecidable
from verify.language.building import minus
from verify.language.syntax import ZERO, Node, apply, number
from verify.solvers.calculus.samples import samples
from verify.solvers.calculus.shapes import roots


def defined_roots(domain: Domain, formula: Node, x: str) -> Iterator[Node]:
    for root in roots(formula, x):
        if samples(domain).is_defined(root):
            with suppress(Undecidable):
                yield domain.simplify(root)


def _bounds(domain: Domain, condition: SignCondition, x: Node) -> Iterator[End]:
    for root in defined_roots(domain, condition.formula, x.text):
        if len(signs := samples(domain).signs(minus(x, root))) == 1:
            end = End(signs.pop(), root)
            if domain.shows(end.before(x, False)[0]):
                yield end


@lru_cache(maxsize=2048)
def ends(domain: Domain, x: Node, side: int) -> list[End]:
    """The lower or the upper bounds on x, without those that another one outdoes everywhere."""
    bounds = (end for c in domain.conditions for end in _bounds(domain, c, x) if end.side == side)
    kept = list(dict.fromkeys(end.place for end in bounds if end.place))
    for place in list(kept):
        others = (other for other in kept if other != place)
        if any(side not in samples(domain).signs(minus(place, other)) for other in others):
            kept.remove(place)
    return [End(side, place) for place in kept] or [End(side, None)]


def hypotheses_along(domain: Domain, x: Node, chosen: list[End]) -> list[Node]:
    """As many of the hypotheses as hold on the segment, with what they say of the others."""
    lower, upper = ends(domain, x, 1), ends(domain, x, -1)
    found = [stated(c) for c in domain.conditions if x.text not in c.formula.names]
    for low, high in product(lower, upper):
        if low.place and high.place and (low.place.names or high.place.names):
            between = (apply(op, low.place, high.place) for op in ("<", "<="))
            found += [r for r in between if domain.shows(r)][:1]
    kept = [*chosen, *(end for end in lower + upper if end.side not in [c.side for c in chosen])]
    found += [relation for end in kept for relation in end.before(x, True)]
    for condition in (c for c in domain.conditions if x.text in c.formula.names):
        if not any(_bounds(domain, condition, x)) and _may_persist(domain, condition, x, chosen):
            found.append(stated(condition))
    return [r for r in dict.fromkeys(found) if holds_along(domain, x, chosen, r)]


def _may_persist(domain: Domain, condition: SignCondition, x: Node, chosen: list[End]) -> bool:
    """Whether it seems to hold next to each finite end."""
    for end in chosen:
        if end.place:
            near = apply("+", end.place, apply("/", minus(x, end.place), number(100)))
            if -1 in samples(domain).signs(condition.formula.substitute({x.text: near})):
                return False
    return True


def stated(condition: SignCondition) -> Node:
    return apply(condition.op, condition.formula, ZERO)
