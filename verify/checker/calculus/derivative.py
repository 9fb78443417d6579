"""Differentiate from an end of a variable's range, at which the margin is known.

Fix a point of the domain, and let only x vary. The step names a lower end a, an upper end b, or
both, which may be infinite, and hypotheses `on`. Write f for the margin's normal form on the
domain. The segment is (a, x), or (x, b), or (a, b). The checker shows:

1. The ends are defined and free of x, and a <= x <= b.
2. `on` holds at each point of the open segment, and its part that is free of x holds even if the
   segment is empty.
3. f is analytic wherever `on` holds, so it is differentiable along the open segment. It is analytic
   at x too, being a normal form on the domain, so it is continuous there.
4. f has a finite limit at each end, from inside the segment: its value if it is analytic there, and
   otherwise what `limits` finds. If x is that end, the limit is f(x), by 3.

The premises are that each limit is at least 0, and one claim on `on`. With a alone it is f' >= 0,
so f(x) is at least the limit at a by the mean value theorem. With b alone it is f' <= 0. With both
it is (w f')' <= 0, for a weight w that is analytic and positive on `on`. Then f' changes sign at
most once, from + to -, so f(x) is at least the smaller limit.

A strict claim needs strict limits, or else a strict last premise and x strictly inside.
"""

from contextlib import suppress
from typing import Any, NamedTuple

from verify.checker.calculus.domain import Domain, domain_of
from verify.checker.calculus.limits import MAX_ORDER, limit
from verify.checker.calculus.scales import LARGE
from verify.checker.calculus.steps import (
    JSON,
    Claim,
    Inference,
    formula,
    relations,
    require,
    variable,
)
from verify.checker.exact_text import expect
from verify.errors import Rejected, Undecidable
from verify.language.building import negative
from verify.language.syntax import ONE, ZERO, Node, apply, name

_ALONG = name("#t")  # a point of the segment, under a name that no formula has
SIDES = {"from": 1, "to": -1}


class End(NamedTuple):
    """`side` is 1 for a lower end and -1 for an upper one. An infinite end has no place."""

    side: int
    place: Node | None

    def before(self, x: Node, strict: bool) -> list[Node]:
        """That x lies on the inner side of it."""
        op = (">" if self.side > 0 else "<") + ("" if strict else "=")
        return [apply(op, x, self.place)] if self.place else []


def derivative(claim: Claim, step: JSON) -> Inference:
    x, f = variable(step.get("variable")), claim.domain.simplify(claim.margin)
    ends = [_end(claim.domain, x, side, step[key]) for key, side in SIDES.items() if key in step]
    if not ends:
        raise Rejected("a derivative needs an end to start from")
    is_steep = claim.strict and step.get("strictly") is True
    for relation in (r for end in ends for r in end.before(x, is_steep)):
        require(claim.domain, relation)
    along, others = _domains(claim.domain, x, ends, relations(step.get("on")))
    order = expect(step.get("order", 0), int, "the order of an expansion")
    values = [value_at(others, f, x, end, order) for end in ends]
    slope = along.derivative(f, x.text)
    shown: dict[str, Any] = {"variable": x, "ends": ends, "values": values, "slope": slope}
    if len(ends) == 1:
        last = slope if ends[0].side > 0 else negative(slope)
    else:
        shown["weight"] = weight = along.simplify(formula(step.get("weight", "1")))
        require(along, apply(">", weight, ZERO))
        last = negative(along.derivative(apply("*", weight, slope), x.text))
    premises = [Claim(others, value, claim.strict and not is_steep) for value, _ in values]
    return Inference([*premises, Claim(along, last, is_steep)], shown)


def _end(domain: Domain, x: Node, side: int, text: object) -> End:
    if text == ("-inf" if side > 0 else "inf"):
        return End(side, None)
    if x.text in (place := domain.simplify(formula(text))).names:
        raise Rejected(f"an end of the range of {x.text} depends on {x.text}")
    return End(side, place)


def segment(domain: Domain, x: Node, ends: list[End]) -> Domain:
    """The domain, with one more variable that lies in the open segment."""
    both = ends if len(ends) == 2 else [ends[0], End(-ends[0].side, x)]
    return domain.where(*(relation for end in both for relation in end.before(_ALONG, True)))


def holds_along(domain: Domain, x: Node, ends: list[End], relation: Node) -> bool:
    if x.text not in relation.names:
        return domain.shows(relation)
    return segment(domain, x, ends).shows(relation.substitute({x.text: _ALONG}))


def _domains(domain: Domain, x: Node, ends: list[End], on: list[Node]) -> tuple[Domain, Domain]:
    """Where the derivative is taken, and where the other variables lie."""
    for relation in on:
        if not holds_along(domain, x, ends, relation):
            raise Rejected(f"{relation.text[:80]} is not shown to hold along the segment")
    integers = domain.integers - {x.text}
    return domain_of(on, integers), domain_of((r for r in on if x.text not in r.names), integers)


def value_at(domain: Domain, f: Node, x: Node, end: End, order: int) -> tuple[Node, bool]:
    """The limit of a normal form at an end, and whether it is more than a substitution."""
    if end.place and order == 0:
        return domain.simplify(f.substitute({x.text: domain.simplify(end.place)})), False
    if not 1 <= order <= MAX_ORDER:
        raise Rejected(f"a limit needs an expansion of an order from 1 to {MAX_ORDER}")
    if end.place is None:
        near = negative(LARGE) if end.side > 0 else LARGE
    else:
        with suppress(Undecidable):
            return value_at(domain, f, x, end, 0)
        near = apply(
            "+" if end.side > 0 else "-", domain.simplify(end.place), apply("/", ONE, LARGE)
        )
    return limit(domain, f.substitute({x.text: near}), order), True
