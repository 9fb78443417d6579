"""A bound on one Renyi order holds for every lower order.

KL, chi2, H2, Dmax and the Renyi divergences are all increasing functions of some D_alpha, which
is the logarithm of a power mean of the likelihood ratio. Power means rise with their order, by
Jensen's inequality, and processing lowers each. All orders agree when the first distribution is
the second conditioned on an event, so nothing better can be said.
"""

from collections.abc import Iterator

from flint import fmpq

from verify.arithmetic import INF, Number, exp, log, maximum
from verify.language.syntax import Node
from verify.reductions.facts import Fact, Facts
from verify.reductions.reduction import Value
from verify.reductions.terms import on_inputs

_LEMMAS = {
    "renyi-order": "The Renyi divergence rises with its order. H2, KL, chi2 and Dmax are "
    "increasing functions of the orders 1/2, 1, 2 and infinity."
}
_ORDERS = {"H2": fmpq(1, 2), "KL": fmpq(1), "chi2": fmpq(2), "Dmax": INF}


def _has_order(node: Node) -> bool:
    return node.op == "Renyi" or (node.op in _ORDERS and len(node.args) == 2)


def _order(node: Node, value: Value) -> Number:
    return value(node.args[0]) if node.op == "Renyi" else _ORDERS[node.op]


def _comparable(target: Node, facts: Facts) -> Iterator[Fact]:
    """Bounds on other divergences of the target's pair, or of the inputs. H2 is symmetric."""
    for fact in facts.upper if _has_order(target) else ():
        known, pairs = fact.quantity, [target.args[-2:], on_inputs(target).args[-2:]]
        pairs += [pair[::-1] for pair in pairs if "H2" in (target.op, known.op)]
        if (
            _has_order(known)
            and known.args[-2:] in pairs
            and known not in (target, on_inputs(target))
        ):
            yield fact


def budgets(target: Node, facts: Facts, value: Value) -> Iterator[tuple[Number, Node]]:
    """Each bound on a higher order, as a bound on D_alpha, with its first distribution."""
    for known, bound in _comparable(target, facts):
        if _order(known, value) >= _order(target, value):
            yield _to_renyi(known.op, value(bound)), known.args[-2]


def _to_renyi(op: str, bound: Number) -> Number:
    if op == "H2":
        return -2 * log(maximum(1 - bound / 2, 0))
    return log(1 + bound) if op == "chi2" else bound


def _from_renyi(op: str, bound: Number) -> Number:
    return 2 - 2 * exp(-bound / 2) if op == "H2" else exp(bound) - 1 if op == "chi2" else bound


def bounds(target: Node, facts: Facts, value: Value) -> list[Number]:
    return [_from_renyi(target.op, budget) for budget, _ in budgets(target, facts, value)]


def lemmas(target: Node, facts: Facts) -> dict[str, str]:
    return _LEMMAS if any(_comparable(target, facts)) else {}
