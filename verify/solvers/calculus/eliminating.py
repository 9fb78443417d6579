"""Remove a variable that a hypothesis with functions bounds, such as D in d(p, q) <= D."""

from collections.abc import Iterator
from contextlib import suppress

from verify.checker.calculus.formulas import SignCondition
from verify.checker.calculus.steps import Claim
from verify.errors import Undecidable
from verify.language.building import minus, negative, over
from verify.language.syntax import ONE, ZERO, Node, apply, name
from verify.solvers.calculus.plans import Idea, Plan, divided, lemma
from verify.solvers.calculus.ranges import defined_roots, stated
from verify.solvers.calculus.samples import samples
from verify.solvers.calculus.shapes import functions, summands


def eliminations(claim: Claim) -> Iterator[Idea]:
    """Solve the claim for the variable too, and compare the two solutions."""
    domain, points = claim.domain, samples(claim.domain)
    for condition in (c for c in domain.conditions if functions(c.formula) and c.formula.names[1:]):
        for x in (name(x) for x in claim.margin.names if x in condition.formula.names):
            for known in defined_roots(domain, condition.formula, x.text):
                for needed in defined_roots(domain, claim.margin, x.text):
                    sides = points.signs(minus(x, known)) | points.signs(minus(known, needed))
                    if len(sides) == 1 and functions(known):
                        yield Idea(0.0, [_compared(claim, condition, (x, known, needed), *sides)])


def _compared(claim: Claim, condition: SignCondition, order: tuple[Node, ...], side: int) -> Plan:
    x, known, needed = order
    excess, gap = (minus(*[y, needed][::side]) for y in (x, known))
    others = [stated(c) for c in claim.domain.conditions if c != condition]
    without = _restated(gap, [relation for relation in others if x.text not in relation.names])
    solving = _by_exponentials(claim, condition, x, minus(excess, gap))
    first = {"by": "bound", "lower": gap.text, "then": [solving, without]}
    if claim.domain.simplify(minus(excess, claim.margin)) == ZERO:
        return first
    second = _restated(claim.margin, [*others, apply(claim.op, excess, ZERO)])
    return lemma(excess, claim.op) | {"then": [first, second]}


def _by_exponentials(claim: Claim, condition: SignCondition, x: Node, margin: Node) -> Plan | None:
    """A hypothesis that compares exp(a x) with exp(b x) is the margin times |a - b|, raised."""
    domain, terms = claim.domain, summands(condition.formula)
    rates: dict[Node, None] = {}
    with suppress(Undecidable):
        if any(f.op == "exp" for f in functions(condition.formula, x.text)):
            rates = {domain.simplify(over(domain.derivative(t, x.text), t)): None for t in terms}
    if len(rates) != 2 or any(x.text in rate.names for rate in rates):
        return None
    rate = minus(*rates)
    rate = rate if 1 in samples(domain).signs(rate) else negative(rate)
    return divided(domain, margin, over(ONE, rate), {"by": "exponential"})


def _restated(margin: Node, given: list[Node]) -> Plan:
    texts = [relation.text for relation in given]
    return {"by": "substitution", "let": {}, "margin": margin.text, "given": texts}
