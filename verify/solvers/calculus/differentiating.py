"""Choose a variable, a positive divisor and an end from which to differentiate."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from flint import fmpq

from verify.checker.calculus import infer
from verify.checker.calculus.derivative import SIDES, End
from verify.checker.calculus.domain import Domain
from verify.checker.calculus.formulas import minus, monomial, negative
from verify.checker.calculus.limits import MAX_ORDER
from verify.checker.calculus.normal_form import Unsettled
from verify.checker.calculus.steps import Claim
from verify.errors import Rejected, Undecidable
from verify.language.syntax import ONE, Node, apply, name
from verify.solvers.calculus.plans import Idea, Plan, divided, halving, settling
from verify.solvers.calculus.ranges import defined_roots, ends, hypotheses_along
from verify.solvers.calculus.samples import samples
from verify.solvers.calculus.shapes import coefficients, factors, functions

_MAX_DIVISORS = 4
_KEYS = {side: key for key, side in SIDES.items()}


def ideas(claim: Claim) -> Iterator[Idea]:
    for x in map(name, claim.margin.names):
        for divisor in _divisors(claim.margin, x):
            with suppress(Undecidable):
                yield from _after_dividing(claim, x, divisor)


def _divisors(margin: Node, x: Node) -> list[Node]:
    found = (_varying_part(c, x) for c in coefficients(margin, x.text))
    return list(dict.fromkeys([ONE, *sorted(found, key=lambda f: f.size)[:_MAX_DIVISORS]]))


def _varying_part(formula: Node, x: Node) -> Node:
    return monomial(fmpq(1), [(f, n) for f, n in factors(formula) if x.text in f.names])


def _positive(domain: Domain, divisor: Node) -> Node:
    """It or its negative. Raises Unsettled if it may be 0."""
    domain.simplify(apply("/", ONE, divisor))
    return divisor if domain.implies(divisor, ">") else negative(divisor)


def difficulty(formula: Node) -> float:
    """How far its hardest factor is from being polynomial."""

    def of_factor(factor: Node) -> float:
        return len(functions(factor)) and len(functions(factor)) + factor.size**0.5 / 4

    return max(
        (of_factor(f) for f, count in factors(formula) if count % 2 and count > 0), default=0
    )


def _cost(before: Node, after: Node) -> float:
    """Little for a step that makes the margin simpler."""
    old, new = difficulty(before), difficulty(after)
    return 0.3 + 0.7 * new / old if new < old else 1.2 + min(new - old, 2.0)


def _after_dividing(claim: Claim, x: Node, divisor: Node) -> Iterator[Idea]:
    domain, points = claim.domain, samples(claim.domain)
    try:
        divisor = _positive(domain, divisor)
    except Unsettled as error:
        yield Idea(1.0, settling(domain, error.formula))
        return
    margin = domain.simplify(apply("/", claim.margin, divisor))
    slope = domain.derivative(margin, x.text)
    cost, signs = _cost(claim.margin, slope), points.signs(slope)

    def plans(*sides: int, **options: str) -> Iterator[Plan]:
        for chosen in product(*(ends(domain, x, side) for side in sides)):
            for plan in _from_ends(claim._replace(margin=margin), x, list(chosen), options):
                yield divided(domain, claim.margin, divisor, plan) or plan
        for side in sides:
            if len(places := [end.place for end in ends(domain, x, side) if end.place]) > 1:
                yield from halving(domain, domain.simplify(minus(*places[:2])))

    if len(signs) < 2:
        for side in signs or (1, -1):
            yield Idea(cost, plans(side))
        return
    for root in defined_roots(domain, slope, x.text):
        if len(points.signs(offset := domain.simplify(minus(x, root)))) == 2:
            yield Idea(cost / 2 + 0.3, halving(domain, offset))
    for factor, _ in factors(slope):
        if x.text not in factor.names and len(points.signs(factor)) == 2:
            yield Idea(cost / 2 + 0.5, halving(domain, factor))
    for weight, bend in _bends(domain, slope, x):
        yield Idea(_cost(claim.margin, bend) + 0.3, plans(1, -1, weight=weight.text))


def _bends(domain: Domain, slope: Node, x: Node) -> Iterator[tuple[Node, Node]]:
    """Weights with which the slope seems to fall, each with the derivative of the product."""
    below = monomial(fmpq(1), [(f, -n) for f, n in factors(slope) if n < 0])
    above = domain.simplify(apply("*", slope, below))
    for weight in dict.fromkeys([ONE, *(apply("/", below, d) for d in _divisors(above, x))]):
        with suppress(Undecidable):
            weight = _positive(domain, domain.simplify(weight))
            bend = domain.derivative(apply("*", weight, slope), x.text)
            if 1 not in samples(domain).signs(bend):
                yield weight, bend


def _from_ends(claim: Claim, x: Node, chosen: list[End], options: dict[str, str]) -> Iterator[Plan]:
    """The step, with the least order of expansion that serves, or what must come before it."""
    places = {
        _KEYS[e.side]: e.place.text if e.place else "-inf" if e.side > 0 else "inf" for e in chosen
    }
    on = [relation.text for relation in hypotheses_along(claim.domain, x, chosen)]
    step: Plan = {"by": "derivative", "variable": x.text, **places, "on": on, **options}
    wanted = None
    for order in range(min(MAX_ORDER, 4) + 1):
        try:
            infer(claim, expanded := step | ({"order": order} if order else {}))
        except (Rejected, Undecidable) as error:
            wanted = error.formula if isinstance(error, Unsettled) else None
            if order and "more terms" not in str(error):
                break
        else:
            yield expanded
            yield from _strictly(claim, x, chosen, expanded)
            return
    if wanted and x.text not in wanted.names:
        yield from settling(claim.domain, claim.domain.simplify(wanted))


def _strictly(claim: Claim, x: Node, chosen: list[End], step: Plan) -> Iterator[Plan]:
    if claim.strict:
        inside = [relation for end in chosen for relation in end.before(x, True)]
        if all(map(claim.domain.shows, inside)):
            yield {key: value for key, value in step.items() if key != "then"} | {"strictly": True}
