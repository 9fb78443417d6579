"""Choose a variable, a positive divisor and an end from which to differentiate."""

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from verify.checker.calculus.normal_form import Unsettled
from verify.checker.calculus.steps import Claim
from verify.errors import Undecidable
from verify.language.building import minus, monomial
from verify.language.syntax import ONE, Node, apply, name
from verify.solvers.calculus.anchors import from_ends
from verify.solvers.calculus.divisors import divisors, positive
from verify.solvers.calculus.plans import Idea, cost_of, halving, settling
from verify.solvers.calculus.ranges import defined_roots
from verify.solvers.calculus.samples import samples
from verify.solvers.calculus.shapes import factors, functions


def _choices(claim: Claim) -> Iterator[tuple[Node, Node, set[int]]]:
    """Each variable and divisor, with the signs that the derivative is seen to have."""
    points = samples(claim.domain)
    for x in map(name, claim.margin.names):
        for divisor in divisors(claim.margin, x):
            signs = points.slope(apply("/", claim.margin, divisor), x.text).signs
            yield x, divisor, {s * t for s in signs for t in points.signs(divisor)}


def _slope(claim: Claim, x: Node, divisor: Node) -> Node:
    return claim.domain.derivative(apply("/", claim.margin, divisor), x.text)


def monotone(claim: Claim) -> Iterator[Idea]:
    for x, divisor, signs in _choices(claim):
        try:
            if len(signs) < 2:
                divisor = positive(claim.domain, divisor)
                cost = cost_of(claim.margin, _slope(claim, x, divisor))
                yield from (Idea(cost, from_ends(claim, x, divisor, [s])) for s in signs or (1, -1))
        except Unsettled as error:
            yield Idea(0.7, settling(claim.domain, error.formula))


def _turning(claim: Claim) -> Iterator[tuple[Node, Node, Node]]:
    """The choices after which the derivative has both signs, each with that derivative."""
    for x, divisor, signs in _choices(claim):
        with suppress(Undecidable):
            if len(signs) == 2:
                divisor = positive(claim.domain, divisor)
                yield x, divisor, _slope(claim, x, divisor)


def turning_points(claim: Claim) -> Iterator[Idea]:
    """Cut where a derivative changes sign, if a formula says where that is."""
    domain, points = claim.domain, samples(claim.domain)
    for x, _, slope in _turning(claim):
        offsets = [minus(x, root) for root in defined_roots(domain, slope, x.text)]
        offsets += [factor for factor, _ in factors(slope) if x.text not in factor.names]
        for offset in (offset for offset in offsets if len(points.signs(offset)) == 2):
            cost = 0.2 + cost_of(claim.margin, slope) / 2 + offset.size / 100
            yield Idea(cost, halving(domain, offset))
    for _, divisor, _ in _choices(claim):
        for factor in (
            f for f, _ in factors(divisor) if len(points.signs(f)) == 2 and not functions(f)
        ):
            yield Idea(1.2, settling(domain, factor))


def rising_then_falling(claim: Claim) -> Iterator[Idea]:
    """Find a weight with which the derivative falls, so that the least value is at an end."""
    domain, points = claim.domain, samples(claim.domain)
    for x, divisor, slope in _turning(claim):
        below = monomial(fmpq(1), [(f, -n) for f, n in factors(slope) if n < 0])
        above = monomial(fmpq(1), [(f, n) for f, n in factors(slope) if n > 0])
        for weight in dict.fromkeys([ONE, *(apply("/", below, d) for d in divisors(above, x))]):
            weighted = apply("*", weight, slope)
            with suppress(Undecidable):
                if not points.slope(weighted, x.text).signs & points.signs(weight):
                    weight = positive(domain, domain.simplify(weight))
                    cost = 0.3 + cost_of(claim.margin, domain.derivative(weighted, x.text))
                    yield Idea(cost, from_ends(claim, x, divisor, [1, -1], weight))
