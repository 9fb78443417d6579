"""Hockey-stick and max divergences among three or more distributions, and mixtures of them.

Each such divergence is attained on one event. That event has a mass under each distribution, a
mixture's mass is the mixture of those, and every limit is linear in them, for the event and for its
complement. Conversely, any such masses are distributions on two letters. Nothing here needs the
alphabet to be finite.
"""

from functools import lru_cache

from flint import fmpq

from verify.arithmetic import Number, is_infinite
from verify.language.syntax import ZERO, Node
from verify.reductions import event, ratio
from verify.reductions.facts import EventLimit, Facts, as_hockey_stick, as_limit, with_number
from verify.reductions.program import Constraint, Linear, Program
from verify.reductions.reduction import Maximise, Reduction, Value
from verify.reductions.terms import compared, mixed_parts

LEMMAS = {
    "one-event-of-several": "Hockey-stick and max divergences are attained on one event B, and "
    "each limit is linear in the masses that the distributions give to B."
}


@lru_cache(maxsize=64)
def linked(target: Node, facts: Facts) -> tuple[list[Node], list[EventLimit]]:
    """The distributions to which the limits link the target's, and those limits."""
    found = [part for distribution in compared(target) for part in mixed_parts(distribution)]
    limits = [limit for limit in map(as_limit, facts.upper) if limit]
    sides = [[*mixed_parts(limit.first), *mixed_parts(limit.second)] for limit in limits]
    for parts in sides * len(sides):
        found += parts if set(parts) & set(found) else []
    used = [limit for limit, parts in zip(limits, sides, strict=True) if parts[0] in found]
    return list(dict.fromkeys(found)), used


def variable(distribution: Node) -> str:
    return f"mass of {distribution}"


def _mass(distribution: Node, value: Value) -> Linear:
    if distribution.op != "mixture":
        return Linear.variable(variable(distribution))
    *others, (_, last) = zip(distribution.args[::2], distribution.args[1::2], strict=True)
    rest = _mass(last, value)  # the weights sum to 1, also where a solver rounds them
    return sum(((_mass(part, value) - rest) * value(weight) for weight, part in others), rest)


def _program(objective: Linear, target: Node, facts: Facts, value: Value) -> Program:
    distributions, limits = linked(target, facts)
    masses = [Linear.variable(variable(x)) for x in distributions]
    constraints = [
        Constraint(f"the {variable(x)} is a probability", mass - 1)
        for x, mass in zip(distributions, masses, strict=True)
    ]
    for index, (gamma, t, first, second) in enumerate(limits):
        p, q = _mass(first, value), _mass(second, value)
        for name, u, v in (
            () if is_infinite(value(gamma)) else (("B", p, q), ("not B", 1 - p, 1 - q))
        ):
            label = f"{with_number('limit', index)} on {name}"
            constraints.append(Constraint(label, u - v * value(gamma) - value(t)))
    return Program(objective, constraints, dict.fromkeys(map(variable, distributions), fmpq(1)))


def _bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    first, second = (_mass(distribution, value) for distribution in compared(target))
    if parts := as_hockey_stick(target):
        objective = first - second * event.rounded_up(value, parts[0])
        return maximise(_program(objective, target, facts, value))
    delta = event.rounded_up(value, (*target.args, ZERO)[2])
    small = set(second.coefficients) if target.args[1].op != "mixture" else set()
    return ratio.largest(_program(first, target, facts, value), second, delta, small, maximise)


def _is_exact(target: Node, facts: Facts) -> bool:
    distributions, limits = linked(target, facts)
    is_free = all(x.op == "object" for x in distributions) and not facts.objects
    return is_free and len(limits) == len(facts.upper) and facts.only_budgets


def _applies(target: Node, facts: Facts) -> bool:
    if target.op not in ("TV", "E", "Dmax"):
        return False
    return sum(bool(x.objects) for x in linked(target, facts)[0]) > 2


SEVERAL = Reduction(
    "several distributions",
    LEMMAS,
    _applies,
    _bound,
    _is_exact,
    lambda target, facts: {"ratio": ratio.LEMMAS["ratio"]} if target.op == "Dmax" else {},
)
