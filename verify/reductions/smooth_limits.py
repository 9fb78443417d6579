"""A bound on a smooth divergence, as the hockey-stick limits that it implies.

The other reductions then run with those limits among their facts. That is exact for E_gamma of
the inputs and for TV of the outputs, and otherwise an upper bound.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from flint import fmpq

from verify.arithmetic import Number, Real, above, below, to_text
from verify.errors import Undecidable, Undefined
from verify.language.evaluate import Scope
from verify.language.parser import parse
from verify.language.syntax import ONE, Node, apply, name, number
from verify.model.instance import Instance
from verify.reductions import coefficients
from verify.reductions.binary_tests import Extreme, extreme
from verify.reductions.facts import Fact, Facts
from verify.reductions.program import Solution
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
    pairs = (INPUTS, OUTPUTS) if "K" in target.objects else (INPUTS,)
    return [
        (fact, (second, first) if _is_reversed(target) else (first, second))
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


def _is_reversed(target: Node) -> bool:
    return target.op == "E" and "Q" in target.args[1].objects


def _implied(target: Node, facts: Facts, value: Value) -> Iterator[tuple[Node, Extreme]]:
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


def _with_limits(target: Node, facts: Facts, value: Value) -> Facts:
    implied = [Fact(e, number(found.bound)) for e, found in _implied(target, facts, value)]
    return Facts(facts.statement, (*facts.upper, *implied), facts.lower)


def under_smooth_limits(inner: Reduction) -> Reduction:
    def applies(target: Node, facts: Facts) -> bool:
        return bool("P" in target.objects and _budgets(target, facts)) and inner.applies(
            target, facts
        )

    def bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
        return inner.bound(target, _with_limits(target, facts, value), value, maximise)

    def witnesses(
        target: Node, facts: Facts, value: Value, solutions: Sequence[Solution]
    ) -> Iterator[Instance]:
        yield from inner.witnesses(target, _with_limits(target, facts, value), value, solutions)
        for _, (_, y, x) in _implied(target, facts, value):
            u, v = (x, y) if _is_reversed(target) else (y, x)
            for found in coefficients.worst_rows(facts, value, solutions):
                yield from coefficients.with_inputs(found, (), [(u, v), (1 - u, 1 - v)])

    lemmas = {**inner.lemmas, **LEMMAS}
    return Reduction(
        inner.name, lemmas, applies, bound, witnesses, further_lemmas=inner.further_lemmas
    )
