"""A bound on a divergence of the inputs, carried to the same divergence of the outputs.

D_f - f(1) contracts by eta_f, term by term in a sum, and a Renyi divergence does not grow.
"""

from collections.abc import Iterator

from flint import fmpq

from verify.arithmetic import INF, Number, is_infinite, minimum, total
from verify.language.syntax import Node
from verify.lazy import late
from verify.reductions import coefficients
from verify.reductions.facts import Facts, as_hockey_stick
from verify.reductions.reduction import Maximise, Value
from verify.reductions.terms import letter_term, on_inputs, summands

_ONE = fmpq(1)


def _budgets(divergence: Node, facts: Facts) -> list[Node]:
    before = on_inputs(divergence)
    return [bound for quantity, bound in facts.upper if quantity == before]


def applies(target: Node, facts: Facts) -> bool:
    parts = [divergence for _, divergence in summands(target)] or [target]
    return all(_budgets(part, facts) for part in parts) and not all(map(as_hockey_stick, parts))


def shrunk(before: Number, factor: Number, least: Number) -> Number:
    """What is left of a divergence whose value for equal inputs is `least`."""
    if is_infinite(before) and factor == 0:
        return least
    return least + factor * (before - least)


def _at_numbers(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Iterator[Number]:
    """The exact curve is too slow for the many points of a claim with coordinates."""
    has_coordinates = facts.parameters or any(quantity == bound for quantity, bound in facts.upper)
    limited = (quantity for quantity, _ in (*facts.on_inputs.upper, *facts.on_inputs.compound))
    if not has_coordinates and any(q.op not in ("TV", "E", "Dmax") for q in limited):
        yield from late("verify.reductions.two_inputs", "bounds")(target, facts, value, maximise)


def bounds(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Iterator[Number]:
    def after(divergence: Node) -> Number:
        before = minimum(*map(value, _budgets(divergence, facts)))
        if divergence.op == "Renyi":
            return before
        least = letter_term(divergence, value)(_ONE, _ONE)
        if divergence.op == "Df" and before < least:  # no pair is that close
            return -INF
        is_smooth = coefficients.is_smooth(divergence, value)
        return shrunk(before, coefficients.largest(is_smooth, facts, value, maximise), least)

    yield from _at_numbers(target, facts, value, maximise)
    if not applies(target, facts):
        return
    if target.op == "Renyi":
        yield after(target)
        return
    letter_term(target, value)  # the weights are nonnegative
    yield total(value(w) * after(divergence) for w, divergence in summands(target) if value(w) != 0)
