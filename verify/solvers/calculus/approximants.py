"""Replace all logarithms by rational bounds, which agree with them where the claim is tight.

The odd convergents of the continued fraction of log u lie above it for all u > 0. The argument
proves that of each one it uses.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from verify.checker.calculus.domain import domain_of
from verify.checker.calculus.formulas import unused_name
from verify.checker.calculus.steps import Claim
from verify.errors import Undecidable
from verify.language.building import minus, negative, over, times, total
from verify.language.syntax import ONE, ZERO, Node, apply, name, number
from verify.solvers.calculus.plans import Idea, Plan
from verify.solvers.calculus.ranges import ends
from verify.solvers.calculus.samples import samples
from verify.solvers.calculus.shapes import functions

_DEPTHS = (3, 5, 7, 9)
_MAX_LOGARITHMS = 4


def approximants(claim: Claim) -> Iterator[Idea]:
    """At each end at which the margin vanishes, the first two depths that leave it true."""
    points = samples(claim.domain)
    for contact in _contacts(claim):
        with suppress(Undecidable):
            weights = _weights(claim, contact)
            lowers = ((depth, _lower(claim, weights, depth)) for depth in _DEPTHS if weights)
            depths = [depth for depth, lower in lowers if -1 not in points.signs(lower)]
            for extra, depth in enumerate(depths[:2]):
                yield Idea(1.0 + extra, _plans(claim, weights, depth))


def _contacts(claim: Claim) -> Iterator[Mapping[str, Node]]:
    points = samples(claim.domain)
    for x in claim.margin.names:
        for end in (end for side in (1, -1) for end in ends(claim.domain, name(x), side)):
            if end.place and points.is_defined(there := claim.margin.substitute({x: end.place})):
                yield from [{x: end.place}] * (not points.signs(there))


def _weights(claim: Claim, contact: Mapping[str, Node]) -> dict[Node, Node]:
    """Positive weights c and ratios u, with c log u for the logarithms. None may be left."""
    domain, found = claim.domain, {}
    for log in (f for f in functions(claim.margin) if f.op == "log"):
        if (ratio := domain.simplify(over(log.args[0], log.args[0].substitute(contact)))) != ONE:
            at_one, at_zero = (claim.margin.substitute({log.text: y}) for y in (ONE, ZERO))
            weight = domain.simplify(minus(at_one, at_zero))
            if len(signs := samples(domain).signs(weight)) != 1:
                return {}
            is_up = 1 in signs
            found[ratio if is_up else over(ONE, ratio)] = weight if is_up else negative(weight)
    rest = minus(claim.margin, total(times(c, apply("log", u)) for u, c in found.items()))
    is_all = len(found) <= _MAX_LOGARITHMS and not functions(domain.simplify(rest))
    return found if is_all else {}


def _gap(u: Node, depth: int) -> Node:
    """log u less its lower bound, which is minus the upper bound on log(1/u)."""
    z, fraction = minus(over(ONE, u), ONE), number(depth)
    for k in range(depth, 1, -1):
        fraction = total([number(k - 1), over(times(number((k // 2) ** 2), z), fraction)])
    return total([apply("log", u), over(z, fraction)])


def _lower(claim: Claim, weights: Mapping[Node, Node], depth: int) -> Node:
    return minus(claim.margin, total(times(c, _gap(u, depth)) for u, c in weights.items()))


def _plans(claim: Claim, weights: Mapping[Node, Node], depth: int) -> Iterator[Plan]:
    new = unused_name("u", claim.names)
    plan: Plan | None = None
    given = apply(">", new, ZERO)
    gap = domain_of([given], ()).simplify(_gap(new, depth))
    for count, (ratio, weight) in reversed(list(enumerate(weights.items(), 1))):
        alone = {"let": {new.text: ratio.text}, "margin": gap.text, "given": [given.text]}
        quotient = gap.substitute({new.text: ratio})
        step: Plan = {"by": "factor", "factor": weight.text, "quotient": quotient.text}
        step["then"] = [{"by": "substitution", **alone}]
        used = list(weights.items())[:count]
        gaps = total(times(c, gap.substitute({new.text: u})) for u, c in used)
        lower = minus(claim.margin, gaps)
        plan = {"by": "bound", "lower": lower.text, "then": [step, plan]}
    yield from filter(None, [plan])
