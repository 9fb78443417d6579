"""What the hypotheses say of a posterior against its prior, and what follows for one event.

By Bayes' rule the posterior after the output y is K(y|x)/KR(y) times the prior R at each input x.
So Dmax(posterior, prior) <= s says K(y|x) <= e^s KR(y), and the reverse says KR(y) <= e^s K(y|x),
wherever R has mass. If that is everywhere, summing over the outputs of an event with KR(B) = r
gives M <= e^s r and r <= e^s m. An output with KR(y) = 0 then has a column of zeros.
"""

from collections.abc import Iterator

from verify.arithmetic import Number, is_infinite, minimum
from verify.language.syntax import ROWS, K, Node, P, Q, apply
from verify.model.channels import least_output_mass
from verify.privacy.guarantee import Event
from verify.reductions.event import SIDES, B, input_count, mass, rounded_up
from verify.reductions.facts import UNDER_A_PRIOR, Fact, Facts, with_number
from verify.reductions.program import Constraint, Linear
from verify.reductions.reduction import Value

LEMMAS = {
    "bayes": "The posterior after y is K(y|x)/KP(y) times the prior P at x. So if P has full "
    "support, a bound on that ratio holds for every input, and it can be summed over outputs. "
    "r stands for KP(B)."
}
RISE, FALL = apply("Dmax", *ROWS), apply("Dmax", *ROWS[::-1])


def measure_and_prior(quantity: Node) -> tuple[Node, Node] | None:
    """What a quantity compares between the posterior A and the prior B, and that prior."""
    if quantity.op not in UNDER_A_PRIOR or quantity.args[-1] != K:
        return None
    return (RISE if quantity.op == "prior_PML" else quantity.args[0]), quantity.args[-2]


def _parts(measure: Node) -> Iterator[Node]:
    yield measure
    for arg in measure.args if measure.op == "max" else ():
        yield from _parts(arg)


def limits_by_prior(facts: Facts) -> dict[Node, list[Fact]]:
    """For each prior, the bounds on formulas in A and B that hold after every output."""
    found: dict[Node, list[Fact]] = {}
    for quantity, bound in facts.upper:
        if parts := measure_and_prior(quantity):
            found.setdefault(parts[1], []).extend(Fact(part, bound) for part in _parts(parts[0]))
    return found


def _floors(prior: Node, facts: Facts, value: Value) -> list[tuple[Number, bool]]:
    """Lower bounds on the prior's masses, each with whether it is strict."""
    if (listed := facts.objects.get(prior.text, prior)).op == "list":
        return [(minimum(*(rounded_up(value, mass) for mass in listed.args)), False)]
    floors = (fact for fact in facts.lower if fact.quantity == apply("minp", prior))
    return [(rounded_up(value, fact.bound), fact in facts.strict) for fact in floors]


def sides(prior: Node, facts: Facts, on_inputs: bool) -> list[tuple[Event, Linear]]:
    """B and its complement, each with its probability r when the input is drawn from the prior."""
    own = Linear.variable("r" * ([*limits_by_prior(facts), prior].index(prior) + 1))
    r = mass(B, prior) if on_inputs and prior in (P, Q) else own
    return list(zip(SIDES, (r, 1 - r), strict=True))


def mass_constraints(
    prior: Node, facts: Facts, value: Value, on_inputs: bool
) -> Iterator[Constraint]:
    n = input_count(facts, value)
    for event, r in sides(prior, facts, on_inputs):
        yield Constraint(f"the prior's mass of {event.name} is at least m", event.bottom - r)
        for index, (floor, _) in enumerate(_floors(prior, facts, value)):
            name = f"{with_number('floor of the prior', index)} on {event.name}"
            yield Constraint(name, least_output_mass(floor, n, event.mean, event.bottom) - r)


def _ratios(prior: Node, facts: Facts, value: Value) -> Iterator[tuple[str, bool, Number]]:
    """Each limit's name, whether it is on the rise, and e^s. The prior must have full support."""
    if any(c >= 0 if strict else c > 0 for c, strict in _floors(prior, facts, value)):
        for measure, label in ((RISE, "posterior over prior"), (FALL, "prior over posterior")):
            bounds = (bound for part, bound in limits_by_prior(facts)[prior] if part == measure)
            for index, a in enumerate(value(apply("exp", bound)) for bound in bounds):
                yield from (
                    () if is_infinite(a) else [(with_number(label, index), measure == RISE, a)]
                )


def constraints(facts: Facts, value: Value, on_inputs: bool) -> Iterator[Constraint]:
    for index, prior in enumerate(limits_by_prior(facts)):
        found = [
            Constraint(f"{label} on {e.name}", e.top - r * a if rises else r - e.bottom * a)
            for label, rises, a in _ratios(prior, facts, value)
            for e, r in sides(prior, facts, on_inputs)
        ]
        found += mass_constraints(prior, facts, value, on_inputs) if found else ()
        yield from (Constraint(with_number(name, index), excess) for name, excess, _ in found)


def on_totals(facts: Facts, value: Value) -> tuple[list[Number], list[Number]]:
    """Summing over all the outputs bounds `top` from above and `bottom` from below."""
    found = [x for prior in limits_by_prior(facts) for x in _ratios(prior, facts, value)]
    return [a for _, rises, a in found if rises], [1 / a for _, rises, a in found if not rises]
