"""Replace a logarithm or an exponential by a tangent, where the claim has room for that."""

from collections.abc import Iterator
from contextlib import suppress

from verify.checker.calculus.steps import Claim
from verify.errors import Undecidable
from verify.language.building import minus
from verify.language.syntax import ONE, ZERO, Node, apply, name
from verify.solvers.calculus.plans import Idea, difficulty
from verify.solvers.calculus.ranges import ends
from verify.solvers.calculus.samples import samples
from verify.solvers.calculus.shapes import functions

_MAX_IDEAS = 2


def tangents(claim: Claim) -> Iterator[Idea]:
    points, found = samples(claim.domain), []
    for function in (f for f in functions(claim.margin) if f.op != "Phi"):
        for tangent in _tangents(claim, function):
            lower = claim.margin.substitute({function.text: tangent})
            is_below = points.signs(minus(claim.margin, lower)) == {1}
            with suppress(Undecidable):
                if is_below and points.is_defined(lower) and -1 not in points.signs(lower):
                    found.append(claim.domain.simplify(lower))
    for lower in sorted(found, key=difficulty)[:_MAX_IDEAS]:
        if len(functions(lower)) < len(functions(claim.margin)):
            yield Idea(0.0, [{"by": "bound", "lower": lower.text}])


def _tangents(claim: Claim, function: Node) -> Iterator[Node]:
    """For log u they are log v + u/v - 1 and log v + 1 - v/u, which lie above and below it."""
    (u,) = function.args
    for v in dict.fromkeys(_points_of_contact(claim, function)):
        there = apply(function.op, v)
        if function.op == "exp":
            yield apply("*", there, apply("+", ONE, minus(u, v)))
        else:
            yield apply("+", there, minus(apply("/", u, v), ONE))
            yield apply("+", there, minus(ONE, apply("/", v, u)))


def _points_of_contact(claim: Claim, function: Node) -> Iterator[Node]:
    """The simplest value, the other arguments, and its own argument at an end of a range."""
    yield ONE if function.op == "log" else ZERO
    others = (f for f in functions(claim.margin) if f.op == function.op and f != function)
    yield from (other.args[0] for other in others)
    for x in function.names:
        bounds = (end.place for side in (1, -1) for end in ends(claim.domain, name(x), side))
        yield from (function.args[0].substitute({x: place}) for place in bounds if place)
