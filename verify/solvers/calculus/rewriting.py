"""Steps that restate a claim: cut it where it is tight, or take logarithms or exponentials."""

from collections.abc import Iterator
from contextlib import suppress

from verify.checker.calculus.steps import Claim
from verify.errors import Undecidable
from verify.language.building import minus
from verify.language.syntax import ONE, Node, apply, name, number
from verify.solvers.calculus.contacts import contacts
from verify.solvers.calculus.plans import Idea, Plan, divided, halving, lemma
from verify.solvers.calculus.ranges import ends
from verify.solvers.calculus.samples import samples
from verify.solvers.calculus.shapes import coefficients, functions, is_root, summands


def cuts(claim: Claim) -> Iterator[Idea]:
    """Cut along a curve inside the domain on which the margin vanishes."""
    for offset in contacts(claim.domain, claim.margin):
        if len(samples(claim.domain).signs(offset)) == 2:
            yield Idea(0.3, halving(claim.domain, offset))


def logarithms(claim: Claim) -> Iterator[Idea]:
    """Compare one term with the rest by their logarithms, or undo a sum of logarithms."""
    domain, margin = claim.domain, claim.margin
    with suppress(Undecidable):
        raised = domain.simplify(minus(apply("exp", margin), ONE))
        if len(functions(raised)) < len(functions(margin)):
            yield Idea(0.5 + len(functions(raised)) / 2, [{"by": "exponential"}])
    terms = summands(margin)
    is_product = len(terms) == 2 or (
        len(terms) == 3 and not any(coefficients(margin, x)[0] for x in margin.names)
    )
    for term in terms if is_product else ():
        if len(signs := samples(domain).signs(term)) == 1 and any(
            f.op == "exp" for f in functions(term)
        ):
            larger = term if 1 in signs else domain.simplify(minus(margin, term))
            yield from _by_logarithms(claim, larger, term, 0.6 * len(terms) - 0.4)


def _by_logarithms(claim: Claim, larger: Node, term: Node, cost: float) -> Iterator[Idea]:
    """A root is removed by going on to exponentiate a multiple."""
    is_nested = any(functions(f.args[0]) for f in functions(claim.margin))
    step: Plan = {"by": "logarithm", "of": larger.text}
    yield Idea(cost - 0.3 * is_nested, [dict(step)])
    orders = [f.args[0].args[1] for f in functions(term) if is_root(f)]
    for order in orders[:1]:

        def plans(order: Node = order) -> Iterator[Plan]:
            smaller = claim.domain.simplify(minus(larger, claim.margin))
            margin = minus(apply("log", larger), apply("log", smaller))
            raised = divided(claim.domain, margin, apply("/", ONE, order), {"by": "exponential"})
            yield step | {"then": [raised]}

        yield Idea(cost - 0.4, plans())


def conjugates(claim: Claim) -> Iterator[Idea]:
    """Square roots go when a + b is multiplied by a - b, where a is positive and b is not."""
    domain, points = claim.domain, samples(claim.domain)
    if len(terms := summands(claim.margin)) != 2 or not all(map(is_root, _exps(claim.margin))):
        return
    for larger in (term for term in terms if points.signs(term) == {1}):
        other = domain.simplify(minus(claim.margin, larger))
        factor = apply("/", ONE, minus(larger, other))
        quotient = domain.simplify(minus(apply("*", larger, larger), apply("*", other, other)))
        if not _exps(quotient):
            step = {"by": "factor", "factor": factor.text, "quotient": quotient.text}
            cases = {"by": "cases", "sign of": other.text, "cases": [">=", "<"]}
            yield Idea(0.0, [cases | {"then": [None, step]} if 1 in points.signs(other) else step])


def _exps(formula: Node) -> list[Node]:
    return [f for f in functions(formula) if f.op == "exp"]


def least_whole_value(claim: Claim) -> Iterator[Idea]:
    """Take the least value of a whole number apart from the rest."""
    for x in map(name, sorted(claim.domain.integers.intersection(claim.margin.names))):
        place = ends(claim.domain, x, 1)[0].place
        if place and place.op == "number" and place.value.q == 1:
            case = {"by": "cases", "sign of": minus(x, place).text, "cases": ["==", ">"]}
            rest = lemma(minus(x, number(place.value + 1)), ">=")
            yield Idea(0.0, [case | {"then": [None, rest]}])
