"""An f-divergence between P and Q themselves: at the dominant pair, or by a higher Renyi order."""

from verify.arithmetic import Number, maximum, minimum
from verify.language.syntax import Node
from verify.model.divergences import summed
from verify.reductions import input_pairs, renyi_orders
from verify.reductions.facts import Facts
from verify.reductions.reduction import Maximise, Reduction, Value
from verify.reductions.terms import INPUTS, from_sum, is_whole_divergence, letter_term


def _bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    term, pairs = letter_term(target, value, INPUTS), input_pairs.mixable_pairs(facts, value)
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
