"""A maximum over the pairs of rows of K, such as a privacy class's least parameter.

Any two rows are the outputs for two point masses. So the maximum is at most the worst case of the
same formula of KP and KQ, under the facts about K alone.
"""

from collections.abc import Iterator, Mapping

from verify.arithmetic import INF, Number, maximum, total
from verify.language.syntax import KP, KQ, K, Node, apply
from verify.reductions.facts import Facts, as_contraction
from verify.reductions.pair_problem import ROW_LEMMAS, has_row_limits
from verify.reductions.pair_problem.families import on
from verify.reductions.reduction import Maximise, Reduction, Value
from verify.reductions.registry import applicable
from verify.reductions.terms import OUTPUTS

_JOINS = {"+": total, "max": lambda bounds: maximum(*bounds)}


def measure_of(target: Node) -> Node | None:
    """What is compared between two rows, said of the outputs."""
    if gamma := as_contraction(target):
        return apply("E", gamma, KP, KQ)
    is_on_rows = target.op == "between_rows" and target.args[1] == K
    return on(OUTPUTS, target.args[0]) if is_on_rows else None


def parts(measure: Node, facts: Facts) -> Iterator[tuple[Node, Reduction]]:
    """The largest summands that a reduction bounds whole."""
    if reduction := next(applicable(measure, facts), None):
        yield measure, reduction
    elif measure.op in _JOINS:
        yield from (part for arg in measure.args for part in parts(arg, facts))


def _applies(target: Node, facts: Facts) -> bool:
    measure = measure_of(target)
    is_new = target.op == "between_rows" or has_row_limits(facts)
    return bool(measure and is_new and any(parts(measure, facts.on_mechanism)))


def joined(measure: Node, bounds: Mapping[Node, Number], value: Value) -> Number:
    if measure in bounds:
        return bounds[measure]
    if measure.op in _JOINS:
        return _JOINS[measure.op]([joined(arg, bounds, value) for arg in measure.args])
    return INF if measure.objects else value(measure)


def _bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    measure, known = measure_of(target), facts.on_mechanism
    assert measure, "the reduction applies"
    bounds = {part: r.bound(part, known, value, maximise) for part, r in parts(measure, known)}
    return joined(measure, bounds, value)


def lemmas_of(measure: Node, facts: Facts) -> dict[str, str]:
    return dict(x for part, r in parts(measure, facts) for x in r.all_lemmas(part, facts).items())


def _lemmas(target: Node, facts: Facts) -> dict[str, str]:
    return lemmas_of(measure_of(target) or target, facts.on_mechanism)


def _is_exact(target: Node, facts: Facts) -> bool:
    """With no limit on the inputs, a divergence of the outputs is largest at two point masses."""
    measure = measure_of(target)
    assert measure, "the reduction applies"
    found = dict(parts(measure, facts)).get(measure)
    is_alone = len(facts.upper + facts.lower) == len(facts.on_mechanism.upper)
    return bool(found and is_alone and found.is_exact(measure, facts))


ROWS = Reduction("pairs of rows", ROW_LEMMAS, _applies, _bound, _is_exact, _lemmas)
REDUCTIONS = (ROWS,)
