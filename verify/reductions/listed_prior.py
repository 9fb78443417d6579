"""eta_gamma and the max divergence under LIP for a given prior, with a variable for each row.

E_gamma between the rows x and z is the largest k_x - gamma k_z, where k gives each row's
probability of one event B. As in `priors`, the limits on each output sum to limits on B and on its
complement, at each input of positive mass. They are linear in k, because KP(B) is the prior's mean
of k. Conversely any k within them is a mechanism with two outputs. Inputs of equal mass are alike.
A max divergence of two outputs is at most the largest between two rows, which is a largest ratio.
"""

from collections.abc import Iterator
from itertools import permutations

from flint import fmpq

from verify.arithmetic import INF, Number, is_infinite, maximum
from verify.language.syntax import KP, KQ, ZERO, Node, apply
from verify.reductions import event, priors, ratio
from verify.reductions.facts import Facts, as_contraction
from verify.reductions.program import Constraint, Linear, Program
from verify.reductions.reduction import Maximise, Reduction, Value

_MOST_INPUTS = 12


def listed_prior(facts: Facts) -> list[fmpq]:
    """Its masses, if the one fact is a limit in both directions against a prior of numbers."""
    for prior, limits in priors.limits_by_prior(facts).items():
        listed, is_alone = facts.objects.get(prior.text, prior), len(facts.upper) == 1
        if is_alone and listed.is_data and {priors.RISE, priors.FALL} <= dict(limits).keys():
            return [mass.value for mass in listed.args]
    return []


def _applies(target: Node, facts: Facts) -> bool:
    is_small = 0 < len(listed_prior(facts)) <= _MOST_INPUTS
    is_numerical = not (facts.parameters or any(bound.objects for _, bound in facts.upper))
    is_free = not (facts.lower or facts.objects or facts.compound)
    is_ratio = is_free and target.op == "Dmax" and set(target.args[:2]) == {KP, KQ}
    return is_small and is_numerical and bool(as_contraction(target) or is_ratio)


def _constraints(masses: list[fmpq], a: Number) -> Iterator[Constraint]:
    mean = Linear({f"k{x}": mass for x, mass in enumerate(masses)})
    for x, k in enumerate(map(Linear.variable, mean.coefficients)):
        yield Constraint(f"k{x} is a probability", k - 1)
        for side, own, r in (("B", k, mean), ("not B", 1 - k, 1 - mean)) if masses[x] else ():
            yield Constraint(f"posterior over prior at input {x} on {side}", own - r * a)
            yield Constraint(f"prior over posterior at input {x} on {side}", r - own * a)


def _bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    masses, slope = listed_prior(facts), as_contraction(target)
    if is_infinite(a := value(apply("exp", facts.upper[0].bound))):
        return INF
    constraints = list(_constraints(masses, a))
    ceilings = {f"k{x}": 1 for x in range(len(masses))}
    pairs = {(masses[x], masses[z]): (x, z) for x, z in permutations(range(len(masses)), 2)}
    if slope is None:
        delta, k = event.rounded_up(value, (*target.args, ZERO)[2]), list(ceilings)
        parts = (
            (Program(Linear.variable(k[x]), constraints, ceilings), k[z]) for x, z in pairs.values()
        )
        return maximum(
            *(ratio.largest(p, Linear.variable(z), delta, {z}, maximise) for p, z in parts)
        )
    gamma = event.rounded_up(value, slope)
    objectives = (Linear({f"k{x}": 1, f"k{z}": -gamma}) for x, z in pairs.values())
    return maximum(0, *(maximise(Program(found, constraints, ceilings)) for found in objectives))


_LEMMAS = {"one-event": event.LEMMAS["one-event"], **priors.LEMMAS}
REDUCTIONS = (
    Reduction(
        "listed prior",
        _LEMMAS,
        _applies,
        _bound,
        further_lemmas=lambda target, facts: ratio.LEMMAS if target.op == "Dmax" else {},
    ),
)
