"""f-divergences, their sums and Renyi divergences of the outputs, over a class of mechanisms.

Each privacy class gives a bound by its program over column shapes. With no class, the identity is
the worst mechanism. Limits on the outputs themselves give a dominant pair of outputs. A bound on
the same divergence of the inputs contracts, and one on a higher Renyi order carries over. The
least of these bounds is taken.
"""

from collections.abc import Iterator, Sequence

from flint import fmpq

from verify.arithmetic import Number, maximum, minimum, total
from verify.errors import Undecidable
from verify.language.syntax import Node
from verify.model.divergences import Matrix, summed
from verify.privacy.guarantee import BetweenAllRows, BetweenNeighbours, MadeOfRays
from verify.reductions import (
    coefficients,
    columns,
    contracted,
    families,
    input_pairs,
    ratio_caps,
    renyi_orders,
    row_ratios,
    two_outputs,
)
from verify.reductions.facts import UNDER_A_PRIOR, Facts, Stage
from verify.reductions.input_pairs import Pair
from verify.reductions.reduction import Maximise, Reduction, Value, is_symbolic, reusing
from verify.reductions.terms import (
    OUTPUTS,
    from_sum,
    is_rational,
    is_whole_divergence,
    letter_term,
    summands,
)

LEMMAS = input_pairs.LEMMAS | columns.LEMMAS


def _sums(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Iterator[Number]:
    """Upper bounds on the sum over the outputs."""
    suits_symbols = is_rational(target) and not contracted.applies(target, facts)
    if suits_symbols or not is_symbolic(facts, value):
        gain = columns.gain_of(target, value)
        for programs in _programs(target, facts, value):
            yield columns.largest_optimum(programs, maximise)
        if two_outputs.applies(facts):
            yield maximum(
                *(_gained(gain, *found) for found in two_outputs.candidates(facts, value))
            )
        for group in families.first_stages(facts, value):
            first = columns.largest_sum(group, gain, maximise)
            yield _after_later_stages(target, facts.stages[0], value, first)
    for pairs in unprocessed(facts, value):
        yield maximum(*(summed(letter_term(target, value), pair.p, pair.q) for pair in pairs))
    for pair in row_ratios.pairs(facts, value, maximise) if _has_only_events(facts) else ():
        yield summed(letter_term(target, value), pair.p, pair.q)


@reusing
def _programs(target: Node, facts: Facts, value: Value) -> list[Sequence[columns.ColumnProgram]]:
    gain = columns.gain_of(target, value)
    return [columns.programs(group, gain) for group in families.groups(facts, value)]


def _has_only_events(facts: Facts) -> bool:
    """Whether some hypothesis on K has no column shapes, and yet bounds its likelihood ratios."""
    return bool(facts.of(BetweenNeighbours)) or any(
        quantity.op in UNDER_A_PRIOR for quantity, _ in facts.upper
    )


def _gained(gain: columns.Gain, pair: Pair, rows: Matrix) -> Number:
    return total(gain(pair, column) for column in zip(*rows, strict=True))


def _after_later_stages(target: Node, stage: Stage, value: Value, first: Number) -> Number:
    parts = [divergence for _, divergence in summands(target)] or [target]
    is_smooth = all(coefficients.is_smooth(part, value) for part in parts)
    factor = coefficients.of_stages(stage, is_smooth, value, skipped=1)
    return contracted.shrunk(first, factor, letter_term(target, value)(fmpq(1), fmpq(1)))


def unprocessed(facts: Facts, value: Value) -> Iterator[list[Pair]]:
    """Pairs that dominate the outputs, whatever the mechanism."""
    if not families.has_class(facts):
        yield input_pairs.mixable_pairs(facts, value)
    if facts.output_limits or (facts.output_floors and not facts.of(BetweenAllRows)):
        given = input_pairs.cuts(facts.output_limits, value)
        least = input_pairs.floors(facts, value, OUTPUTS)
        yield [input_pairs.dominant_pair(input_pairs.with_floors(given, least, 2))]


def _bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    bounds = [from_sum(target, value, found) for found in _sums(target, facts, value, maximise)]
    bounds += contracted.bounds(target, facts, value, maximise)
    bounds += renyi_orders.bounds(target, facts, value)
    if not bounds:
        raise Undecidable("a program with logarithms or roots of the parameters")
    return minimum(*bounds)


def _is_exact(target: Node, facts: Facts) -> bool:
    """One class at most, and few enough limits that the dominant pair keeps them all."""
    classes = len(facts.of(MadeOfRays))
    understood = classes <= 1 and len(facts.upper) == classes + len(facts.limits)
    return understood and len(facts.limits) <= 1 and input_pairs.is_exact(facts)


def _lemmas(target: Node, facts: Facts) -> dict[str, str]:
    contracts = facts.cascade or contracted.applies(target, facts)
    found = renyi_orders.lemmas(target, facts) | (coefficients.LEMMAS if contracts else {})
    found |= two_outputs.LEMMAS if two_outputs.applies(facts) else {}
    found |= row_ratios.lemmas(facts) if _has_only_events(facts) else {}
    return found | (ratio_caps.LEMMAS if facts.output_floors else {})


F_DIVERGENCE = Reduction(
    "column shapes",
    LEMMAS,
    lambda target, facts: is_whole_divergence(target),
    _bound,
    _is_exact,
    _lemmas,
)
REDUCTIONS = (F_DIVERGENCE,)
