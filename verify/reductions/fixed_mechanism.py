"""The worst input pair for a hockey-stick objective and one given mechanism.

Fix the output event, with largest and least probabilities M and m on two rows. KP and KQ give
it m + (M - m) y and m + (M - m) x for a test (x, y) that the limits allow, and inputs on those
two rows realise every such test. The objective is linear in (x, y), so it is largest at a corner
of the testing region. Swapping the rows covers the corners below the diagonal.
"""

from collections.abc import Iterable, Iterator
from itertools import permutations

from flint import fmpq

from verify.arithmetic import Number, Real, maximum
from verify.language.syntax import KP, KQ, K, Node
from verify.model.channels import mix, require_few_terms
from verify.model.divergences import Matrix, hockey_stick
from verify.model.leading_pairs import leading_pairs
from verify.reductions.facts import Facts, as_hockey_stick
from verify.reductions.reduction import Maximise, Reduction, Value
from verify.reductions.testing_region import corners

LEMMAS = {
    "two-rows": "For a given mechanism, a hockey-stick divergence is largest for inputs on two "
    "rows, at a corner of the region of tests that the limits on the inputs allow."
}


def _applies(target: Node, facts: Facts) -> bool:
    parts = as_hockey_stick(target)
    return parts is not None and set(parts[1:]) == {KP, KQ} and K.text in facts.objects


def candidates(
    target: Node, facts: Facts, value: Value
) -> Iterator[tuple[Number, int, int, Number, Number]]:
    parts = as_hockey_stick(target)
    assert parts
    gamma, order = value(parts[0]), 1 if parts[1] == KP else -1
    rows = facts.matrix(value)
    tests = corners(facts.limits, value)[1:-1] or [(fmpq(0), fmpq(0))]
    for x, y in tests:
        u, v = (y, x)[::order]
        for i, j in _pairs(gamma, u, v, rows):
            outputs = mix(y, rows[i], rows[j]), mix(x, rows[i], rows[j])
            yield hockey_stick(gamma, *outputs[::order]), i, j, x, y


def _pairs(gamma: Number, u: Number, v: Number, rows: Matrix) -> Iterable[tuple[int, int]]:
    """The rows to try, when the first has the weights u and v in the divergence's arguments."""
    if isinstance(gamma, fmpq) and gamma == 1:  # the divergence is |u - v| times the rows' TV
        return leading_pairs(1, -1, rows)
    if all(isinstance(x, fmpq | Real) for x in (gamma, u, v)):
        return leading_pairs(u - gamma * v, 1 - u - gamma * (1 - v), rows)
    require_few_terms(rows)
    return permutations(range(len(rows)), 2)


def _bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    return maximum(*(candidate[0] for candidate in candidates(target, facts, value)))


def _is_exact(target: Node, facts: Facts) -> bool:
    only_k = facts.objects.keys() == K.objects
    return only_k and facts.only_budgets and len(facts.limits) == len(facts.upper)


FIXED_MECHANISM = Reduction("fixed mechanism", LEMMAS, _applies, _bound, _is_exact)
REDUCTIONS = (FIXED_MECHANISM,)
