"""A bound on a smooth divergence of the inputs, as the hockey-stick limits that it implies.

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
from verify.language.syntax import ONE, Node, P, Q, apply, name, number
from verify.model.instance import Instance
from verify.reductions import coefficients
from verify.reductions.binary_tests import Extreme, extreme
from verify.reductions.facts import Fact, Facts
from verify.reductions.program import Solution
from verify.reductions.reduction import Maximise, Reduction, Value, is_symbolic
from verify.reductions.terms import is_whole_divergence, letter_term, to_sum

LEMMAS = {
    "binary-test": "Merging the inputs into an event and its complement cannot raise their "
    "f-divergence, which limits the masses that P and Q give to any event."
}
_ONE = fmpq(1)


def _budgets(facts: Facts) -> list[Fact]:
    return [fact for fact in facts.upper if is_whole_divergence(fact.quantity, (P, Q))]


@lru_cache(maxsize=256)
def _extreme(divergence: Node, first: Node, gamma: fmpq, budget: fmpq) -> Extreme:
    """The solver and the checker ask for the same one. The divergence has no parameters."""
    value = Scope({})
    term = letter_term(divergence, value, (first, Q if first == P else P))
    with suppress(Undecidable, Undefined):
        return extreme(term, gamma, above(to_sum(divergence, value, budget) - term(_ONE, _ONE)))
    return Extreme(_ONE, _ONE, fmpq(0))


def _first(target: Node) -> Node:
    return Q if target.op == "E" and "Q" in target.args[1].objects else P


def _implied(target: Node, facts: Facts, value: Value) -> Iterator[tuple[Node, Extreme]]:
    """For each budget, the largest TV, or E_gamma if that is the target, of the inputs."""
    slope = target.args[0] if target.op == "E" else ONE
    pair = (P, Q) if _first(target) == P else (Q, P)
    for divergence, bound in () if is_symbolic(facts, value) else _budgets(facts):
        parameters = {n: value(name(n)) for n in divergence.names}
        gamma, budget = value(slope), value(bound)
        if all(isinstance(x, fmpq | Real) for x in (gamma, budget, *parameters.values())):
            fixed = divergence.substitute({n: parse(to_text(x))[0] for n, x in parameters.items()})
            gamma = max(below(gamma), _ONE)
            with suppress(Undecidable):
                found = _extreme(fixed, pair[0], gamma, above(budget))
                yield apply("E", number(gamma), *pair), found


def _with_limits(target: Node, facts: Facts, value: Value) -> Facts:
    implied = [Fact(e, number(found.bound)) for e, found in _implied(target, facts, value)]
    return Facts(facts.statement, (*facts.upper, *implied), facts.lower)


def under_smooth_limits(inner: Reduction) -> Reduction:
    def applies(target: Node, facts: Facts) -> bool:
        return bool(_budgets(facts) and "P" in target.objects) and inner.applies(target, facts)

    def bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
        return inner.bound(target, _with_limits(target, facts, value), value, maximise)

    def witnesses(
        target: Node, facts: Facts, value: Value, solutions: Sequence[Solution]
    ) -> Iterator[Instance]:
        yield from inner.witnesses(target, _with_limits(target, facts, value), value, solutions)
        for _, (_, y, x) in _implied(target, facts, value):
            u, v = (y, x) if _first(target) == P else (x, y)
            for found in coefficients.worst_rows(facts, value, solutions):
                yield from coefficients.with_inputs(found, (), [(u, v), (1 - u, 1 - v)])

    lemmas = {**inner.lemmas, **LEMMAS}
    return Reduction(
        inner.name, lemmas, applies, bound, witnesses, further_lemmas=inner.further_lemmas
    )
