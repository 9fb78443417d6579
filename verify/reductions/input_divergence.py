"""An f-divergence between P and Q themselves: at the dominant pair, or by a higher Renyi order."""

from dataclasses import replace

from verify.arithmetic import Number, maximum, minimum
from verify.language.syntax import ONE, Node, P, Q, apply
from verify.model.divergences import summed
from verify.reductions import input_pairs, renyi_orders
from verify.reductions.facts import Fact, Facts
from verify.reductions.reduction import Maximise, Reduction, Value
from verify.reductions.terms import INPUTS, from_sum, is_whole_divergence, letter_term


def with_least_ratios(facts: Facts, value: Value) -> Facts:
    """One letter is an event, so a floor c on q and TV <= t < c give p >= q - t >= (1 - t/c) q."""
    found = []
    for t in (limit.t for limit in facts.limits if limit.gamma == ONE):
        for side, c in ((side, c) for side, c in facts.floors if 0 <= value(t) < value(c)):
            ratio = apply("log", apply("/", c, apply("-", c, t)))
            found.append(Fact(apply("Dmax", side, P if side == Q else Q), ratio))
    return replace(facts, upper=(*facts.upper, *found)) if found else facts


def _bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    term = letter_term(target, value, INPUTS)
    pairs = input_pairs.mixable_pairs(with_least_ratios(facts, value), value)
    dominant = from_sum(target, value, maximum(*(summed(term, pair.p, pair.q) for pair in pairs)))
    return minimum(dominant, *renyi_orders.bounds(target, facts, value))


INPUT_DIVERGENCE = Reduction(
    "divergence of the inputs",
    input_pairs.LEMMAS,
    lambda target, facts: is_whole_divergence(target, INPUTS),
    _bound,
    lambda target, facts: len(facts.upper) == len(facts.limits) and input_pairs.is_exact(facts),
    renyi_orders.lemmas,
)
REDUCTIONS = (INPUT_DIVERGENCE,)
