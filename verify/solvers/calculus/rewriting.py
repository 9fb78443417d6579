"""Steps that restate a claim: cut it where it is tight, take logarithms, or change a variable."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations

from verify.checker.calculus.domain import Domain, domain_of
from verify.checker.calculus.formulas import minus, unused_name
from verify.checker.calculus.steps import Claim
from verify.errors import Undecidable
from verify.language.syntax import ONE, ZERO, Node, apply, name
from verify.solvers.calculus.contacts import contacts
from verify.solvers.calculus.differentiating import difficulty
from verify.solvers.calculus.plans import Idea, Plan, divided, halving
from verify.solvers.calculus.ranges import stated
from verify.solvers.calculus.samples import samples
from verify.solvers.calculus.shapes import factors, functions, roots, summands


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
        if difficulty(raised) < difficulty(margin):
            yield Idea(0.5, [{"by": "exponential"}])
    terms = summands(margin)
    for term in terms if 1 < len(terms) <= 3 else ():
        if len(signs := samples(domain).signs(term)) == 1 and any(
            f.op == "exp" for f in functions(term)
        ):
            larger = term if 1 in signs else domain.simplify(minus(margin, term))
            yield from _by_logarithms(claim, larger, term, 0.4 * len(terms))


def _by_logarithms(claim: Claim, larger: Node, term: Node, cost: float) -> Iterator[Idea]:
    """A root is removed by going on to exponentiate a multiple."""
    step: Plan = {"by": "logarithm", "of": larger.text}
    yield Idea(cost + 0.4, [dict(step)])
    orders = [f.args[0].args[1] for f in functions(term) if _is_root(f)]
    for order in orders[:1]:

        def plans(order: Node = order) -> Iterator[Plan]:
            smaller = claim.domain.simplify(minus(larger, claim.margin))
            margin = minus(apply("log", larger), apply("log", smaller))
            raised = divided(claim.domain, margin, apply("/", ONE, order), {"by": "exponential"})
            yield step | {"then": [raised]}

        yield Idea(cost - 0.3, plans())


def _is_root(f: Node) -> bool:
    return (
        f.op == "exp"
        and f.args[0].op == "/"
        and [a.op for a in f.args[0].args] == ["log", "number"]
    )


def substitutions(claim: Claim) -> Iterator[Idea]:
    """Take a ratio, or the argument of a function, as a variable in the place of another."""
    names = claim.margin.names
    inner = [f.args[0] for f in functions(claim.margin) if len(f.names) > 1]
    ratios = [apply("/", name(x), name(y)) for x, y in permutations(names, 2)]
    new = unused_name("u", claim.names)
    for formula in dict.fromkeys(inner + ratios):
        for x in formula.names:
            with suppress(Undecidable):
                yield from _substituted(claim, x, new, formula, formula in inner)


def _substituted(claim: Claim, x: str, new: Node, formula: Node, is_inner: bool) -> Iterator[Idea]:
    domain = claim.domain
    formula = domain.simplify(formula)
    if len(solutions := roots(minus(formula, new), x)) != 1 or not (
        is_inner or formula.names[0] == x
    ):
        return
    given = _given(domain, x, new, formula, solutions[0])
    target = domain_of(given, ())
    margin = target.simplify(claim.margin.substitute({x: solutions[0]}))
    hard = [f for f, count in factors(margin) if count > 0 and functions(f)]
    is_smaller = len({y for f in hard for y in f.names}) < len(claim.margin.names)
    if is_smaller or is_inner:
        given = [stated(condition) for condition in target.conditions]
        step = {
            "let": {new.text: formula.text},
            "margin": margin.text,
            "given": [r.text for r in given],
        }
        cost = 0.3 if is_smaller else 1.2 if difficulty(margin) < difficulty(claim.margin) else 2.0
        yield Idea(cost, [{"by": "substitution", **step}])


def _given(domain: Domain, x: str, new: Node, formula: Node, solution: Node) -> list[Node]:
    given = [stated(condition).substitute({x: solution}) for condition in domain.conditions]
    for y, equal in [(new, formula), *((name(y), name(y)) for y in formula.names if y != x)]:
        given += [apply(op, y, ZERO) for op in "><" if domain.implies(equal, op)]
    return given
