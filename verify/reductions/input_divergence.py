"""An f-divergence between P and Q themselves.

Under hockey-stick limits and floors it is largest at the dominant pair. And KL, chi2, H2, Dmax
and the Renyi divergences are all increasing functions of some D_alpha, which is the logarithm of
a power mean of the likelihood ratio under P. Power means rise with their order, by Jensen's
inequality, so a bound on one order holds for every lower order. It is attained when P is Q
conditioned on an event, where all orders agree.
"""

from collections.abc import Iterator, Sequence

from flint import fmpq

from verify.arithmetic import INF, Number, above, exp, log, maximum, minimum
from verify.language.syntax import Node, P, Q
from verify.model.divergences import summed
from verify.model.instance import Instance
from verify.reductions import input_pairs
from verify.reductions.facts import Facts
from verify.reductions.program import Solution
from verify.reductions.reduction import Maximise, Reduction, Value
from verify.reductions.terms import from_sum, is_whole_divergence, letter_term

LEMMAS = input_pairs.LEMMAS | {
    "renyi-order": "The Renyi divergence rises with its order. H2, KL, chi2 and Dmax are "
    "increasing functions of the orders 1/2, 1, 2 and infinity."
}
INPUTS = (P, Q)
_ORDERS = {"H2": fmpq(1, 2), "KL": fmpq(1), "chi2": fmpq(2), "Dmax": INF}


def _order(node: Node, value: Value) -> Number | None:
    if node.op == "Renyi":
        return value(node.args[0])
    return _ORDERS.get(node.op) if len(node.args) == 2 else None


def _to_renyi(op: str, bound: Number) -> Number:
    if op == "H2":
        return -2 * log(maximum(1 - bound / 2, 0))
    return log(1 + bound) if op == "chi2" else bound


def _from_renyi(op: str, bound: Number) -> Number:
    return 2 - 2 * exp(-bound / 2) if op == "H2" else exp(bound) - 1 if op == "chi2" else bound


def _renyi_budgets(target: Node, facts: Facts, value: Value) -> Iterator[tuple[Number, Node]]:
    """Each bound on a higher order, as a bound on D_alpha, with its first distribution."""
    order = _order(target, value)
    for quantity, bound in facts.upper if order is not None else ():
        pair = quantity.args[-2:]
        fits = pair == target.args[-2:] or (
            set(pair) == set(INPUTS) and "H2" in (target.op, quantity.op)
        )
        if fits and (higher := _order(quantity, value)) is not None and higher >= order:
            yield _to_renyi(quantity.op, value(bound)), pair[0]


def _bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    term, pairs = letter_term(target, value, INPUTS), input_pairs.mixable_pairs(facts, value)
    dominant = from_sum(target, value, maximum(*(summed(term, pair.p, pair.q) for pair in pairs)))
    budgets = _renyi_budgets(target, facts, value)
    return minimum(dominant, *(_from_renyi(target.op, budget) for budget, _ in budgets))


def _witnesses(
    target: Node, facts: Facts, value: Value, solutions: Sequence[Solution]
) -> Iterator[Instance]:
    pairs = input_pairs.mixable_pairs(facts, value)
    for budget, first in _renyi_budgets(target, facts, value):
        inside = min(above(exp(-budget)), fmpq(1))
        masses = (fmpq(1), fmpq(0)), (inside, 1 - inside)
        p, q = masses if first == P else masses[::-1]
        pairs.append(input_pairs.Pair(p, q))
    for pair in pairs:
        yield input_pairs.instance(pair, [(fmpq(1, 2), fmpq(1, 2))] * len(pair.p), facts, value)


INPUT_DIVERGENCE = Reduction(
    "divergence of the inputs",
    LEMMAS,
    lambda target, facts: is_whole_divergence(target, INPUTS),
    _bound,
    _witnesses,
    lambda target, facts: len(facts.upper) == len(facts.limits) and input_pairs.is_exact(facts),
)
