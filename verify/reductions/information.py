"""Mutual information, over a class of mechanisms or for a given one.

`structure` has its three expressions as a mean of KL. They bound it by the largest KL from a
posterior to the prior, by the largest between a row and KP or the mean row, and by eta_KL times the
entropy, which is at most log N. With the column maxima, scaled, as the distribution that the rows
are compared with, it is at most the leakage. A proof for all parameters gets the rest by chaining.
"""

from collections.abc import Iterator
from contextlib import suppress

from verify.arithmetic import Number, log, minimum
from verify.errors import Undecidable, Undefined
from verify.language.syntax import KP, KQ, ONE, ROWS, K, Node, apply
from verify.reductions import coefficients, column_totals, mixed_rows, rows
from verify.reductions.capacity import LEMMAS as CAPACITY_LEMMAS
from verify.reductions.capacity import CapacityProgram
from verify.reductions.facts import Facts
from verify.reductions.posteriors import Posteriors
from verify.reductions.reduction import Maximise, Reduction, Value, is_symbolic
from verify.reductions.structure import MEAN_OVER_INPUTS, STRUCTURAL_LEMMAS

LEMMAS = MEAN_OVER_INPUTS | {
    name: STRUCTURAL_LEMMAS[name].summary for name in ("mean-of-posteriors", "information-radius")
}
POSTERIOR_KL = apply("KL", *ROWS)
_BETWEEN_ROWS = apply("between_rows", POSTERIOR_KL, K)


def _from_the_mean_row(inputs: Node) -> Node:
    """The mean row is 1/N of any one row, and otherwise an output."""
    weight = apply("/", ONE, inputs)
    return apply("KL", KP, apply("mixture", weight, KP, apply("-", ONE, weight), KQ))


def _of_the_class(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Iterator[Number]:
    yield column_totals.COLUMN_TOTALS.bound(column_totals.LEAKAGE, facts, value, maximise)
    yield from (value(bound) for q, bound in facts.upper if q == column_totals.LEAKAGE)
    if facts.inputs:
        yield coefficients.largest(True, facts, value, maximise) * log(value(facts.inputs))
    if not is_symbolic(facts, value):
        yield rows.ROWS.bound(_BETWEEN_ROWS, facts, value, maximise)
        if facts.inputs:
            yield from mixed_rows.bounds(_from_the_mean_row(facts.inputs), facts, value)
        with suppress(Undecidable, Undefined):
            yield Posteriors(target.args[0], facts).bound(POSTERIOR_KL, value, maximise)


def _bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    if K.text in facts.objects and not is_symbolic(facts, value):
        return maximise(CapacityProgram.of(facts.matrix(value)))
    return minimum(*_of_the_class(target, facts, value, maximise))


def _lemmas(target: Node, facts: Facts) -> dict[str, str]:
    found = CAPACITY_LEMMAS if K.text in facts.objects else {}
    if found and not facts.parameters:
        return found
    found = found | coefficients.LEMMAS | column_totals.COLUMN_TOTALS.all_lemmas(target, facts)
    found |= rows.ROWS.further_lemmas(_BETWEEN_ROWS, facts)
    return found | LEMMAS | Posteriors(target.args[0], facts).lemmas(POSTERIOR_KL)


INFORMATION = Reduction(
    "mutual information",
    {},
    lambda target, facts: target.op == "MI" and target.args[1] == K,
    _bound,
    further_lemmas=_lemmas,
)
REDUCTIONS = (INFORMATION,)
