"""Write out a step by a derivative: its ends, its hypotheses and the order of its limits."""

from collections.abc import Iterator
from itertools import product

from verify.checker.calculus import infer
from verify.checker.calculus.derivative import SIDES, End
from verify.checker.calculus.normal_form import Unsettled
from verify.checker.calculus.scales import TooFewTerms
from verify.checker.calculus.steps import Claim
from verify.errors import Rejected, Undecidable
from verify.language.building import minus
from verify.language.syntax import ONE, Node, apply
from verify.solvers.calculus.plans import Plan, divided, halving, settling
from verify.solvers.calculus.ranges import ends, hypotheses_along

_KEYS = {side: key for key, side in SIDES.items()}
_MAX_ORDER = 4


def from_ends(
    claim: Claim, x: Node, divisor: Node, sides: list[int], weight: Node = ONE
) -> Iterator[Plan]:
    """From each bound on these sides, and then by cases on which bound is the nearer."""
    domain = claim.domain
    quotient = claim._replace(margin=domain.simplify(apply("/", claim.margin, divisor)))
    for chosen in map(list, product(*(ends(domain, x, side) for side in sides))):
        step = _step(claim, x, chosen) | ({} if weight == ONE else {"weight": weight.text})
        try:
            step = _with_order(quotient, step)
        except Unsettled as error:
            yield from settling(domain, error.formula) if x.text not in error.formula.names else ()
        except (Rejected, Undecidable):
            continue
        else:
            inside = [relation for end in chosen for relation in end.before(x, True)]
            steep = [{"strictly": True}] if claim.strict and all(map(domain.shows, inside)) else []
            yield from (divided(domain, claim.margin, divisor, step | s) for s in [{}, *steep])
    for side in sides:
        if len(places := [end.place for end in ends(domain, x, side) if end.place]) > 1:
            yield from halving(domain, minus(*places[:2]))


def _step(claim: Claim, x: Node, chosen: list[End]) -> Plan:
    places = {_KEYS[s]: place.text if place else "-inf" if s > 0 else "inf" for s, place in chosen}
    on = [relation.text for relation in hypotheses_along(claim.domain, x, chosen)]
    return {"by": "derivative", "variable": x.text, **places, "on": on}


def _with_order(claim: Claim, step: Plan) -> Plan:
    """The step, with the fewest terms in the expansions that give its limits."""
    for order in range(_MAX_ORDER + 1):
        try:
            infer(claim, expanded := step | ({"order": order} if order else {}))
        except (Rejected, Undecidable) as error:
            if order and not isinstance(error, TooFewTerms):
                raise
        else:
            return expanded
    raise Undecidable("a limit that needs too many terms")
