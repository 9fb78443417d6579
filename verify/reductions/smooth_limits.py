"""A bound on a smooth divergence, as the hockey-stick limits that it implies.

The other reductions then run with those limits among their facts. That is exact for E_gamma of
the inputs and for TV of the outputs, and otherwise an upper bound.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from flint import fmpq

from verify.arithmetic import Number, Real, above, below, to_text
from verify.errors import Undecidable, Undefined
from verify.language.evaluate import Scope
from verify.language.parser import parse
from verify.language.syntax import ONE, Node, Q, apply, name, number
from verify.reductions.binary_tests import Extreme, extreme
from verify.reductions.cascade import CASCADE
from verify.reductions.f_divergence import F_DIVERGENCE
from verify.reductions.facts import Fact, Facts, input_of, is_on_mechanism
from verify.reductions.fixed_divergence import FIXED_DIVERGENCE
from verify.reductions.fixed_mechanism import FIXED_MECHANISM
from verify.reductions.hockey_stick import HOCKEY_STICK
from verify.reductions.input_divergence import INPUT_DIVERGENCE
from verify.reductions.reduction import Maximise, Reduction, Value, is_symbolic
from verify.reductions.terms import INPUTS, OUTPUTS, is_whole_divergence, letter_term, to_sum

LEMMAS = {
    "binary-test": "Merging the letters into an event and its complement cannot raise an "
    "f-divergence, which limits the masses that the two distributions give to any event."
}
Ordered = tuple[Node, Node]
_ONE = fmpq(1)


def _budgets(target: Node, facts: Facts) -> list[tuple[Fact, Ordered]]:
    """Each bound on another smooth divergence, with its pair in the order of the target's."""
    pairs = (INPUTS, OUTPUTS) if is_on_mechanism(target) else (INPUTS,)
    return [
        (fact, (second, first) if is_reversed(target) else (first, second))
        for fact in facts.upper
        for first, second in pairs
        if fact.quantity != target and is_whole_divergence(fact.quantity, (first, second))
    ]


@lru_cache(maxsize=256)
def _extreme(divergence: Node, pair: Ordered, gamma: fmpq, budget: fmpq) -> Extreme:
    """The solver and the checker ask for the same one. The divergence has no parameters."""
    value = Scope({})
    term = letter_term(divergence, value, pair)
    with suppress(Undecidable, Undefined):
        return extreme(term, gamma, above(to_sum(divergence, value, budget) - term(_ONE, _ONE)))
    return Extreme(_ONE, _ONE, fmpq(0))


def is_reversed(target: Node) -> bool:
    return target.op == "E" and input_of(target.args[1]) == Q


def implied(target: Node, facts: Facts, value: Value) -> Iterator[tuple[Node, Extreme]]:
    """For each budget, the largest TV, or E_gamma if that is the target."""
    slope = target.args[0] if target.op == "E" else ONE
    for (divergence, bound), pair in () if is_symbolic(facts, value) else _budgets(target, facts):
        parameters = {n: value(name(n)) for n in divergence.names}
        gamma, budget = value(slope), value(bound)
        if all(isinstance(x, fmpq | Real) for x in (gamma, budget, *parameters.values())):
            fixed = divergence.substitute({n: parse(to_text(x))[0] for n, x in parameters.items()})
            gamma = max(below(gamma), _ONE)
            with suppress(Undecidable):
                found = _extreme(fixed, pair, gamma, above(budget))
                yield apply("E", number(gamma), *pair), found


def with_limits(target: Node, facts: Facts, value: Value) -> Facts:
    found = [Fact(e, number(extreme.bound)) for e, extreme in implied(target, facts, value)]
    return replace(facts, upper=(*facts.upper, *found))


def under_smooth_limits(inner: Reduction) -> Reduction:
    def applies(target: Node, facts: Facts) -> bool:
        return bool(_budgets(target, facts)) and inner.applies(target, facts)

    def bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
        return inner.bound(target, with_limits(target, facts, value), value, maximise)

    name, lemmas = f"{inner.name} under smooth limits", {**inner.lemmas, **LEMMAS}
    return Reduction(name, lemmas, applies, bound, further_lemmas=inner.further_lemmas)


_INNER = (FIXED_MECHANISM, CASCADE, HOCKEY_STICK, FIXED_DIVERGENCE, F_DIVERGENCE, INPUT_DIVERGENCE)
REDUCTIONS = tuple(map(under_smooth_limits, _INNER))
