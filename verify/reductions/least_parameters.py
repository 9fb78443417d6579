"""zCDP and GDP of a pair. Processing raises neither, so a dominant pair bounds both."""

from collections.abc import Iterator

from verify.arithmetic import INF, Interval, Number, minimum
from verify.language.syntax import Node, P
from verify.language.vocabulary import QUANTITIES
from verify.reductions import input_pairs
from verify.reductions.facts import Facts, input_of
from verify.reductions.input_pairs import Pair
from verify.reductions.pair_problem import with_inherited
from verify.reductions.reduction import Maximise, Reduction, Value, is_symbolic
from verify.reductions.terms import INPUTS, OUTPUTS


def dominant_pair(target: Node, facts: Facts, value: Value) -> Pair:
    cuts = input_pairs.cuts(facts.limits, value)
    if {*target.args} == {*OUTPUTS}:
        cuts += input_pairs.cuts(with_inherited(facts).output_limits, value)
        cuts += input_pairs.cuts_between_rows(facts, value)
    return input_pairs.dominant_pair(cuts)


def _bounds(target: Node, facts: Facts, value: Value) -> Iterator[Number]:
    yield from (value(bound) for q, bound in with_inherited(facts).upper if q == target)
    if not is_symbolic(facts, value):
        masses = dominant_pair(target, facts, value)[:2][
            :: 1 if input_of(target.args[0]) == P else -1
        ]
        yield Interval.of(QUANTITIES[target.op].define(*masses)).high


def _bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    return minimum(INF, *_bounds(target, facts, value))


LEAST_PARAMETER = Reduction(
    "least parameter",
    input_pairs.LEMMAS,
    lambda target, facts: {*target.args} in ({*INPUTS}, {*OUTPUTS}),
    _bound,
)
REDUCTIONS = (LEAST_PARAMETER,)
